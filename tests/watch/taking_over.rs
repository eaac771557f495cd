//! What a takeover means for the agent, the logs and the fence.

use serde_json::json;

use crate::support::processes::{SIGKILL, signal};
use crate::support::{
    Browser, Endpoint, Home, Response, Running, Site, Viewer, Watch, assert_contains, eventually,
};

const FORM: &str =
    "<form method=post action=/sent><input name=code autofocus oninput=console.error(value)></form>";

#[test]
fn what_the_person_types_is_neither_logged_nor_recorded() {
    let browser = Browser::with(Endpoint::Bridge, |request| match request.path.as_str() {
        "/sent" => Some(Response::redirect(&format!("/check?{}", request.body))),
        "/check" => Some(Response::redirect("/home")),
        _ => Some(Response::html("<title>Home</title>")),
    });
    browser.show(FORM);
    browser.ok(&["batch", "record start --snapshots --bidi", "har start", "focus input"]);
    let watch = Watch::start(&browser);
    let mut viewer = Viewer::connect(&watch.url);
    viewer.take_over("default");
    viewer.gesture(json!({"kind": "text", "text": "opensesame"}));
    // A wait goes on beside the person, and would be recorded with the page as it then is.
    assert_contains(&browser.ok(&["wait", "fn", "document.forms[0].code.value"]), "opensesame");
    browser.fails(&["wait", "fn", "(() => { throw document.forms[0].code.value })()", "--timeout", "500"]);
    viewer.press("Enter");
    browser.ok(&["wait", "url", "/home"]);
    viewer.send(json!({"type": "release"}));
    viewer.await_item(&["handed it back"]);
    assert_eq!(browser.site.requests("/sent")[0].body, "code=opensesame");

    browser.ok(&["batch", "har stop -o out.har", "record stop -o out.zip"]);
    let mut zip = zip::ZipArchive::new(std::fs::File::open(browser.path("out.zip")).unwrap()).unwrap();
    let mut kept = ["trace.trace", "trace.network"]
        .map(|name| std::io::read_to_string(zip.by_name(name).unwrap()).unwrap())
        .concat();
    kept += &[browser.path("out.har"), browser.state("service.log")]
        .map(|path| std::fs::read_to_string(path).unwrap())
        .concat();
    kept +=
        &[browser.ok(&["console"]), browser.ok(&["requests"]), json!(viewer.timeline).to_string()].concat();
    assert_contains(&kept, "waitForFunction");
    assert!(!kept.contains("opensesame") && !kept.contains("/sent "), "{kept}");
}

#[test]
fn one_person_has_the_browser_through_a_crash_and_inside_the_fence() {
    let (home, site) = (Home::new(), Site::page(&format!("<title>Form</title>{FORM}")));
    home.ok(&["--allowed-domains", "127.0.0.1", "go", &site.url("/")]);
    home.await_checkpoint("default", &site.url("/"));
    let mut watch = Watch::start(&home);
    let mut viewer = Viewer::connect(&watch.url);

    home.case("an action that takes long is displaced", || {
        let action = home.spawn(&["click", "#never", "--timeout", "2m", "--json"]);
        viewer.open("default");
        viewer.await_item(&["click #never"]);
        viewer.take_over("default");
        assert_eq!(action.wait().json()["code"], "taken_over");
    });
    home.case("a second viewer is refused", || {
        let mut second = Viewer::connect(&watch.url);
        second.await_session("default", |it| it["holder"] == "other");
        second.send(json!({"type": "take", "session": "default"}));
        assert_contains(&second.next("failure").to_string(), "another viewer");
    });
    home.case("the address bar stays inside the fence, and no other command is taken", || {
        viewer.send(json!({"type": "command", "name": "go", "args": {"url": site.other_url("/outside")}}));
        assert_contains(&viewer.next("failure").to_string(), "localhost");
        viewer.send(json!({"type": "command", "name": "title", "args": {}}));
        assert_contains(&viewer.next("failure").to_string(), "a viewer cannot run `title`");
        assert!(site.requests("/outside").is_empty());
    });
    home.case("the person keeps it through a crash", || {
        signal(home.browser_pid("default"), SIGKILL);
        viewer.await_item(&["was restarted"]);
        assert_eq!(home.json(&["reload", "--timeout", "200"])["code"], "taken_over");
        viewer.send(json!({"type": "command", "name": "go", "args": {"url": site.url("/after")}}));
        eventually("the server is asked", || !site.requests("/after").is_empty());
    });
    home.case("a view that dies gives it back", || {
        signal(watch.pid(), SIGKILL);
        home.ok(&["go", &site.url("/")]);
    });
}

