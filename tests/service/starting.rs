//! How the service starts, and how its clients find it.

use std::os::unix::net::UnixListener;

use crate::support::processes::{self, SIGKILL};
use crate::support::{Home, Running, assert_contains, each, eventually};

fn services(home: &Home) -> usize {
    home.processes().iter().filter(|process| process.command.contains("vibiumd")).count()
}

#[test]
fn twenty_first_commands_share_one_service_despite_a_stale_socket() {
    let home = Home::new();
    std::fs::create_dir(home.path("run")).unwrap();
    drop(UnixListener::bind(home.path("run/vibium.sock")).unwrap());
    let running: Vec<_> =
        (0..20).map(|_| home.spawn(&["eval", "window.count = (window.count ?? 0) + 1"])).collect();
    let mut counts: Vec<u32> = running
        .into_iter()
        .map(|it| it.wait())
        .map(|it| it.stdout.parse().unwrap_or_else(|_| panic!("{it:?}")))
        .collect();
    counts.sort_unstable();
    assert_eq!(counts, (1..=20).collect::<Vec<_>>());
    eventually("the services that lost have left", || services(&home) == 1);
}

#[test]
fn cron_and_a_login_reach_the_same_service() {
    let home =
        Home::new().env("VIBIUM_HOME", "").env("VIBIUM_HEALTH_LISTEN", "off").env("VIBIUM_POOL_SPARE", "0");
    std::fs::create_dir(home.path("runtime")).unwrap();
    let long_name = "n".repeat(64);
    let at_login = |args: &[&str]| {
        let login = [
            ("XDG_RUNTIME_DIR", home.path("runtime")),
            ("TMPDIR", home.path("elsewhere")),
            ("XDG_STATE_HOME", home.path("state")),
        ];
        Running::start(home.command(args).envs(login)).wait()
    };

    home.case("a login reaches the service that cron started", || {
        home.ok(&["--session", &long_name, "eval", "window.from = 'cron'"]);
        assert_eq!(at_login(&["--session", &long_name, "eval", "window.from"]).stdout, "cron");
        assert_eq!(at_login(&["--session", &long_name, "stop"]).code, 0);
    });

    home.case("cron reaches the service that a login started", || {
        at_login(&["service", "start"]);
        assert_contains(&home.ok(&["service", "status"]), "runtime/vibium/vibium.sock");
    });

    home.case("a login with another HOME reaches it too", || {
        let mut other_home = home.command(&["service", "stop"]);
        other_home.env("HOME", home.path("other")).env("XDG_RUNTIME_DIR", home.path("runtime"));
        assert_eq!(Running::start(&mut other_home).wait().stdout, "Service stopped.");
    });
}

#[test]
fn a_session_name_that_is_too_long_or_a_path_is_refused() {
    let home = Home::new();
    assert_contains(&home.fails(&["--session", &"n".repeat(65), "url"]), "64 at most");
    assert_contains(&home.fails(&["--session", "../up", "url"]), "invalid session name");
}

#[test]
fn a_home_too_long_for_a_socket_still_works() {
    let home = Home::new();
    let deep = home.path(&"d".repeat(120));
    let home = home.env("VIBIUM_HOME", deep.to_str().unwrap()).env("VIBIUM_POOL_SPARE", "0");
    assert_eq!(home.ok(&["--oneshot", "eval", "1"]), "1");
}

#[test]
fn asking_about_the_service_starts_nothing() {
    let home = Home::new();
    let status = home.run(&["daemon", "status"]);
    assert_eq!((status.code, status.stdout.as_str()), (1, "Daemon is not running."));
    assert_eq!(home.run(&["daemon", "status", "--json"]).stdout, "{\"running\":false}");
    assert_eq!(home.run(&["service", "status"]).code, 1);
    assert_eq!(home.json(&["sessions"])["data"], serde_json::json!([]));
    assert_eq!(home.ok(&["stop"]), "No browser session to close");
    assert!(!home.path("state").exists());
}

#[test]
fn the_daemon_commands_speak_of_the_session_and_not_of_the_service() {
    let home = Home::new();
    home.ok(&["service", "start"]);

    home.case("status fails while the service has no session", || {
        let status = home.run(&["daemon", "status"]);
        assert_eq!(status.code, 1);
        assert_contains(&status.stderr, "the service is up");
        assert_eq!(home.processes().len(), 1);
    });

    home.case("start names the service's pid, once", || {
        assert_eq!(home.ok(&["daemon", "start"]), format!("Daemon started (pid {})", home.service_pid()));
        assert_eq!(home.ok(&["daemon", "start"]), "Daemon is already running.");
        assert_eq!(home.ok(&["start"]), "Browser already running");
    });

    home.case("status describes the running session", || {
        let status = home.json(&["daemon", "status"]);
        assert_eq!(
            (&status["running"], &status["session"], &status["pid"]),
            (&true.into(), &"".into(), &home.service_pid().into())
        );
    });

    home.case("stop leaves a service that was started on purpose", || {
        home.ok(&["daemon", "stop"]);
        assert_eq!(home.processes().len(), 1, "a service that was started on purpose stays");
        assert_eq!(home.ok(&["service", "stop"]), "Service stopped.");
    });
}

#[test]
fn a_foreground_daemon_takes_its_session_along() {
    let home = Home::new();
    let mut daemon = home.spawn(&["daemon", "start", "--foreground"]);
    eventually("the session runs", || home.session("default")["state"] == "ready");
    home.ok(&["service", "stop"]);
    assert_contains(&home.json(&["url"]).to_string(), "woken from its checkpoint");
    assert!(daemon.child().try_wait().unwrap().is_none());
    processes::signal(daemon.pid(), SIGKILL);
    eventually("the session and its service are gone", || home.processes().is_empty());
}

#[test]
fn bad_settings_end_the_service_in_a_way_that_its_manager_does_not_restart() {
    let home = Home::with_settings("colour = 1");
    each([("local.vibium", 0), ("application.com.apple.Terminal", 78)], |(job, status)| {
        let mut service = home.program(env!("CARGO_BIN_EXE_vibiumd"));
        let ended = Running::start(service.env("XPC_SERVICE_NAME", job)).wait();
        assert_eq!(ended.code, status);
        assert_contains(&ended.stderr, "colour");
    });
}
