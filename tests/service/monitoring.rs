//! The health endpoint, and the example alert rules.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use crate::support::processes::{self, SIGKILL};
use crate::support::{Home, Running, assert_contains, checkout, eventually, http, login};

fn monitored() -> Home {
    Home::new().env("VIBIUM_HEALTH_LISTEN", "127.0.0.1:0")
}

#[test]
fn metrics_count_what_happens_and_name_nothing() {
    let (home, site) = (monitored(), login::site());
    login::log_in(&home, &site, "secretname");
    processes::signal(home.browser_pid("secretname"), SIGKILL);
    home.ok(&["--session", "secretname", "title"]);
    let (status, metrics) = home.health("/metrics");
    assert_eq!(status, 200);
    for line in [
        "vibium_sessions{state=\"ready\"} 1",
        "vibium_sessions{state=\"asleep\"} 0",
        "vibium_launches_total 2",
        "vibium_crashes_total{kind=\"browser\"} 1",
        "vibium_recoveries_total 1",
        "vibium_command_duration_seconds_count{command=\"title\"} 1",
        "# EOF",
    ] {
        assert_contains(&metrics, &format!("\n{line}\n"));
    }
    for name in ["vibium_reaped_processes_total ", "vibium_browser_memory_bytes "] {
        assert!(
            metrics.lines().any(|line| line.strip_prefix(name).is_some_and(|value| value != "0")),
            "{name}in {metrics}"
        );
    }
    let everything = [metrics.clone(), home.health("/healthz").1, home.health("/readyz").1].concat();
    assert!(
        !everything.contains("secretname")
            && !everything.contains("/home")
            && !everything.contains("127.0.0.1")
    );

    let rules = checkout("monitoring/alerts.yml");
    let checked = Running::start(
        Command::new(checkout(".cache/promtool/usr/bin/promtool")).args(["check", "rules"]).arg(&rules),
    )
    .wait();
    assert_eq!(checked.code, 0, "{checked:?}");
    let rules = std::fs::read_to_string(rules).unwrap();
    for name in
        rules.split(|c: char| !c.is_ascii_lowercase() && c != '_').filter(|word| word.starts_with("vibium_"))
    {
        assert_contains(&metrics, &format!("\n{name}"));
    }
}

#[test]
fn answers_name_the_uid_and_bad_requests_are_cut_off() {
    let home = monitored();
    home.ok(&["service", "start"]);
    let (address, uid) = (home.health_address(), nix::unistd::geteuid().as_raw());
    let mut slow: Vec<_> = (0..100).map(|_| TcpStream::connect(&address).unwrap()).collect();
    slow[99].write_all(b"GET /healthz HTTP/1.1\r\n").unwrap();

    assert_contains(&home.health("/healthz").1, &format!("\"uid\":{uid}"));
    for (target, status) in
        [(format!("/readyz?uid={uid}"), 200), (format!("/healthz?uid={}", uid + 1), 503), ("/".into(), 404)]
    {
        assert_eq!(home.health(&target).0, status, "{target}");
    }
    assert_eq!(http(&address, "POST /healthz HTTP/1.1\r\n\r\n").0, 405);
    assert_ne!(
        http(&address, &format!("GET /healthz HTTP/1.1\r\nX: {}\r\n\r\n", "x".repeat(100_000))).0,
        200
    );
    slow[99].set_read_timeout(Some(crate::support::WAIT_LIMIT)).unwrap();
    assert_eq!(slow[99].read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_taken_port_is_retried_and_a_separate_instance_has_none() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let home = Home::new().env("VIBIUM_HEALTH_LISTEN", &address);
    home.ok(&["service", "start"]);
    assert_contains(&home.ok(&["service", "status"]), &format!("cannot listen on {address}"));
    drop(taken);
    assert_eq!(home.health_address(), address);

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
    assert_contains(&home.health("/readyz").1, "cannot be launched");
    assert_eq!((home.health("/readyz").0, home.health("/healthz").0), (503, 200));

    home.script("browser", "[ -e \"$0.broken\" ] && exit 1; exec chromium \"$@\"");
    login::log_in(&home, &site, "default");
    assert_eq!(home.health("/readyz").0, 200);
    std::fs::write(home.path("browser.broken"), "").unwrap();
    processes::signal(home.browser_pid("default"), SIGKILL);
    eventually("readiness tells of it", || home.health("/readyz").1.contains("failing to recover"));
    std::fs::remove_file(home.path("browser.broken")).unwrap();
    assert_eq!(login::whoami(&home, "default"), "default");
    assert_eq!(home.health("/readyz").0, 200);
}
