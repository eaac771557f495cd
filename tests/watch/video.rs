//! `record start --video`. A browser of the test's own plays what was recorded.

use std::io::Read;

use serde_json::{Value, json};

use crate::support::processes::{SIGKILL, signal};
use crate::support::{
    Browser, Endpoint, Home, Response, Site, Viewer, Watch, assert_contains, each, eventually, test_on,
};

/// Seeks through the video, and lists the colours that follow one another at its centre. Each is its red, green and
/// blue as 0 or 1. White, which any new tab has at first, is left out.
const PLAY: &str = "(async () => {
    const video = document.createElement('video'), canvas = new OffscreenCanvas(1, 1).getContext('2d'), colours = [];
    const after = (type) => new Promise((resolve, reject) => { video['on' + type] = resolve; video.onerror = () => reject(video.error.message) });
    video.src = URL.createObjectURL(await (await fetch('/video.mp4')).blob());
    await after('loadeddata');
    for (let time = 0.05; time < video.duration + 0.1; time += 0.1) {
        video.currentTime = time;
        await after('seeked');
        canvas.drawImage(video, video.videoWidth / 2, video.videoHeight / 2, 1, 1, 0, 0, 1, 1);
        const [red, green, blue, isDrawn] = [...canvas.getImageData(0, 0, 1, 1).data].map((part) => Math.round(part / 255));
        const colour = `${red}${green}${blue}`;
        if (isDrawn && colour !== '111' && colour !== colours.at(-1)) colours.push(colour);
    }
    return { colours, ms: video.duration * 1000, width: video.videoWidth };
})()";

const RED: &str = "100";
const GREEN: &str = "010";
const BLUE: &str = "001";

fn entry(home: &Home, zip: &str, name: &str) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(home.path(zip)).unwrap()).unwrap();
    let mut bytes = Vec::new();
    archive.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

fn play(home: &Home, zip: &str) -> Value {
    let video = entry(home, zip, "video.mp4");
    let site = Site::with(move |request| {
        (request.path == "/video.mp4").then(|| Response::new("video/mp4", video.clone()))
    });
    home.ok(&["--session", "player", "go", &site.url("/")]);
    let played = home.json(&["--session", "player", "eval", PLAY, "--timeout", "2m"]);
    assert_eq!(played["ok"], true, "{played}");
    played["data"].clone()
}

/// Goes to a page of one colour with `command`, and lets it be seen for a number of frames.
fn show(browser: &Browser, command: &[&str], colour: &str) {
    let url = browser.site.url(
        &browser.serve(&format!("<body bgcolor={colour}><input type=password oninput=console.log(value)>")),
    );
    browser.ok(&[command, &[&url]].concat());
    browser.eval("(async () => { for (let n = 0; n < 40; n++) await new Promise(requestAnimationFrame) })()");
}

/// Waits until no frame so far is only in the browser: a segment has begun since.
fn await_frames_on_disk(home: &Home) {
    let entries = |dir| std::fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    let count = || {
        entries(home.state("sessions/default/recording"))
            .flat_map(|spool| entries(spool.join("video")))
            .count()
    };
    // The one that runs now may have no file yet.
    let before = count();
    eventually("two more segments have begun", || {
        home.ok(&["eval", "0"]);
        count() >= before + 2
    });
}

