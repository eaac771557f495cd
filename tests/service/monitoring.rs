//! The health endpoint, and the example alert rules.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use crate::support::processes::{self, SIGKILL, SIGSTOP};
use crate::support::{Home, Running, WAIT_LIMIT, assert_contains, checkout, each, eventually, http, login};

fn monitored() -> Home {
    Home::new().env("VIBIUM_HEALTH_LISTEN", "127.0.0.1:0")
}

#[test]
fn metrics_tell_of_a_crash() {
    let (home, site) = (monitored(), login::site());
    login::log_in(&home, &site, "secretname");
    let browser = home.browser_pid("secretname");
    // Running children may all exit by themselves before the service looks, which leaves none to reap.
    processes::tree(browser).iter().for_each(|process| processes::signal(process.pid, SIGSTOP));
    processes::signal(browser, SIGKILL);
    home.ok(&["--session", "secretname", "title"]);
    let (status, metrics) = home.health("/metrics");
    assert_eq!(status, 200);

    home.case("each event is counted", || {
        let rows = [
            "vibium_sessions{state=\"ready\"} 1",
            "vibium_sessions{state=\"asleep\"} 0",
            "vibium_launches_total 2",
            "vibium_crashes_total{kind=\"browser\"} 1",
            "vibium_recoveries_total 1",
            "vibium_command_duration_seconds_count{command=\"title\"} 1",
            "# EOF",
        ];
        each(rows, |line| {
            assert_contains(&metrics, &format!("\n{line}\n"));
        });
    });

    home.case("reaped processes and memory are measured", || {
        each(["vibium_reaped_processes_total ", "vibium_browser_memory_bytes "], |name| {
            assert!(
                metrics.lines().any(|line| line.strip_prefix(name).is_some_and(|value| value != "0")),
                "{name}in {metrics}"
            );
        });
    });

    home.case("no answer names a session or an address", || {
        let everything = [metrics.clone(), home.health("/healthz").1, home.health("/readyz").1].concat();
        assert!(
            !everything.contains("secretname")
                && !everything.contains("/home")
                && !everything.contains("127.0.0.1")
        );
    });

    home.case("the alert rules use only metrics that exist", || {
        let rules = checkout("monitoring/alerts.yml");
        let rules = std::fs::read_to_string(rules).unwrap();
        let rows = rules
            .split(|c: char| !c.is_ascii_lowercase() && c != '_')
            .filter(|word| word.starts_with("vibium_"));
        each(rows, |name| {
            assert_contains(&metrics, &format!("\n{name}"));
        });
    });
}

#[test]
fn the_alert_rules_are_valid() {
    let rules = checkout("monitoring/alerts.yml");
    let checked = Running::start(
        Command::new(checkout(".cache/promtool/usr/bin/promtool")).args(["check", "rules"]).arg(&rules),
    )
    .wait();
    assert_eq!(checked.code, 0, "{checked:?}");
}

#[test]
fn the_health_endpoint_answers_while_slow_clients_hold_connections() {
    let home = monitored();
    home.ok(&["service", "start"]);
    let (address, uid) = (home.health_address(), nix::unistd::geteuid().as_raw());
    let mut slow: Vec<_> = (0..100).map(|_| TcpStream::connect(&address).unwrap()).collect();
    slow[99].write_all(b"GET /healthz HTTP/1.1\r\n").unwrap();

    home.case("an answer names the uid", || {
        assert_contains(&home.health("/healthz").1, &format!("\"uid\":{uid}"));
    });

    home.case("another uid or path is refused", || {
        let rows = [
            (format!("/readyz?uid={uid}"), 200),
            (format!("/healthz?uid={}", uid + 1), 503),
            ("/".into(), 404),
        ];
        each(rows, |(target, status)| {
            assert_eq!(home.health(&target).0, status, "{target}");
        });
    });

    home.case("a POST is refused", || {
        assert_eq!(http(&address, "POST /healthz HTTP/1.1\r\n\r\n").0, 405);
    });

    home.case("a huge request is refused", || {
        assert_ne!(
            http(&address, &format!("GET /healthz HTTP/1.1\r\nX: {}\r\n\r\n", "x".repeat(100_000))).0,
            200
        );
    });

    home.case("a slow client is cut off", || {
        slow[99].set_read_timeout(Some(WAIT_LIMIT)).unwrap();
        assert_eq!(slow[99].read(&mut [0]).unwrap(), 0);
    });
}

#[test]
fn a_taken_port_is_tried_again() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let home = Home::new().env("VIBIUM_HEALTH_LISTEN", &address);
    home.ok(&["service", "start"]);
    assert_contains(&home.ok(&["service", "status"]), &format!("cannot listen on {address}"));
    drop(taken);
    assert_eq!(home.health_address(), address);
}

#[test]
fn a_separate_instance_opens_no_port() {
    let plain = Home::new();
    plain.ok(&["service", "start"]);
    assert_contains(&plain.ok(&["service", "status"]), "health:   off");
    assert_eq!(processes::listening_ports(&plain.processes()), Vec::<u16>::new());
}

#[test]
fn readiness_follows_whether_a_browser_can_be_launched() {
    let home = monitored();
    let browser = home.path("browser").display().to_string();
    let (home, site) = (home.env("VIBIUM_ENGINE_PATH", &browser), login::site());
    home.ok(&["service", "start"]);

    home.case("a missing browser makes it unready, though alive", || {
        assert_contains(&home.health("/readyz").1, "cannot be launched");
        assert_eq!((home.health("/readyz").0, home.health("/healthz").0), (503, 200));
    });

    home.case("a launch makes it ready", || {
        home.script("browser", "[ -e \"$0.broken\" ] && exit 1; exec chromium \"$@\"");
        login::log_in(&home, &site, "default");
        assert_eq!(home.health("/readyz").0, 200);
    });

    home.case("a failing recovery makes it unready until one succeeds", || {
        std::fs::write(home.path("browser.broken"), "").unwrap();
        processes::signal(home.browser_pid("default"), SIGKILL);
        eventually("readiness tells of it", || home.health("/readyz").1.contains("failing to recover"));
        std::fs::remove_file(home.path("browser.broken")).unwrap();
        assert_eq!(login::whoami(&home, "default"), "default");
        assert_eq!(home.health("/readyz").0, 200);
    });
}
