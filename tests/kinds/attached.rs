//! Attached sessions: a tab in a browser that its owner runs.

use super::owner::{OwnersChrome, Proxy};
use crate::support::{Home, Response, Site, assert_contains, each, eventually, login};

/// `/mine` logs the browser's owner in, and has something typed into it.
fn site() -> Site {
    Site::with(|request| {
        match request.path.as_str() {
        "/mine" => Some(
            Response::html("<title>My mail</title><input><iframe src=/inner></iframe><script>document.querySelector('input').value = 'draft'; fetch('/loaded')</script>")
                .header("Set-Cookie", "user=owner; HttpOnly"),
        ),
        "/links" => Some(Response::html("<a href=/popup target=_blank>Open</a>")),
        _ => login::route(request),
    }
    })
}

fn owners_chrome(home: &Home, site: &Site) -> OwnersChrome {
    let chrome = OwnersChrome::with_port(home, &site.url("/mine"));
    eventually("the owner's tab has loaded", || !site.requests("/loaded").is_empty());
    chrome
}

#[test]
fn an_attached_session_works_in_its_own_tab_with_the_owners_login() {
    let (site, home) = (site(), Home::new());
    let chrome = owners_chrome(&home, &site);
    let started = home.run(&["--session", "a", "start", "--cdp", &chrome.port()]);
    assert_eq!(started.stdout, format!("Attached to the browser at http://127.0.0.1:{}", chrome.port()));
    assert_contains(&started.stderr, "any user of this machine can drive it");

    home.case("it has the login, and input and screenshots work behind the owner's tab", || {
        home.of("a", &["go", &site.url("/a")]);
        assert_eq!(home.of("a", &["text", "h1"]), "Welcome, owner");
        home.of("a", &["batch", "type input hello", "click button", "screenshot -o a.png"]);
        assert_eq!(home.of("a", &["value", "input"]), "hello");
        assert_eq!(home.of("a", &["pages"]), format!("[0] {}\n", site.url("/a")));
        assert_eq!(home.session("a")["kind"], "attached");
    });

    home.case("its popups are its own", || {
        home.of("a", &["go", &site.url("/links")]);
        home.of("a", &["click", "a"]);
        eventually("the popup is listed", || home.of("a", &["pages"]).contains("/popup"));
        home.of("a", &["page", "switch", "1"]);
        assert_eq!(home.of("a", &["text", "h1"]), "Welcome, owner");
        home.of("a", &["page", "close"]);
    });

    home.case("a claimed tab is as its owner left it, and no other session's", || {
        assert_contains(
            &home.of("a", &["pages", "--all"]),
            &format!("[-] {} \"My mail\"", site.url("/mine")),
        );
        assert_eq!(
            home.of("a", &["page", "claim", "My mail"]),
            format!("Claimed page 1: {}", site.url("/mine"))
        );
        assert_eq!(home.of("a", &["value", "input"]), "draft");
        assert_contains(&home.of("a", &["frames"]), "/inner");
        home.of("b", &["--cdp", &chrome.port(), "go", &site.url("/b")]);
        assert_contains(&home.refusal("b", &["page", "claim", "/mine"]), "another session works in that tab");
        assert_contains(&home.refusal("b", &["page", "claim", "127.0.0.1"]), "2 tabs match");
        assert_contains(&home.refusal("b", &["page", "claim", "nowhere"]), "no_such_page");
    });

    home.case("emulation stays in its own tabs", || {
        home.of("a", &["viewport", "333", "444"]);
        assert_eq!(home.of("a", &["eval", "innerWidth"]), "333");
        assert_ne!(home.of("b", &["eval", "innerWidth"]), "333");
    });

    home.case("what would reach the owner's tabs is refused", || {
        let commands: [&[&str]; 6] = [
            &["clipboard", "read"],
            &["reset"],
            &["clock", "install"],
            &["cookies", "clear"],
            &["window", "500", "500"],
            &["download", "dir", "saved"],
        ];
        each(commands, |command| assert_contains(&home.refusal("a", command), "only attached"));
        assert_eq!(login::whoami(&home, "b"), "owner");
        each(["--join", "--fork"], |flag| {
            assert_contains(&home.refusal("c", &["start", flag, "a"]), "is attached")
        });
    });

    home.case("nothing of it is in a checkpoint", || {
        let stored = std::fs::read_to_string(home.state("sessions/a/checkpoint.json")).unwrap();
        assert!(!stored.contains("\"user\"") && !stored.contains("/mine"), "{stored}");
    });

    home.case("stop lets go, and takes its emulation along", || {
        let before = chrome.tabs();
        home.of("a", &["stop"]);
        home.of("blank", &["start", "--cdp", &chrome.port()]);
        home.of("blank", &["stop"]);
        home.ok(&["--oneshot", "--cdp", &chrome.port(), "go", &site.url("/once")]);
        eventually("the tabs are those of before", || chrome.tabs() == before);
        home.of("b", &["page", "claim", "/mine"]);
        assert_eq!(
            home.of("b", &["eval", "[innerWidth == 333, document.querySelector('input').value].join()"]),
            "false,draft"
        );
    });

    home.case("a restart of the service leaves the tabs, and the session says how to get them back", || {
        home.ok(&["service", "restart"]);
        assert_contains(&home.told("b", &["url"]), "page claim");
        home.of("b", &["page", "claim", "/mine"]);
        assert_eq!(home.of("b", &["value", "input"]), "draft");
        assert_eq!(site.requests("/mine").len(), 1);
    });
}

