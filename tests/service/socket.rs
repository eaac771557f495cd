//! The socket: its modes, and requests that are wrong.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};

use crate::support::{Home, assert_contains, each, eventually};

fn exchange(home: &Home, request: &[u8]) -> Value {
    let mut stream = UnixStream::connect(home.path("run/vibium.sock")).unwrap();
    // The service may answer and hang up before all of it is sent.
    let _ = stream.write_all(request);
    let mut reply = String::new();
    BufReader::new(stream).read_line(&mut reply).unwrap();
    serde_json::from_str(&reply).unwrap()
}

#[test]
fn the_socket_and_the_state_are_private() {
    let home = Home::new();
    std::fs::create_dir(home.path("run")).unwrap();
    home.ok(&["service", "start"]);
    let mode = |path| home.path(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("run/vibium.sock"), mode("run"), mode("state")), (0o600, 0o700, 0o700));
}

#[test]
fn bad_requests_harm_nobody() {
    let home = Home::new();
    home.ok(&["service", "start"]);
    let pid = home.service_pid();
    let mut silent = UnixStream::connect(home.path("run/vibium.sock")).unwrap();
    silent.write_all(b"{\"half\":").unwrap();
    let rows = [b"not json\n".to_vec(), b"\xff\x00\n".to_vec(), b"[]\n".to_vec(), vec![b'x'; (64 << 20) + 2]];
    each(rows, |request| {
        assert_eq!(exchange(&home, &request)["error"]["code"], "bad_request");
    });
    let too_much = home.run_with_input(&["eval", "--stdin"], vec![b'1'; (64 << 20) + 1]);
    assert_contains(&too_much.stderr, "64 MiB");
    assert_eq!(home.service_pid(), pid);
}

#[test]
fn unfinished_requests_have_a_limit_together_which_spares_small_ones() {
    let home = Home::new();
    home.ok(&["service", "start"]);
    let unfinished = vec![b' '; 60 << 20];
    let hold = |()| {
        let mut stream = UnixStream::connect(home.path("run/vibium.sock")).unwrap();
        stream.write_all(&unfinished).map(|()| stream).unwrap()
    };
    let held = [(), ()].map(hold);
    let request =
        [&unfinished[..], br#"{"protocol": 1, "session": "default", "command": "sessions"}"#, b"\n"].concat();
    assert_contains(&exchange(&home, &request)["error"].to_string(), "128 MiB");
    home.ok(&["sessions"]);
    drop(held);
    eventually("there is room again", || exchange(&home, &request)["error"].is_null());
}

#[test]
fn what_a_newer_client_asks_is_never_ignored() {
    let home = Home::new();
    home.ok(&["service", "start"]);
    let rows = [
        json!({"protocol": 99, "session": "default", "command": "sessions"}),
        json!({"protocol": 1, "session": "default", "command": "teleport"}),
        json!({"protocol": 1, "session": "default", "command": "sessions", "args": {"sort": "name"}}),
    ];
    each(rows, |request| {
        let error = &exchange(&home, format!("{request}\n").as_bytes())["error"];
        assert_eq!(error["code"], "version_mismatch");
        assert_contains(error["message"].as_str().unwrap(), "vibium service upgrade");
    });
}

#[test]
fn a_removed_socket_is_bound_again() {
    let home = Home::new();
    home.ok(&["eval", "window.mark = 'same browser'"]);
    std::fs::remove_dir_all(home.path("run")).unwrap();
    assert_eq!(home.ok(&["eval", "mark"]), "same browser");
}

#[test]
fn the_service_exits_when_its_lock_is_removed() {
    let home = Home::new();
    home.ok(&["start"]);
    std::fs::remove_file(home.state("service.lock")).unwrap();
    eventually("the service and its browser are gone", || home.processes().is_empty());
}

#[test]
fn the_greeting_of_a_client_on_macos_is_refused_and_its_connection_goes_on() {
    let home = Home::new();
    home.ok(&["service", "start"]);
    let stream = UnixStream::connect(home.path("run/vibium.sock")).unwrap();
    let mut replies = BufReader::new(&stream).lines();
    let errors = ["hello", "sessions"].map(|command| {
        writeln!(&stream, "{}", json!({"protocol": 1, "session": "default", "command": command})).unwrap();
        serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap()["error"]["code"].clone()
    });
    assert_eq!(errors, [json!("version_mismatch"), Value::Null]);
}
