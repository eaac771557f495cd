//! Real remote ends: chromedriver, and a Selenium Grid.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::processes::{self, SIGCONT, SIGKILL, SIGSTOP};
use crate::support::webdriver::{Grid, Server, number_after, remote_home};
use crate::support::{Home, Site, assert_contains, each, eventually};

const STATE: &str = "[document.cookie, localStorage.cart, location.pathname].join()";

fn log_in(home: &Home, site: &Site) {
    home.ok(&["go", &site.url("/"), "--timeout", "90s"]);
    home.ok(&["eval", "document.cookie = 'user=ann'; localStorage.cart = 'plums'"]);
    home.await_checkpoint("default", "plums");
}

#[test]
fn a_driver_gives_a_browser_over_http_or_websocket_and_gets_it_back() {
    let (driver, site) =
        (Server::chromedriver(), Site::page("<button onclick='document.title=1'>Go</button>"));
    each([driver.url("http", ""), driver.url("ws", "/session")], |url| {
        let home = remote_home("").env("http_proxy", "http://127.0.0.1:1");
        assert_contains(&home.ok(&["start", &url]), "Connected to ");
        log_in(&home, &site);
        home.ok(&["click", "button"]);
        assert_eq!(home.ok(&["title"]), "1");
        assert_eq!((driver.browsers(), home.processes().len()), (1, 1), "only the service runs here");
        assert_contains(&home.fails(&["start", "ws://127.0.0.1:1"]), "already runs on the remote browser");

        home.ok(&["service", "stop"]);
        eventually("the sleeping session holds no browser", || driver.browsers() == 0);
        assert_eq!(home.ok(&["eval", STATE]), "user=ann,plums,/");
        home.ok(&["reset"]);
        assert_eq!(home.ok(&["cookies"]), "No cookies");
        home.ok(&["stop"]);
        eventually("the browser is given back", || driver.browsers() == 0);
    });
}

#[test]
fn a_browser_that_was_only_attached_to_keeps_its_life_cookies_and_tabs() {
    let (driver, site, home) = (Server::chromedriver(), Site::page("<title>Theirs</title>"), remote_home(""));
    let session = driver.new_session();
    let owner = |path: &str, body| driver.request(&format!("{session}{path}"), body);
    let run = |script: &str| owner("/execute/sync", json!({"script": script, "args": []}));
    owner("/url", json!({"url": site.url("/")}));
    run("document.cookie = 'owner=first'");

    home.ok(&["daemon", "start", "--connect", &driver.url("ws", &session)]);
    assert_eq!(home.ok(&["title"]), "Theirs");
    assert_contains(&home.fails(&["reset"]), "only attached");
    home.ok(&["service", "stop"]);
    let checkpoint = std::fs::read_to_string(home.state("sessions/default/checkpoint.json")).unwrap();
    assert!(!checkpoint.contains("first"), "{checkpoint}");

    run("document.cookie = 'owner=second'; window.draft = 'unsaved'");
    assert_eq!(home.ok(&["eval", "[document.cookie, draft].join()"]), "owner=second,unsaved");
    home.ok(&["init-script", "window.ours = true"]);
    home.ok(&["stop"]);
    assert_eq!(run("return [document.cookie, draft].join()"), "owner=second,unsaved");
    assert_eq!(owner("/window/handles", Value::Null).as_array().unwrap().len(), 1);
    owner("/refresh", json!({}));
    assert_eq!(run("return typeof ours"), "undefined");
}

#[test]
fn a_killed_service_leaves_no_remote_session() {
    let (driver, site) = (Server::chromedriver(), Site::page("<p>Hello"));
    let home = remote_home("").env("VIBIUM_CONNECT_URL", &driver.url("http", ""));
    log_in(&home, &site);
    processes::signal(home.service_pid(), SIGKILL);
    eventually("the service is gone", || home.processes().is_empty());
    assert_eq!(home.ok(&["eval", STATE]), "user=ann,plums,/");
    eventually("the first session is deleted", || driver.browsers() == 1);
}

