//! Sleep, the limit on browsers, the spare, and persistent sessions.

use crate::support::processes::{Process, SIGHUP, SIGKILL, signal};
use crate::support::{Home, assert_contains, await_some, each, eventually, login};

fn browsers(home: &Home) -> Vec<i32> {
    home.processes().into_iter().filter(Process::is_browser).map(|browser| browser.pid).collect()
}

#[test]
fn an_idle_session_sleeps_and_is_at_last_forgotten() {
    let (home, site) = (Home::with_settings("[pool]\nspare = false"), login::site());
    login::log_in(&home, &site, "default");

    home.case("it sleeps with no browser", || {
        home.ok(&["daemon", "start", "--idle-timeout", "300ms"]);
        eventually("it sleeps", || home.session("default")["state"] == "asleep");
        assert_eq!(home.processes().len(), 1);
    });

    home.case("it cannot be woken on another kind of browser", || {
        each([["--connect", "ws://127.0.0.1:9/"], ["--engine", "firefox"]], |elsewhere| {
            assert_eq!(home.json(&[elsewhere[0], elsewhere[1], "url"])["code"], "options_conflict");
        });
    });

    home.case("it wakes logged in", || {
        assert_eq!(login::whoami(&home, "default"), "default");
    });

    home.case("it is forgotten with all its files", || {
        std::fs::write(home.path("config.toml"), "[pool]\nforget_after = '1s'").unwrap();
        signal(home.service_pid(), SIGHUP);
        eventually("it is forgotten, and its service leaves", || home.processes().is_empty());
        assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
    });
}

#[test]
fn the_limit_on_browsers_holds() {
    let (home, site) = (Home::with_settings("[pool]\nmax_browsers = 1"), login::site());
    login::log_in(&home, &site, "first");

    home.case("a newcomer that cannot wait is refused", || {
        let refused = home.json(&["--session", "second", "url", "--timeout", "300"]);
        assert_eq!(refused["code"], "pool_full");
        assert_contains(refused["error"].as_str().unwrap(), "pool.max_browsers");
        eventually("the refused session is gone", || home.session("second").is_null());
    });

    home.case("an idle session yields to one that waits, and keeps its login", || {
        let waiting = home.spawn(&["--session", "second", "url", "--timeout", "2m"]);
        eventually("it waits", || home.session("second")["state"] == "starting");
        std::fs::write(home.path("config.toml"), "[pool]\nmax_browsers = 1\nyield_after = '200ms'").unwrap();
        signal(home.service_pid(), SIGHUP);
        assert_eq!(waiting.wait().stdout, "about:blank");
        assert_eq!(home.session("first")["state"], "asleep");
        assert_eq!(login::whoami(&home, "first"), "first");
        assert_eq!(browsers(&home).len(), 1);
    });
}

#[test]
fn a_spare_browser_stands_by() {
    let home = Home::with_settings("");
    home.ok(&["service", "start"]);
    let spare = await_some("a spare runs", || browsers(&home).pop());

    home.case("it is no session", || {
        assert_eq!(home.json(&["sessions"])["data"], serde_json::json!([]));
    });

    home.case("it serves the next session", || {
        home.ok(&["start"]);
        assert_eq!(home.browser_pid("default"), spare);
    });

    home.case("a dead one is passed over", || {
        let next = await_some("another spare runs", || browsers(&home).into_iter().find(|&pid| pid != spare));
        signal(next, SIGKILL);
        std::fs::write(home.path("config.toml"), "[pool]\nspare_timeout = '1s'").unwrap();
        signal(home.service_pid(), SIGHUP);
        assert_eq!(home.ok(&["--oneshot", "eval", "'despite the dead spare'"]), "despite the dead spare");
    });

    home.case("an unused one goes", || {
        eventually("a third spare runs", || browsers(&home).len() == 2);
        eventually("it has gone", || browsers(&home) == [spare] && home.stored_files().len() == 3);
    });
}

#[test]
fn only_a_persistent_session_outlives_a_stop_and_a_reboot() {
    let (home, site) = (Home::new(), login::site());
    login::log_in(&home, &site, "plain");
    home.ok(&["--session", "work", "start", "--persist"]);
    home.ok(&[
        "--session",
        "work",
        "batch",
        &format!("go {}", site.url("/login")),
        "fill input work@example.test",
        "click button",
    ]);
    home.ok(&["--session", "work", "stop"]);

    home.case("it is refused while another machine runs it", || {
        // Another host that shares this home holds the lock while it runs the session.
        let elsewhere = std::fs::File::open(home.path("state/persistent/work/lock")).unwrap();
        elsewhere.lock().unwrap();
        assert_contains(&home.fails(&["--session", "work", "url"]), "in use on another machine");
        assert_contains(&home.fails(&["sessions", "remove", "work"]), "in use on another machine");
        elsewhere.unlock().unwrap();
    });

    home.case("it is listed after a stop, though it does not run", || {
        assert_eq!(home.run(&["--session", "work", "daemon", "status"]).code, 1);
        assert_eq!(home.session("work")["persistent"], true);
    });

    home.case("it keeps its login after a reboot, and a plain session is gone", || {
        home.ok(&["service", "stop"]);
        let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap();
        for file in
            [home.state("sessions/plain/checkpoint.json"), home.path("state/persistent/work/checkpoint.json")]
        {
            std::fs::write(
                &file,
                std::fs::read_to_string(&file).unwrap().replace(boot.trim(), "an-earlier-boot"),
            )
            .unwrap();
        }
        assert_eq!(home.ok(&["--session", "work", "url"]), "about:blank");
        assert_eq!(home.ok(&["--session", "work", "text", &site.url("/"), "h1"]), "Welcome, work");
        assert!(home.session("plain").is_null());
    });

    home.case("sessions remove deletes it", || {
        assert_eq!(home.ok(&["sessions", "remove", "work"]), "Session work removed");
        assert!(!home.path("state/persistent/work").exists());
        assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
    });

    home.case("sessions remove refuses an unknown or invalid name", || {
        assert_contains(&home.fails(&["sessions", "remove", "work"]), "no session \"work\"");
        assert_contains(&home.fails(&["sessions", "remove", ".."]), "invalid session name");
    });
}