#[test_on(bridge, extended(chromedriver))]
fn a_video_keeps_real_time_across_navigations_and_tabs(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    show(&browser, &["go"], "red");
    assert_contains(
        &browser.ok(&["record", "start", "--video", "--video-size", "320x320", "-o", "a.zip"]),
        "(video: on,",
    );
    show(&browser, &["go"], "red");
    show(&browser, &["go"], "lime");
    show(&browser, &["page", "new"], "blue");
    browser.ok(&[
        "batch",
        "page switch 0",
        "sleep 700",
        "record chunk stop -o first.zip",
        "record chunk start",
    ]);
    show(&browser, &["go"], "red");
    let told = browser.json(&["record", "stop"])["data"]["video"].take();

    let (first, second) = (play(&browser, "first.zip"), play(&browser, "a.zip"));
    assert_eq!((&first["colours"], &first["width"]), (&json!([RED, GREEN, BLUE, GREEN]), &json!(320)));
    assert_eq!(second["colours"].as_array().unwrap().last().unwrap(), RED);
    assert_eq!(second["ms"].as_f64().map(f64::round), told["duration_ms"].as_f64());
    let trace = String::from_utf8(entry(&browser, "a.zip", "1.trace")).unwrap();
    let ends =
        trace.lines().filter_map(|line| serde_json::from_str::<Value>(line).unwrap()["endTime"].as_f64());
    assert!(ends.fold(0.0, f64::max) <= told["duration_ms"].as_f64().unwrap() + 1.0);
}

#[test]
fn a_recording_is_kept_through_the_browsers_death_and_up_to_the_services() {
    let browser = Browser::on(Endpoint::Bridge);
    show(&browser, &["go"], "red");
    browser.ok(&["batch", "record start --video -o a.zip", "sleep 500"]);
    show(&browser, &["go"], "lime");
    await_frames_on_disk(&browser);
    signal(browser.browser_pid("default"), SIGKILL);
    show(&browser, &["go"], "blue");
    browser.ok(&["fill", "input", "hunter22"]);
    await_frames_on_disk(&browser);
    signal(browser.service_pid(), SIGKILL);

    eventually("the service is gone", || browser.run(&["service", "status"]).code == 1);
    assert_contains(
        &browser.notices(&["title"]),
        &format!("saved up to that point as {}", browser.path("a.zip").display()),
    );
    assert_eq!(play(&browser, "a.zip")["colours"], json!([RED, GREEN, BLUE]));
    let trace = String::from_utf8(entry(&browser, "a.zip", "trace.trace")).unwrap();
    assert!(
        trace.contains("Element.fill") && trace.contains("console") && !trace.contains("hunter22"),
        "{trace}"
    );
}

#[test]
fn a_video_leaves_out_what_a_person_does_and_ends_with_its_session() {
    let browser = Browser::on(Endpoint::Bridge);
    show(&browser, &["go"], "red");
    browser.ok(&["batch", "record start --video -o a.zip", "sleep 500"]);
    let watch = Watch::start(&browser);
    let mut viewer = Viewer::connect(&watch.url);
    viewer.take_over("default");
    for colour in ["blue", "lime"] {
        let url =
            browser.site.url(&browser.serve(&format!("<title>{colour}</title><body bgcolor={colour}>")));
        viewer.send(json!({"type": "command", "name": "go", "args": {"url": url}}));
        viewer.await_session("default", |it| it["tabs"][0]["title"] == colour);
    }
    viewer.send(json!({"type": "release"}));
    show(&browser, &["go"], "lime");
    browser.ok(&["stop"]);
    assert_eq!(play(&browser, "a.zip")["colours"], json!([RED, GREEN]));
}

#[test_on(firefox)]
fn a_video_that_cannot_be_made_is_refused(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let cases = [
        (&[][..], "unsupported"),
        (&["--video-size", "large"], "invalid_argument"),
        (&["--video-fps", "500"], "invalid_argument"),
    ];
    each(cases, |(options, code)| {
        assert_eq!(home.json(&[&["record", "start", "--video"], options].concat())["code"], code)
    });
    assert_contains(&home.fails(&["record", "stop"]), "no recording");
}

#[test]
fn a_video_declares_the_size_of_its_pictures() {
    let browser = Browser::on(Endpoint::Bridge);
    browser.ok(&["batch", "viewport 780 492", "record start --video -o a.zip"]);
    show(&browser, &["go"], "red");
    let told = browser.json(&["record", "stop"])["data"]["video"].take();
    assert_eq!([&told["width"], &told["height"], &play(&browser, "a.zip")["width"]], [780, 492, 780]);
}