#[test]
fn a_key_that_is_down_is_let_go_with_the_browser() {
    let browser = Browser::on(Endpoint::Bridge);
    browser.show("<input autofocus onkeydown=log.push(event.key)>");
    browser.ok(&["focus", "input"]);
    let watch = Watch::start(&browser);
    let mut viewer = Viewer::connect(&watch.url);
    viewer.take_over("default");
    viewer.send(
        json!({"type": "gesture", "gesture": {"kind": "key", "key": "", "down": true}, "modifiers": "Shift"}),
    );
    viewer.send(json!({"type": "release"}));
    browser.ok(&["press", "a"]);
    assert_eq!(browser.take_log(), "Shift,a");
}

#[test]
fn the_timeline_does_not_quote_the_text_of_a_fill_that_failed() {
    let browser = Browser::on(Endpoint::Bridge);
    browser.show("<input oninput=\"value = 'x'\">");
    assert_contains(&browser.fails(&["fill", "input", "opensesame"]), "opensesame");
    let watch = Watch::start(&browser);
    let mut viewer = Viewer::connect(&watch.url);
    viewer.open("default");
    assert_eq!(viewer.await_item(&["fill input"])["end"]["text"], "no effect");
}

#[test]
fn a_host_does_not_close_the_tabs_of_a_person_in_a_joined_session() {
    let home = Home::new();
    home.ok(&["start"]);
    home.ok(&["--session", "guest", "start", "--join", "default"]);
    let watch = Watch::start(&home);
    let mut viewer = Viewer::connect(&watch.url);
    viewer.take_over("guest");
    for command in ["reset", "show"] {
        let refused = Running::start(home.command(&[command, "--json"]).env("DISPLAY", ":4321")).wait();
        assert_eq!(refused.json()["code"], "taken_over", "{command}");
    }
}

#[test]
fn a_slow_page_gets_all_input_before_a_handoff_ends_and_a_stuck_one_holds_nobody_up() {
    let browser = Browser::on(Endpoint::Bridge);
    browser.show(
        "<input onkeydown=\"for (const end = Date.now() + (event.key === '!' ? 1e6 : 150); Date.now() < end; );\">",
    );
    browser.ok(&["focus", "input"]);
    let watch = Watch::start(&browser);
    let mut viewer = Viewer::connect(&watch.url);
    let write = |viewer: &mut Viewer, text: &str| text.chars().for_each(|key| viewer.press(&key.to_string()));

    let (handoff, text) = (browser.spawn(&["handoff", "Type"]), "abcdefghijklmnopqrstuvwxyz");
    viewer.await_session("default", |it| !it["handoff"].is_null());
    viewer.take_over("default");
    write(&mut viewer, text);
    viewer.answer("default", true);
    assert_eq!((handoff.wait().code, browser.ok(&["value", "input"])), (0, text.into()));

    viewer.await_session("default", |it| it["handoff"].is_null());
    let _handoff = browser.spawn(&["handoff", "Type again"]);
    viewer.await_session("default", |it| !it["handoff"].is_null());
    viewer.take_over("default");
    write(&mut viewer, &format!("!{text}"));
    viewer.answer("default", true);
    assert_contains(&viewer.next("failure").to_string(), "not responding");
    assert!(!viewer.await_session("default", |it| it["holder"].is_null())["handoff"].is_null());

    viewer.take_over("default");
    write(&mut viewer, text);
    viewer.send(json!({"type": "command", "name": "page new", "args": {}}));
    assert_contains(&viewer.next("failure").to_string(), "not responding");
    viewer.await_session("default", |it| it["tabs"][1]["current"] == true);
}

#[test]
fn a_popup_that_the_person_opens_becomes_their_tab() {
    let browser = Browser::on(Endpoint::Bridge);
    browser.show("<button onclick=\"window.open('/popup')\">Sign in</button>");
    browser.ok(&["focus", "button"]);
    let watch = Watch::start(&browser);
    let mut viewer = Viewer::connect(&watch.url);
    viewer.take_over("default");
    viewer.press("Enter");
    let session = viewer.await_session("default", |it| it["tabs"][1]["current"] == true);
    assert_eq!(session["tabs"].as_array().unwrap().len(), 2);
}
