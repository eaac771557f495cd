//! Who may use a view, and how it is opened.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use crate::support::{Home, Running, Watch, as_root, assert_contains, await_some, each, eventually, http};

#[test]
fn only_the_printed_address_is_answered_and_only_to_its_own_page() {
    let home = Home::new();
    let watch = Watch::start(&home);
    let (address, root) = (watch.url.authority(), watch.url.path());
    let socket = format!("{root}socket");
    let own = format!("Host: {address}");
    let from = |origin: &str| format!("{own}\r\nOrigin: {origin}");
    each(
        [
            ("the page", root, own.clone(), 200),
            (
                "through a tunnel's port",
                root,
                "Host: localhost:8080\r\nOrigin: http://localhost:8080".into(),
                200,
            ),
            ("no token", "/", own.clone(), 403),
            ("an asset without the token", "/main.js", own.clone(), 403),
            ("another token", &format!("/{}/", "0".repeat(32)), own.clone(), 403),
            ("a site's name that resolves to loopback", root, "Host: shop.example.test".into(), 403),
            ("a name that only begins as loopback's", root, "Host: localhost:1.example.test".into(), 403),
            ("another site's page", &socket, from("http://shop.example.test"), 403),
            ("another port's page", &socket, from("http://127.0.0.1:1"), 403),
            ("a sandboxed page", &socket, from("null"), 403),
            ("a path out of the assets", &format!("{root}../mod.rs"), own.clone(), 404),
        ],
        |(_, path, headers, status)| {
            assert_eq!(http(address, &format!("GET {path} HTTP/1.1\r\n{headers}\r\n\r\n")).0, status);
        },
    );
    let (mut stream, mut page) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "GET {root} HTTP/1.1\r\n{own}\r\n\r\n").unwrap();
    stream.read_to_string(&mut page).unwrap();
    assert_contains(&page, "content-security-policy: default-src 'none'; script-src 'self';");
    assert_ne!(Watch::start(&home).url.path(), root);
}

#[test]
fn another_user_is_refused_even_with_the_address() {
    let home = Home::new();
    let watch = Watch::start(&home);
    let get = r#"exec 3<>/dev/tcp/127.0.0.1/$0; printf 'GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n' "$1" >&3; cat <&3"#;
    let mut nobody = as_root("setpriv");
    nobody.args(["--reuid=65534", "--regid=65534", "--clear-groups", "bash", "-c", get]);
    nobody.args([&watch.url.port().unwrap().to_string(), watch.url.path()]);
    let answer = Running::start(&mut nobody).wait().stdout;
    assert_contains(&answer, "HTTP/1.1 403");
    assert_contains(&answer, "only the user who started this view");
}

#[test]
fn it_opens_on_the_named_session_starts_no_service_and_leaves_no_port() {
    let home = Home::new();
    home.script("xdg-open", "echo \"$1\" >opened.part; mv opened.part opened");
    let path = format!("{}:{}", home.dir().display(), std::env::var("PATH").unwrap());
    let mut watch =
        Running::start(home.command(&["watch", "shop"]).env("PATH", path).env("DISPLAY", ":none"));
    let mut printed = String::new();
    BufReader::new(watch.child().stdout.as_mut().unwrap()).read_line(&mut printed).unwrap();
    assert!(printed.ends_with("/#shop\n"), "{printed}");
    assert_eq!(await_some("it is opened", || std::fs::read_to_string(home.path("opened")).ok()), printed);
    assert_eq!(home.run(&["service", "status"]).code, 1);

    let url: url::Url = printed.parse().unwrap();
    assert_contains(
        &home.fails(&["watch", "--port", &url.port().unwrap().to_string()]),
        "cannot listen on port",
    );
    drop(watch);
    eventually("the port is closed", || TcpStream::connect(url.authority()).is_err());
}