#[test]
fn a_stall_or_a_drop_fails_the_command() {
    let (driver, site) = (Server::chromedriver(), Site::page("<p>Hello"));
    let home = remote_home("").env("VIBIUM_CONNECT_URL", &driver.url("http", ""));
    log_in(&home, &site);

    home.case("a stalled server is a timeout", || {
        driver.signal(SIGSTOP);
        assert_contains(&home.fails(&["title", "--timeout", "500ms"]), "the browser is not answering");
        driver.signal(SIGCONT);
    });

    home.case("a dropped connection fails the command in flight", || {
        let waiting = home.spawn(&["eval", "fetch('/begun').then(() => new Promise(() => {}))"]);
        eventually("the command is in flight", || !site.requests("/begun").is_empty());
        driver.signal(SIGKILL);
        assert_contains(
            &waiting.wait().stderr,
            &format!("remote browser at {} was lost", driver.url("http", "")),
        );
    });

    home.case("the next command says that the server is gone", || {
        assert_contains(&home.fails(&["title", "--timeout", "2s"]), "Connection refused");
    });

    home.case("stop still ends the session", || {
        assert_eq!(home.ok(&["stop"]), "Browser session closed");
    });
}

#[test]
fn tls_is_checked_against_the_systems_certificates() {
    const FRONT: &str = "const [key, cert] = ['key', 'cert'].map(name => fs.readFileSync(name));
        const front = tls.createServer({key, cert}, near => {
            const far = net.connect(process.argv[1], '127.0.0.1');
            stream.pipeline(near, far, near, () => {});
        }).listen(0, '127.0.0.1', () => console.log('port ' + front.address().port));";
    let (driver, dir) = (Server::chromedriver(), tempfile::tempdir().unwrap());
    let make = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    assert!(
        Command::new("openssl").args(make.split(' ')).current_dir(&dir).output().unwrap().status.success()
    );
    let mut node = Command::new("node");
    node.args(["-e", FRONT, &driver.port.to_string()]).current_dir(&dir);
    let front = Server::start(&mut node, |log| number_after(log, "port "));
    let (wary, trusting) =
        (remote_home(""), remote_home("").env("SSL_CERT_FILE", &format!("{}/cert", dir.path().display())));
    for url in [front.url("https", ""), front.url("wss", "/session")] {
        assert_contains(&wary.fails(&["start", &url]), "certificate");
        assert_eq!(trusting.ok(&["eval", "1 + 1", "--oneshot", "--connect", &url]), "2");
    }
}

#[test]
fn a_grid_is_used_within_its_limits() {
    let (grid, site) = (Grid::start(10), Site::page("<p>Hello"));
    let url = grid.hub.url("http", "");
    let home = remote_home(&format!("[pool]\nmax_browsers = 1\n[remote]\nurl = '{url}'\nkeepalive = '1s'"));
    let browsers = || grid.nodes.each_ref().map(Server::browsers);
    log_in(&home, &site);
    let its_node = grid.busy_node();

    home.case("sessions go to different nodes", || {
        home.ok(&["start", "--session", "second", "--timeout", "90s"]);
        assert_eq!(browsers(), [1, 1]);
    });

    home.case("a third waits in the queue, while keepalives hold the other two", || {
        let third = home.spawn(&["eval", "3", "--session", "third", "--timeout", "120s"]);
        let queued =
            || grid.hub.request("/se/grid/newsessionqueue/queue", Value::Null).as_array().map(Vec::len);
        eventually("the third waits in the queue", || queued() == Some(1));
        // Longer than a node lets a session idle.
        assert_eq!(home.ok(&["sleep", "12000"]), "Slept for 12000 ms");
        assert_eq!(queued(), Some(1));
        home.ok(&["stop", "--session", "second"]);
        assert_eq!(third.wait().stdout, "3");
        home.ok(&["stop", "--session", "third"]);
    });

    home.case("a session on a dead node is restored on the other", || {
        let loads = site.requests("/").len();
        its_node.signal(SIGKILL);
        eventually("the page is loaded on the other node", || site.requests("/").len() > loads);
        let restored = home.run(&["eval", STATE]);
        assert_eq!(restored.stdout, "user=ann,plums,/", "{restored:?}");
        assert_contains(&restored.stderr, "was lost and was connected anew");
    });

    home.case("stop leaves the grid empty", || {
        home.ok(&["stop"]);
        eventually("the grid is empty", || browsers() == [0, 0]);
    });
}