#[test]
fn an_error_says_that_the_attached_browser_has_closed() {
    let (site, home) = (site(), Home::new());
    let mut chrome = owners_chrome(&home, &site);
    home.ok(&["--cdp", &chrome.port(), "go", &site.url("/a")]);
    let waiting = home.spawn(&["wait", "fn", "fetch('/waiting') && false"]);
    eventually("the command runs", || !site.requests("/waiting").is_empty());
    chrome.quit();
    assert_contains(&waiting.wait().stderr, "closed");
    assert_contains(&home.fails(&["title"]), "this session's browser was closed");
    assert_eq!(home.session("default")["pid"], serde_json::Value::Null);
}

#[test]
fn sessions_share_one_connection_and_send_nothing_to_the_owners_tab() {
    let (site, home) = (site(), Home::new());
    let chrome = owners_chrome(&home, &site);
    let proxy = Proxy::before(&home, &chrome, "provider");
    let url = format!("http://{}", proxy.address);
    assert_contains(&home.fails(&["start", "--cdp", &url]), "HTTP 401");
    for session in ["a", "b"] {
        home.of(session, &["--cdp", &url, "--connect-header", "X-Key: sesame-key", "go", &site.url("/page")]);
        home.of(session, &["batch", "snapshot", "click button", "screenshot -o shot.png", "storage"]);
    }
    let all = home.json(&["--session", "a", "pages", "--all"]);
    let owners =
        &all["data"].as_array().unwrap().iter().find(|tab| tab["title"] == "My mail").unwrap()["page"];
    let seen = proxy.seen();
    assert_eq!(seen["connections"], 1);
    let sent = seen["sent"].as_array().unwrap();
    assert!(sent.iter().all(|message| message["target"] != *owners));
    assert_eq!(sent.iter().filter(|message| message["method"] == "Target.attachToTarget").count(), 2);

    home.of("a", &["stop"]);
    assert_eq!(home.of("b", &["title"]), "/page");
    home.ok(&["service", "start"]);
    home.of("b", &["stop"]);
    eventually("the connection closes with its last session", || proxy.seen()["open"] == 0);
}

#[test]
fn in_an_application_that_opens_no_tabs_the_session_takes_its_window() {
    let (site, home) = (site(), Home::new());
    let chrome = owners_chrome(&home, &site);
    let proxy = Proxy::before(&home, &chrome, "application");
    let title = home.run(&["--cdp", &format!("ws://{}/socket", proxy.address), "title"]);
    assert_eq!(title.stdout, "My mail");
    assert_contains(&title.stderr, "opens no tabs");
    assert_contains(&home.refusal("default", &["page", "new"]), "unsupported");
}

#[test]
fn the_settings_and_mcp_attach_too() {
    let (site, home) = (site(), Home::new());
    let chrome = owners_chrome(&home, &site);
    let script =
        home.client_script("mcp/attached.js", &site).env("CDP_PORT", chrome.port()).output().unwrap();
    assert!(script.status.success(), "{}", String::from_utf8_lossy(&script.stdout));

    let configured = Home::with_settings(&format!("cdp = {}", chrome.port()));
    configured.ok(&["go", &site.url("/a")]);
    assert_eq!(login::whoami(&configured, "default"), "owner");
    configured.of("own", &["--auto-connect=false", "go", &site.url("/a")]);
    assert_eq!(login::whoami(&configured, "own"), "nobody");
}

#[test]
fn what_cannot_be_attached_to_is_refused_with_its_reason() {
    let (home, site) = (Home::new(), Site::page("no browser"));
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let rows: [(&[&str], &str); 8] = [
        (&["--cdp", &closed], "chrome://inspect"),
        (&["--cdp", "99999"], "invalid --cdp"),
        (&["--cdp", &site.url("/")], "failed to attach"),
        (&["--auto-connect"], "no Chrome, Chromium, Edge or Brave of yours is running"),
        (&["--cdp", &closed, "--auto-connect"], "only one of"),
        (&["--cdp", &closed, "--light"], "neither light nor forked"),
        (&["--cdp", &closed, "--persist"], "nor attached"),
        (&["--cdp", &closed, "--engine", "firefox"], "Firefox has no DevTools endpoint"),
    ];
    each(rows, |(flags, words)| assert_contains(&home.fails(&[&["start"], flags].concat()), words));
    assert_eq!(home.json(&["sessions"])["data"], serde_json::json!([]));
}
