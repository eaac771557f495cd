//! Remote ends that refuse, stall or talk nonsense, and the keys that we give them.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Barrier};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite;

use crate::support::webdriver::remote_home;
use crate::support::{Response, Site, assert_contains, each, eventually, processes};

/// Every key in these tests holds this.
const KEY: &str = "s3cret";

fn answer(value: Value) -> Option<Response> {
    Some(Response::new("application/json", json!({"value": value}).to_string()))
}

/// Returns the `host:port` of a server that gives each connection to `serve`.
fn listen(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> String {
    let (listener, serve) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(serve));
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let serve = serve.clone();
            std::thread::spawn(move || serve(stream));
        }
    });
    address
}

/// A WebSocket server that answers each command, given its id, with the text of `reply`.
fn websocket(reply: fn(&Value) -> String) -> String {
    let address = listen(move |stream| {
        let Ok(mut socket) = tungstenite::accept(stream) else { return };
        while let Ok(message) = socket.read() {
            let command: Value = serde_json::from_slice(&message.into_data()).unwrap_or_default();
            let _ = socket.send(reply(&command["id"]).into());
        }
    });
    format!("ws://{address}")
}

/// A WebDriver server whose fault is chosen by the first part of the path.
fn faulty_site() -> Site {
    Site::with(|request| match request.path.split('/').nth(1)? {
        "html" => Some(Response::html("<h1>Welcome</h1>")),
        "locked" => Some(Response::html("").status(401)),
        "moved" => Some(Response::redirect("/elsewhere")),
        "classic" => answer(json!({"sessionId": "7", "capabilities": {}})),
        "echo" => {
            let said = ["authorization", "x-key"].map(|name| request.header(name)).join(" ");
            answer(json!({"error": "session not created", "message": format!("{said} {}", request.query)}))
        }
        _ => None,
    })
}

/// The URL of each faulty server, with words of the error that it must cause.
fn faults(site: &Site) -> Vec<(String, &'static str)> {
    let silent = listen(|mut stream| _ = std::io::copy(&mut stream, &mut std::io::sink()));
    let noisy = listen(|mut stream| {
        let _ = stream.write_all(b"\x00\xffSSH-2.0\r\n\r\n");
        let _ = std::io::copy(&mut stream, &mut std::io::sink());
    });
    vec![
        ("http://127.0.0.1:1".into(), "Connection refused"),
        ("ws://127.0.0.1:1".into(), "Connection refused"),
        ("ftp://127.0.0.1:1".into(), "invalid remote URL"),
        (site.url("/html"), "not WebDriver's JSON"),
        (site.url("/locked"), "HTTP 401"),
        (site.url("/locked").replace("http", "ws"), "HTTP 401"),
        (site.url("/moved"), "redirects are not followed"),
        (site.url("/classic"), "no webSocketUrl"),
        (site.url("/echo"), "session not created: Bearer *** *** token=***"),
        (format!("http://{silent}"), "timeout after 1s"),
        (format!("ws://{silent}"), "timeout after 1s"),
        (format!("http://{noisy}"), "not HTTP"),
        (format!("ws://{noisy}"), "not answer as a WebSocket"),
        (websocket(|_| "<html>".into()), "not WebDriver BiDi"),
        (websocket(|_| "[1, null]".into()), "timeout after 1s"),
        (websocket(|id| json!({"id": id, "result": 5}).to_string()), "names no session"),
        (websocket(|id| json!({"id": id, "error": "no", "message": "s3cret-pw"}).to_string()), "no: ***"),
    ]
}

#[test]
fn each_fault_has_a_clear_error_that_shows_no_key() {
    let home = remote_home("[log]\nlevel = 'debug'").env("VIBIUM_CONNECT_API_KEY", "s3cret-api");
    home.ok(&["service", "start"]);
    let site = faulty_site();

    home.case("start names the fault, and frees the session's name", || {
        each(faults(&site), |(url, words)| {
            let url = url.replace("://", "://ann:s3cret-pw@") + "?token=s3cret-query";
            let timeout = if words.starts_with("timeout") { "1s" } else { "30s" };
            let said = home.fails(&[
                "start",
                &url,
                "--connect-header",
                "X-Key: s3cret-header",
                "--timeout",
                timeout,
            ]);
            assert_contains(&said, words);
            assert!(!said.contains(KEY), "{said}");
            eventually("the name is free again", || home.session("default").is_null());
        });
    });

    home.case("a redirect was not followed", || {
        assert!(site.requests("/elsewhere").is_empty());
    });

    home.case("a session without BiDi was deleted", || {
        assert_eq!(site.requests("/classic/session/7")[0].method, "DELETE");
    });

    home.case("a header without a name is not quoted", || {
        let said = home.fails(&["start", "ws://127.0.0.1:1", "--connect-header", "s3cret-without-a-name"]);
        assert!(said.contains("Name: value") && !said.contains(KEY), "{said}");
    });

    home.case("the log has the faults and no key", || {
        let log = std::fs::read_to_string(home.state("service.log")).unwrap();
        assert!(log.contains("HTTP 401") && !log.contains(KEY), "{log}");
    });

    home.case("a local browser still works", || {
        assert_eq!(home.ok(&["eval", "1 + 1"]), "2");
    });
}

#[test]
fn a_session_that_is_slow_to_come_leaks_neither_keys_nor_a_browser() {
    let turn = Arc::new(Barrier::new(2));
    let site = Site::with({
        let turn = turn.clone();
        move |request| {
            (request.method == "POST").then(|| turn.wait());
            answer(json!({"sessionId": "7", "capabilities": {}}))
        }
    });
    let home = remote_home("[remote]\ncapabilities = '{\"cloud:options\": {\"osVersion\": \"11\"}}'");
    home.ok(&["service", "start"]);
    let url = site.url("/wd/hub?token=s3cret-query").replace("://", "://ann:s3cret%40@");
    let mut client = home.spawn_interruptible(&["start", &url, "--connect-header", "X-Key: s3cret-header"]);
    eventually("the request is queued", || !site.requests("/wd/hub/session").is_empty());

    home.case("keys and capabilities are sent", || {
        let request = &site.requests("/wd/hub/session")[0];
        let sent = [request.header("authorization"), request.header("x-key"), &request.query];
        assert_eq!(sent, ["Basic YW5uOnMzY3JldEA=", "s3cret-header", "token=s3cret-query"]);
        assert_contains(&request.body, r#""cloud:options":{"osVersion":"11"}"#);
    });

    home.case("no command line shows a key", || {
        let listed = home.processes();
        assert!(
            listed.len() == 2 && listed.iter().all(|process| !process.command.contains(KEY)),
            "{listed:?}"
        );
    });

    home.case("a session that comes after its client has gone is deleted", || {
        processes::signal(client.pid(), processes::SIGINT);
        eventually("the session is given up", || home.session("default").is_null());
        turn.wait();
        eventually("it is deleted", || {
            site.requests("/wd/hub/session/7").iter().any(|it| it.method == "DELETE")
        });
    });
}

#[test]
fn a_mistake_in_the_settings_does_not_quote_a_key() {
    each(["[remote]\nurl = 'grid?s3cret'", "[remote]\nheaders = ['X-Key: s3cret"], |settings| {
        let said = remote_home(settings).fails(&["start"]);
        assert!(said.contains("config.toml") && !said.contains(KEY), "{said}");
    });
}
