//! `--allowed-domains`, judged by what servers outside the fence saw.

use std::net::{TcpListener, UdpSocket};

use super::reach::proxy;
use crate::support::{
    Browser, Endpoint, Home, Request, Response, Site, assert_contains, each, eventually, test_on,
};

/// Ways for a page to reach `HOST`.
const WAYS: [(&str, &str); 15] = [
    ("fetch", "fetch('http://HOST/')"),
    ("redirect", "fetch('/away?http://HOST/')"),
    ("image", "new Image().src = 'http://HOST/'"),
    ("frame", "add('iframe', {src: 'http://HOST/'})"),
    ("popup", "open('http://HOST/')"),
    ("beacon", "navigator.sendBeacon('http://HOST/', 'x')"),
    ("WebSocket", "new WebSocket('ws://HOST/')"),
    ("worker", "new Worker('/reach.js?HOST')"),
    ("shared worker", "new SharedWorker('/reach.js?HOST')"),
    ("service worker", "navigator.serviceWorker.register('/reach.js?HOST')"),
    ("prefetch", "add('link', {rel: 'prefetch', href: 'http://HOST/'})"),
    ("preconnect", "add('link', {rel: 'preconnect', href: 'http://HOST/'})"),
    ("WebRTC by UDP", "call('stun:HOST')"),
    ("WebRTC by TCP", "call('turn:HOST?transport=tcp')"),
    ("WebTransport", "new WebTransport('https://HOST/').ready.catch(() => {})"),
];
const HELPERS: &str = "<body><script>
    add = (tag, fields) => document.body.append(Object.assign(document.createElement(tag), fields));
    call = (urls) => {
      const peer = new RTCPeerConnection({iceServers: [{urls, username: 'a', credential: 'b'}]});
      log.push(peer, peer.createDataChannel('data'), peer.setLocalDescription());
    };</script>";

fn route(request: &Request) -> Option<Response> {
    match request.path.as_str() {
        "/away" => Some(Response::redirect(&request.query)),
        "/reach.js" => Some(Response::new("text/javascript", format!("fetch('http://{}/')", request.query))),
        _ => None,
    }
}

/// One port, for TCP and UDP, on which nothing is answered.
struct Witness(TcpListener, UdpSocket);

impl Witness {
    fn new() -> Self {
        loop {
            let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
            let Ok(udp) = UdpSocket::bind(tcp.local_addr().unwrap()) else { continue };
            tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
            return Self(tcp, udp);
        }
    }

    fn was_reached(&self) -> bool {
        self.0.accept().is_ok() || self.1.recv(&mut [0]).is_ok()
    }
}

/// Has the page of `session` try every way, each on a witness of its own.
fn try_every_way(browser: &Browser, session: &str) -> Vec<(&'static str, Witness)> {
    let witnesses: Vec<_> = WAYS.iter().map(|(name, _)| (*name, Witness::new())).collect();
    let scripts = WAYS
        .iter()
        .zip(&witnesses)
        .map(|((_, script), (_, it))| script.replace("HOST", &it.0.local_addr().unwrap().to_string()));
    let page = browser.site.other_url(&browser.serve(HELPERS));
    browser.ok(&[
        "--session",
        session,
        "eval",
        &page,
        &format!("{{ {}; 0 }}", scripts.collect::<Vec<_>>().join("; ")),
    ]);
    witnesses
}

#[test_on(bridge, chromedriver)]
fn nothing_reaches_another_host(endpoint: Endpoint) {
    let browser = Browser::with(endpoint, route);
    browser.ok(&["start", "--allowed-domains", "localhost"]);
    let fenced = try_every_way(&browser, "default");
    // A session without a fence begins later, and shows that each way works and has had its time.
    each(
        try_every_way(&browser, "open").iter().map(|(name, witness)| (name, &witness.0, &witness.1)),
        |(_, tcp, udp)| {
            eventually("the open session has reached it", || {
                tcp.accept().is_ok() || udp.recv(&mut [0]).is_ok()
            });
        },
    );
    let reached: Vec<_> =
        fenced.iter().filter(|(_, witness)| witness.was_reached()).map(|(name, _)| name).collect();
    assert!(reached.is_empty(), "{reached:?}");
}

