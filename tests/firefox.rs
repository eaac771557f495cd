//! What is Firefox's alone. The other tests name it in their `#[test_on]`.

use std::net::TcpStream;
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::json;
use tokio_tungstenite::tungstenite;
use tungstenite::client::IntoClientRequest;

use crate::support::webdriver::{Server, number_after};
use crate::support::{Home, Site, assert_contains, processes};

#[test]
fn a_launched_firefox_is_private_and_quiet() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let proxy = Site::with({
        let asked = asked.clone();
        move |request| {
            asked.lock().unwrap().push(request.path.clone());
            None
        }
    });
    let home = Home::new().env("VIBIUM_ENGINE_PATH", "");
    let home = home.env("http_proxy", &proxy.url("")).env("https_proxy", &proxy.url(""));
    let home = home.env("VIBIUM_FIREFOX_PREFS", "network.dns.disabled=true\nintl.accept_languages=de");

    home.case("its launch gives notice of the open port", || {
        let started = home.json(&["start", "--engine", "firefox"]);
        assert_eq!(started["notices"][0]["kind"], "open_port", "{started}");
    });

    home.case("it has the user's preferences", || {
        assert_eq!(
            home.ok(&["eval", "[/Firefox/.test(navigator.userAgent), navigator.language].join()"]),
            "true,de"
        );
    });

    home.case("another engine is refused", || {
        assert_contains(&home.fails(&["title", "--engine", "chrome"]), "already runs on Firefox");
    });

    let [port] = processes::listening_ports(&home.processes())[..] else { panic!("not one port") };
    let connect = |origin: Option<&str>| {
        let mut request = format!("ws://127.0.0.1:{port}/session").into_client_request().unwrap();
        request
            .headers_mut()
            .extend(origin.map(|it| (tungstenite::http::header::ORIGIN, it.parse().unwrap())));
        tungstenite::client(request, TcpStream::connect(("127.0.0.1", port)).unwrap()).ok()
    };

    home.case("its port refuses a web page", || {
        assert!(connect(Some(&proxy.url(""))).is_none());
    });

    home.case("its port refuses a second session", || {
        let (mut socket, _) = connect(None).unwrap();
        let second = json!({"id": 1, "method": "session.new", "params": {"capabilities": {}}});
        socket.send(second.to_string().into()).unwrap();
        assert_contains(socket.read().unwrap().to_text().unwrap(), "session not created");
    });

    home.case("it makes no traffic of its own", || {
        home.ok(&["go", "http://through.test/"]);
        home.ok(&["stop"]);
        let asked = asked.lock().unwrap();
        assert!(!asked.is_empty() && asked.iter().all(|target| target.contains("through.test")), "{asked:?}");
    });
}

#[test]
fn a_running_firefox_can_be_attached_to_again_and_again() {
    let (home, site) = (Home::new(), Site::page("<title>Theirs</title>"));
    let profile = tempfile::tempdir().unwrap();
    let ours = include_str!("../src/browser/firefox.prefs").lines().filter_map(|line| line.split_once(" = "));
    let quiet = ours.chain([("network.dns.disabled", "true")]);
    let quiet: String = quiet.map(|(name, value)| format!("user_pref({name:?}, {value});\n")).collect();
    std::fs::write(profile.path().join("user.js"), quiet).unwrap();
    let mut firefox = Command::new("firefox-esr");
    firefox.args(["--headless", "--no-remote", "--remote-debugging-port=0", "--profile"]).arg(profile.path());
    firefox.env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1").env("MOZ_CRASHREPORTER_DISABLE", "1");
    let firefox = Server::start(firefox.arg(site.url("/")), |log| number_after(log, "ws://127.0.0.1:"));

    let start = ["start", &firefox.url("ws", "/session"), "--timeout", "90s"];
    home.ok(&start);
    home.ok(&["wait", "fn", "document.title === 'Theirs'"]);
    home.ok(&["eval", "document.cookie = 'owner=ann'; window.draft = 'unsaved'"]);
    assert_contains(&home.fails(&["reset"]), "only attached");
    home.ok(&["stop"]);
    home.ok(&start);
    assert_eq!(home.ok(&["eval", "[document.cookie, draft].join()"]), "owner=ann,unsaved");
    assert_eq!(site.requests("/").len(), 1);
}
