//! Watching shows much and changes nothing.

use serde_json::json;

use crate::support::processes::{SIGKILL, signal};
use crate::support::{
    Browser, Endpoint, Home, Response, Viewer, Watch, assert_contains, eventually, test_on,
};

#[test_on(bridge, chromedriver, extended(firefox))]
fn a_viewer_is_shown_a_session_and_takes_nothing_from_its_agent(endpoint: Endpoint) {
    let (release, released) = std::sync::mpsc::channel();
    let released = std::sync::Mutex::new(released);
    let browser = Browser::with(endpoint, move |request| {
        (request.path == "/held").then(|| released.lock().unwrap().recv()).map(|_| Response::html(""))
    });
    browser.show("<title>First</title><input type=password><iframe style=position:fixed;left:200px;top:100px;border:0 srcdoc='<body style=margin:0><button style=width:40px;height:20px;display:block>In</button>'></iframe>");
    let watch = Watch::start(&browser);
    let mut viewer = Viewer::connect(&watch.url);
    viewer.open("default");
    let first = viewer.next("picture");

    browser.case("a picture says what size of viewport it shows", || {
        let size = [&first["width"], &first["height"]].map(|side| side.as_f64().unwrap());
        assert_eq!(browser.eval("`${innerWidth} ${innerHeight}`"), format!("{} {}", size[0], size[1]));
    });
    browser.case("notices are shown, and still reach the agent", || {
        browser.eval("void fetch('/held').then(() => setTimeout(() => { throw new Error('late') }))");
        release.send(()).unwrap();
        viewer.await_item(&["\"kind\":\"console\"", "late"]);
        assert_contains(&browser.notices(&["title"]), "the page threw Error: late");
    });
    browser.case("typed text is not shown", || {
        browser.ok(&["fill", "input", "hunter22"]);
        viewer.await_item(&["fill input ********", "\"ok\":true"]);
        assert!(!json!(viewer.timeline).to_string().contains("hunter22"));
    });
    browser.case("a click in a frame is marked in the tab's viewport", || {
        browser.ok(&["click", &browser.find_ref("In")]);
        assert_eq!(
            viewer.await_item(&["click @e", "\"ok\":true"])["end"]["point"],
            json!({"x": 220.0, "y": 110.0})
        );
    });
    browser.case("the picture follows the current tab", || {
        browser.ok(&[
            "page",
            "new",
            &browser.site.url(&browser.serve("<title>Second</title><body bgcolor=red>")),
        ]);
        browser.ok(&["viewport", "500", "400"]);
        viewer.await_session("default", |it| {
            it["tabs"][1]["title"] == "Second" && it["tabs"][1]["current"] == true
        });
        browser.eval("document.body.bgColor = 'blue'");
        assert_eq!(browser.eval("innerWidth"), "500");
        while viewer.next("picture")["width"] != 500.0 {}
    });
}

#[test]
fn pictures_go_on_after_a_tab_has_crashed() {
    let browser = Browser::on(Endpoint::Bridge);
    browser.show("<p>Before");
    let watch = Watch::start(&browser);
    let mut viewer = Viewer::connect(&watch.url);
    viewer.open("default");
    viewer.next("picture");
    signal(browser.renderer("default"), SIGKILL);
    viewer.await_item(&["a tab crashed and was loaded again"]);
    browser.ok(&["viewport", "500", "400"]);
    while viewer.next("picture")["width"] != 500.0 {}
}

#[test]
fn a_watched_session_falls_asleep_and_stays_so_and_the_service_leaves_with_it() {
    let home = Home::new();
    home.ok(&["go", "data:text/html,<title>Busy</title><marquee>Always moving</marquee>"]);
    let watch = Watch::start(&home);
    let mut viewer = Viewer::connect(&watch.url);
    viewer.open("default");
    viewer.await_session("default", |it| it["tabs"][0]["title"] == "Busy");
    home.ok(&["title", "--idle-timeout", "1s"]);
    assert_eq!(viewer.await_session("default", |it| it["state"] == "asleep")["tabs"][0]["title"], "Busy");

    let mut latecomer = Viewer::connect(&watch.url);
    latecomer.open("default");
    let seen = latecomer.await_session("default", |it| it["tabs"][0]["url"].is_string());
    assert_eq!((&seen["state"], &home.session("default")["state"]), (&json!("asleep"), &json!("asleep")));

    home.ok(&["stop"]);
    viewer.next("unavailable");
    eventually("the service has left", || home.run(&["service", "status"]).code == 1);
}