#[test]
fn going_outside_fails_and_what_a_page_tries_is_a_notice() {
    let (browser, outside) = (Browser::with(Endpoint::Bridge, route), Site::page("outside"));
    let (out, page) = (
        outside.url("/"),
        browser.site.other_url(&browser.serve(&format!("<a href={}>Out</a>", outside.url("/")))),
    );
    browser.ok(&["--allowed-domains", "localhost,*.example.test", "go", &page]);
    let rows = [
        (out.clone(), "127.0.0.1 is outside"),
        (browser.site.other_url(&format!("/away?{out}")), "127.0.0.1 is outside"),
        ("file:///etc/hostname".into(), "file: is outside"),
        ("chrome://version".into(), "chrome: is outside"),
        (format!("view-source:{page}"), "view-source: is outside"),
    ];
    each(rows, |(url, words)| browser.fails_with(&["go", &url], "not_allowed", words));
    assert_contains(&browser.notices(&["click", "a"]), "blocked: 127.0.0.1 is outside");
    assert_eq!(browser.ok(&["url"]), page);
    assert_contains(&browser.ok(&["requests", "--failed"]), &format!("GET {out} blocked"));

    let stays_inside = |session: &str, flags: &[&str]| {
        browser.fails_with(
            &[&["--session", session, "go", &out], flags].concat(),
            "not_allowed",
            "127.0.0.1 is outside",
        );
    };
    browser.case("nothing widens it", || {
        assert_contains(
            &browser.fails(&["go", &out, "--allowed-domains", "localhost,127.0.0.1"]),
            "already runs with the allowed domains",
        );
        stays_inside("guest", &["--join", "default"]);
        stays_inside("fork", &["--fork", "default", "--light"]);
        assert_contains(
            &browser.fails(&[
                "--session",
                "wide",
                "start",
                "--fork",
                "default",
                "--allowed-domains",
                "127.0.0.1",
            ]),
            "cannot be widened",
        );
        browser.ok(&["batch", "page new --isolated", "reset"]);
        stays_inside("default", &[]);
    });
    browser.ok(&["go", &page]);
    browser.after_each_loss(|| each(["default", "fork"], |session| stays_inside(session, &[])));

    browser.case("it outlasts a damaged checkpoint", || {
        browser.ok(&["service", "stop"]);
        std::fs::write(browser.state("sessions/default/checkpoint.json"), "damaged").unwrap();
        assert_contains(&browser.fails(&["start", "--allowed-domains", "127.0.0.1"]), "cannot be widened");
        stays_inside("default", &[]);
    });
    browser.case("a persistent session keeps it with its login", || {
        browser.ok(&["--session", "kept", "start", "--persist", "--allowed-domains", "localhost"]);
        browser.ok(&["--session", "kept", "stop"]);
        stays_inside("kept", &[]);
    });
    assert!(outside.requests("/").is_empty());
}

#[test]
fn behind_a_proxy_only_the_allowed_hosts_are_asked_for() {
    let (proxy, home) =
        (proxy(), Home::with_settings("allowed_domains = ['in.test']\n[pool]\nspare = false"));
    let text = home.ok(&[
        "--proxy",
        &format!("ann:s3cret@127.0.0.1:{}", proxy.port),
        "text",
        "http://in.test/",
        "p",
    ]);
    assert_eq!(text, "proxied http://in.test/");
    let witness = Witness::new();
    let hosts = ["out.test:81".into(), witness.0.local_addr().unwrap().to_string(), "in.test:81".into()];
    for host in &hosts {
        home.ok(&[
            "eval",
            &format!("new Promise((done) => (new WebSocket('ws://{host}/').onclose = () => done(0)))"),
        ]);
    }
    assert!(!proxy.requests("in.test:81").is_empty());
    assert!(
        proxy.requests("out.test:81").is_empty()
            && proxy.requests(&hosts[1]).is_empty()
            && !witness.was_reached()
    );
    assert_contains(
        &home.fails(&["--session", "other", "start", "--allowed-domains", "out.test"]),
        "cannot be widened",
    );
}

#[test]
fn where_it_cannot_be_kept_no_session_starts() {
    let home = Home::new();
    let rows: [(&[&str], &str); 5] = [
        (&["a.test", "--engine", "firefox"], "cannot be kept on Firefox"),
        (&["a.test", "--connect", "ws://127.0.0.1:1"], "only in a browser that we launch"),
        (&["a.test", "--auto-connect"], "only in a browser that we launch"),
        (&["https://a.test"], "no scheme, port or path"),
        (&[""], "is empty"),
    ];
    each(rows, |(rest, words)| {
        assert_contains(&home.fails(&[&["start", "--allowed-domains"], rest].concat()), words)
    });
    assert_eq!(home.json(&["sessions"])["data"], serde_json::json!([]));
}
