//! `handoff`, from the command line and from MCP.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;

use serde_json::json;

use crate::support::{
    Endpoint, Home, Running, Site, Viewer, Watch, assert_contains, await_some, login, test_on,
};

/// The address of the view that a waiting handoff has started.
fn address_of(handoff: &mut Running) -> url::Url {
    let mut lines = BufReader::new(handoff.child().stderr.as_mut().unwrap()).lines().map(Result::unwrap);
    lines.find_map(|line| line.strip_prefix("Notice: waiting for a person at ")?.parse().ok()).unwrap()
}

#[test_on(bridge, chromedriver, extended(firefox))]
fn a_person_logs_in_through_the_handoffs_own_view_and_the_login_is_saved_at_once(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    home.ok(&["batch", &format!("go {}", site.url("/login")), "focus input"]);
    let mut handoff = home.spawn(&["handoff", "Please sign in", "--json"]);
    let url = address_of(&mut handoff);
    assert_eq!(url.fragment(), Some("default"));

    let mut viewer = Viewer::connect(&url);
    viewer.take_over("default");
    viewer.gesture(json!({"kind": "text", "text": "ann@example.test"}));
    viewer.press("Enter");
    viewer.await_session("default", |it| it["tabs"][0]["url"] == site.url("/home"));
    let asked = viewer.answer("default", true);
    assert_eq!(asked["message"], "Please sign in");
    assert_eq!(asked["until"].as_f64().unwrap() - asked["since"].as_f64().unwrap(), 600_000.0);

    let done = handoff.wait();
    assert_eq!((done.code, &done.json()["data"]), (0, &json!({"url": site.url("/home"), "title": "/home"})));
    assert_contains(
        &std::fs::read_to_string(home.state("sessions/default/checkpoint.json")).unwrap(),
        "\"ann\"",
    );
    assert!(TcpStream::connect(url.authority()).is_err());
    assert_eq!(login::whoami(&home, "default"), "ann");
}

#[test]
fn a_handoff_ends_in_every_other_way_with_a_code_of_its_own() {
    let home = Home::new();
    home.ok(&["start"]);
    home.case("nothing to ask", || assert_eq!(home.json(&["handoff", " "])["code"], "invalid_argument"));
    home.case("a timeout", || {
        assert_eq!(home.json(&["handoff", "Help", "--timeout", "300"])["code"], "timeout")
    });
    home.case("a desktop is told, in plain text", || {
        home.script("notify-send", "printf '%s\\n' \"$@\" >told.part; mv told.part told");
        let path = format!("{}:{}", home.dir().display(), std::env::var("PATH").unwrap());
        let mut handoff = Running::start(
            home.command(&["handoff", "<b>Help</b>", "--timeout", "1m"])
                .env("PATH", path)
                .env("DISPLAY", ":none"),
        );
        let url = address_of(&mut handoff);
        let told = await_some("the desktop is told", || std::fs::read_to_string(home.path("told")).ok());
        assert_contains(&told, &format!("&lt;b&gt;Help&lt;/b&gt;\n{url}"));
        Viewer::connect(&url).answer("default", true);
        assert_eq!(handoff.wait().code, 0);
    });

    let watch = Watch::start(&home);
    let mut viewer = Viewer::connect(&watch.url);
    viewer.open("default");
    viewer.next("picture");
    home.case("whoever watches can cancel it, and no other view is started", || {
        let handoff = home.spawn(&["handoff", "Help", "--json", "--timeout", "1m"]);
        viewer.await_session("default", |it| !it["handoff"].is_null());
        assert_eq!(home.json(&["handoff", "Me too"])["code"], "invalid_state");
        viewer.answer("default", false);
        let cancelled = handoff.wait();
        assert_eq!((cancelled.code, &cancelled.json()["code"]), (1, &json!("cancelled")));
        assert!(!cancelled.stderr.contains("http"), "{cancelled:?}");
        viewer.await_session("default", |it| it["handoff"].is_null());
    });
    home.case("a command that is interrupted withdraws it", || {
        let handoff = home.spawn(&["handoff", "Help"]);
        viewer.await_session("default", |it| !it["handoff"].is_null());
        drop(handoff);
        viewer.await_session("default", |it| it["handoff"].is_null());
    });
    home.case(
        "when the last viewer leaves a view is started, and the session's end is the handoff's",
        || {
            let mut handoff = home.spawn(&["handoff", "Help", "--json", "--timeout", "1m"]);
            viewer.await_session("default", |it| !it["handoff"].is_null());
            drop(viewer);
            address_of(&mut handoff);
            home.ok(&["stop"]);
            assert_eq!(handoff.wait().json()["code"], "session_ended");
        },
    );
}

#[test]
fn an_mcp_clients_user_gets_the_address_while_the_call_waits() {
    Home::new().assert_script_passes("watch/mcp.js", &Site::new());
}
