//! Opening a page, logging in, and keeping sessions apart.

use std::sync::Mutex;
use std::sync::mpsc;

use crate::support::{
    Browser, Endpoint, Home, Response, Running, Site, assert_contains, checkout, eventually, login,
    processes, test_on,
};

#[test_on(bridge, chromedriver, firefox)]
fn logging_in_holds_in_one_session_and_not_in_another(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    assert_eq!(home.ok(&["go", &site.url("/login")]), format!("Navigated to {}", site.url("/login")));
    assert_contains(&home.ok(&["map"]), "@e1 [input type=\"email\"] \"Email\"");
    home.ok(&["fill", "@e1", "ann@example.test"]);
    assert_eq!(home.ok(&["find", "role", "button", "--name", "Sign in"]), "@e1 [button] \"Sign in\"");
    home.ok(&["click", "@e1"]);
    home.ok(&["wait", "text", "Welcome, ann"]);
    home.ok(&["screenshot", "-o", "shot.png"]);
    assert!(std::fs::read(home.path("shot.png")).unwrap().starts_with(b"\x89PNG"));

    home.ok(&["--session", "other", "navigate", &site.url("/")]);
    assert_eq!(
        Running::start(home.command(&["text", "h1"]).env("VIBIUM_SESSION", "other")).wait().stdout,
        "Welcome, nobody"
    );
    assert_eq!(home.ok(&["text", "h1"]), "Welcome, ann");
    assert_ne!(home.browser_pid("default"), home.browser_pid("other"));
    let table = home.ok(&["sessions"]);
    assert_eq!(
        table.lines().next().unwrap().split_whitespace().collect::<Vec<_>>(),
        ["NAME", "STATE", "PID", "PAGES", "IDLE", "MEMORY"]
    );
    assert!(home.session("other")["memory_bytes"].as_u64().unwrap() > 10 << 20, "{table}");
}

#[test_on(bridge)]
fn the_demo_runs(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_vibium")).parent().unwrap();
    let output =
        Running::start(home.program(checkout("demo/run.sh")).arg(binaries).env("SHOT", "shot.png")).wait();
    assert_eq!(output.code, 0, "{output:?}");
    assert_contains(&output.stdout, "Text \"Welcome\" found on page");
    assert_contains(&output.stdout, "text h1\nSign in");
}

#[test_on(bridge)]
fn the_readmes_example_runs(endpoint: Endpoint) {
    let page = std::fs::read(checkout("demo/login.html")).unwrap();
    let (home, site) = (Home::on(endpoint), Site::with(move |_| Some(Response::html(page.clone()))));
    let readme = std::fs::read_to_string(checkout("README.md")).unwrap();
    let example = readme.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    // Each half of an `&&` has to succeed, which `set -e` alone does not see to.
    let example = example.replace("http://127.0.0.1:8000", &site.url("")).replace(" && ", "\n");
    let script = format!("vibium() {{ \"$0\" \"$@\"; }}\n{example}");
    let output =
        Running::start(home.program("sh").args(["-ec", &script, env!("CARGO_BIN_EXE_vibium")])).wait();
    assert_eq!(output.code, 0, "{output:?}");
    assert!(home.path("shot.png").exists());
    assert_eq!(home.ok(&["--session", "other", "text", "h1"]), "Sign in");
}

#[test_on(bridge, chromedriver, firefox)]
fn navigating_reports_where_it_ended(endpoint: Endpoint) {
    let site = Site::with(|request| match request.path.as_str() {
        "/missing" => Some(Response::html("<title>Gone</title>").status(404)),
        "/empty" => Some(Response::html("").status(500)),
        "/onward" => Some(Response::html("<script>location.replace('/b')</script>")),
        _ => login::route(request),
    });
    let home = Home::on(endpoint);
    home.ok(&["go", &format!("127.0.0.1:{}/a", site.port)]);
    home.ok(&["go", &site.url("/onward")]);
    assert_eq!(home.ok(&["title"]), "/b");
    assert_eq!((home.ok(&["back"]), home.ok(&["title"])), ("Navigated back".into(), "/a".into()));
    assert_eq!((home.ok(&["forward"]), home.ok(&["url"])), ("Navigated forward".into(), site.url("/b")));
    assert_contains(&home.fails(&["forward"]), "no such history entry");
    let before = site.requests("/b").len();
    assert_eq!(home.ok(&["reload"]), "Page reloaded");
    assert_eq!(site.requests("/b").len(), before + 1);
    home.ok(&["eval", "history.pushState(null, '', '/pushed')"]);
    home.ok(&["back"]);
    assert_eq!(home.ok(&["url"]), site.url("/b"));

    for (path, status) in [("/missing", 404), ("/empty", 500)] {
        let reply = home.json(&["go", &site.url(path)]);
        assert_eq!((&reply["ok"], &reply["data"]["status"]), (&true.into(), &status.into()), "{reply}");
        assert_eq!(reply["notices"][0]["kind"], "http_status");
    }
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let refused = home.json(&["go", &format!("http://{closed}/")]);
    assert_eq!(refused["code"], "navigation_failed");
    assert_contains(refused["error"].as_str().unwrap(), "CONNECTION_REFUSED");
}

#[test_on(bridge, chromedriver, firefox)]
fn pages_and_frames_can_be_chosen(endpoint: Endpoint) {
    let site = Site::with(|request| match request.path.as_str() {
        "/" => Some(Response::html(format!(
            "<iframe name=side src='http://{}/inner'></iframe>",
            request.header("host").replace("127.0.0.1", "localhost")
        ))),
        _ => login::route(request),
    });
    let home = Home::on(endpoint);
    home.ok(&["go", &site.url("/")]);
    assert_eq!(home.json(&["frames"])["data"][0]["name"], "side");
    assert_contains(&home.fails(&["frame", "x-y"]), "no frame matching \"x-y\"");
    home.ok(&["frame", "side"]);
    assert_eq!(home.ok(&["title"]), "/inner");
    home.ok(&["go", &site.other_url("/moved")]);
    assert_eq!(home.ok(&["url"]), site.other_url("/moved"));
    home.ok(&["page", "switch", "0"]);
    assert_eq!(home.ok(&["url"]), site.url("/"));

    home.ok(&["page", "new", &site.url("/second")]);
    assert_eq!(home.ok(&["pages"]), format!("[0] {}\n[1] {}\n", site.url("/"), site.url("/second")));
    assert_contains(&home.fails(&["page", "switch", "9"]), "page index 9 out of range (0-1)");
    assert_eq!(home.ok(&["page", "close"]), "Closed page 1");
    assert_eq!(home.ok(&["url"]), site.url("/"));
    home.ok(&["page", "close"]);
    assert_eq!(home.ok(&["url"]), "about:blank");
}

#[test_on(bridge)]
fn a_batch_stops_at_its_first_failure(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page("<input id=a><p id=b>text</p>"));
    let script = format!(
        "\u{feff}# a comment\r\ngo {}\r\n\r\nvibium fill #a \\\r\n  'two words'\r\nvalue #a\r\n",
        site.url("/")
    );
    assert!(home.run_with_input(&["batch"], &script).stdout.ends_with("\ntwo words"));

    let failed = home.run(&["batch", "text #b", "click #none --timeout 200", "fill #a never"]);
    assert_eq!((failed.code, failed.stdout.as_str()), (1, "text"));
    assert_contains(&failed.stderr, "step 2 of 3 (click)");
    std::fs::write(home.path("steps"), "fill #a never\nclik #a").unwrap();
    assert_contains(&home.fails(&["batch", "--file", "steps"]), "line 2: unknown command \"clik\"");
    assert_contains(&home.fails(&["batch", "fill #a never", "stop"]), "`stop` cannot be a step");
    assert_eq!(home.json(&["batch", "value #a"])["data"][0]["data"], "two words");
}

#[test_on(bridge, chromedriver, firefox)]
fn a_stuck_command_blocks_neither_other_sessions_nor_waits_nor_stop(endpoint: Endpoint) {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let site = Site::with(move |request| {
        let _ = (request.path == "/never").then(|| released.lock().unwrap().recv());
        login::route(request)
    });
    let home = Home::on(endpoint);
    home.ok(&["go", &site.url("/")]);
    let stuck = home.spawn(&["eval", "fetch('/never')", "--timeout", "5m"]);
    eventually("the command is under way", || !site.requests("/never").is_empty());

    assert_eq!(home.ok(&["--session", "other", "eval", "1 + 1"]), "2");
    home.ok(&["wait", "text", "Welcome"]);
    assert_contains(&home.fails(&["title", "--timeout", "200"]), "waiting for an earlier command");
    assert_eq!(home.ok(&["stop"]), "Browser session closed");
    assert_contains(&stuck.wait().stderr, "the session was ended");
    drop(release);
}

#[test_on(bridge, chromedriver, firefox)]
fn stopping_leaves_no_process_zombie_or_file(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    for (stop, said, again) in [
        (&["stop"][..], "Browser session closed", "No browser session to close"),
        (&["daemon", "stop"], "Daemon stopped.", "Daemon is not running."),
    ] {
        login::log_in(&home, &site, "default");
        let (service, scratch) = (home.service_pid(), home.scratch_dirs());
        let browser: Vec<_> = home.processes().into_iter().filter(|process| process.pid != service).collect();
        assert!(browser.len() > 3 && scratch.len() == 1, "{browser:?} {scratch:?}");
        assert_eq!(home.ok(stop), said);
        assert!(!browser.iter().any(processes::Process::exists), "left: {:?}", home.processes());
        assert!(!scratch[0].exists());
        assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
        assert_eq!(home.run(&["service", "status"]).code, 1);
        assert_eq!(home.ok(stop), again);
    }
}

#[test_on(bridge)]
fn oneshots_run_side_by_side_and_leave_nothing_even_when_interrupted(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint).env("VIBIUM_ONESHOT", "1"), login::site());
    let count = "(localStorage.runs = +(localStorage.runs ?? 0) + 1)";
    let running: Vec<_> = (0..3).map(|_| home.spawn(&["eval", &site.url("/"), count])).collect();
    for output in running.into_iter().map(Running::wait) {
        assert_eq!((output.code, output.stdout.as_str()), (0, "1"), "{output:?}");
    }
    eventually("the service has left", || home.processes().is_empty());

    let mut interrupted =
        home.spawn(&["eval", &site.url("/waiting"), "new Promise(() => {})", "--timeout", "5m"]);
    eventually("its page has loaded", || !site.requests("/waiting").is_empty());
    processes::signal(interrupted.pid(), processes::SIGINT);
    interrupted.wait();
    eventually("its browser and service are gone", || home.processes().is_empty());
    assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
}

#[test_on(bridge, chromedriver, firefox)]
fn a_frames_popup_gives_way_to_the_frames_page(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let frame = browser.serve("<button onclick=window.open('/page/0')>Open</button>");
    let page = browser.serve(&format!("<iframe src={frame}></iframe>"));
    browser.open(&page);
    browser.ok(&["click", &browser.find_ref("Open")]);
    browser.ok(&["batch", "page switch 1", "page close"]);
    assert_eq!(browser.ok(&["url"]), browser.site.url(&page));
}

#[test_on(bridge, chromedriver, firefox)]
fn a_routers_moves_are_told_as_they_are(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let page = browser.serve(
        "<button onclick=\"history.pushState(0, '', '#edit')\">Edit</button>
        <script>navigation.onnavigate = (event) => !event.destination.url.endsWith('#list')</script>",
    );
    browser.open(&page);
    let page = browser.site.url(&page);
    assert_eq!(browser.notices(&["click", "button"]), format!("navigation: navigated to {page}#edit\n"));
    browser.fails(&["go", &format!("{page}#list"), "--timeout", "2000"]);
    assert_eq!(browser.ok(&["url"]), format!("{page}#edit"));
    browser.ok(&["go", &format!("{page}#help")]);
}
