//! How browsers are launched, and what is said when they are not.

use crate::support::{
    Home, Running, as_root, assert_checks_pass, assert_contains, await_some, each, login, processes, stage,
};

#[test]
fn a_running_session_keeps_its_launch_options() {
    let home = Home::new();
    home.ok(&["eval", "window.mark = 1"]);
    let pid = home.browser_pid("default");

    home.case("another mode is refused with the way out", || {
        assert_contains(
            &home.fails(&["--headless=false", "url"]),
            "already runs headless; end it with `vibium --session default stop`",
        );
    });

    home.case("other flags are refused", || {
        let other_flags =
            Running::start(home.command(&["--json", "url"]).env("VIBIUM_CHROME_ARGS", "--lang=fr")).wait();
        assert_eq!(other_flags.json()["code"], "options_conflict");
    });

    home.case("--persist is refused", || {
        assert_eq!(home.json(&["start", "--persist"])["code"], "options_conflict");
    });

    home.case("a client that asks for nothing else gets the same browser", || {
        let unasked = Running::start(
            home.command(&["--headless", "eval", "mark"])
                .env_remove("VIBIUM_CHROME_ARGS")
                .env("DISPLAY", ":99"),
        )
        .wait();
        assert_eq!((unasked.stdout.as_str(), home.browser_pid("default")), ("1", pid));
    });
}

#[test]
fn a_browser_that_does_not_start_gets_its_last_words_and_a_remedy() {
    let home = Home::with_settings("launch_timeout = '2s'\n[pool]\nspare = false");
    home.ok(&["service", "start"]);
    let rows = [
        (
            "echo 'chrome: error while loading shared libraries: libnss3.so' >&2; exit 127",
            ["libnss3.so", "install the missing library"],
        ),
        (
            "echo 'FATAL: No usable sandbox!' >&2; kill -ABRT $$",
            ["SIGABRT", "VIBIUM_CHROME_ARGS=--no-sandbox"],
        ),
        (
            "echo 'thinking'; setsid sleep 600 & exec sleep 600",
            ["not ready after 2s\n  | thinking", "VIBIUM_ENGINE_PATH"],
        ),
    ];
    each(rows, |(body, said)| {
        let browser = home.script("browser", body);
        let failed = Running::start(home.command(&["--json", "title"]).env("VIBIUM_ENGINE_PATH", browser))
            .wait()
            .json();
        assert_eq!(failed["code"], "launch_failed");
        said.iter().for_each(|words| assert_contains(failed["error"].as_str().unwrap(), words));
        assert_eq!(home.processes().len(), 1, "{:?}", home.processes());
        assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
    });
}

#[test]
fn where_apparmor_denies_a_download_its_sandbox_a_packaged_chrome_is_preferred() {
    let stage = stage(&["tests/service/apparmor.sh"]);
    assert_checks_pass(as_root("unshare").arg("--mount").arg(stage.path().join("apparmor.sh")));
}

#[test]
fn a_missing_browser_or_driver_says_what_to_install() {
    let home = Home::new().env("PATH", "/nowhere");
    assert_contains(&home.fails(&["title"]), "apt install chromium");
    let browser = home.script("browser", "exit 1");
    let home = home.env("VIBIUM_ENGINE_PATH", &browser).env("VIBIUM_DRIVER", "chromedriver");
    assert_contains(&home.fails(&["title"]), "apt install chromium-driver");
    assert_contains(&home.env("VIBIUM_ENGINE_PATH", "./absent").fails(&["title"]), "/absent is missing");
}

#[test]
fn an_old_browser_is_used_with_a_warning() {
    let home = Home::new();
    // Filters on its two pipes make Chrome give another version, and refuse one command.
    let filters = r#"3< <(sed -uz s/setDownloadBehavior/unknown/ <&3 4>&-) 4> >(sed -uz "s,Chrome/[0-9]*,Chrome/120," >&4)"#;
    let old = home.script("old", &format!(r#"exec bash -c 'exec chromium "$@" {filters}' - "$@""#));
    let home = home.env("VIBIUM_ENGINE_PATH", &old);

    home.case("the first command tells of the version and of the downloads", || {
        let first = home.run(&["eval", "1"]);
        assert_eq!(first.stdout, "1", "{first:?}");
        assert_contains(&first.stderr, "Chrome 120 is older than 145");
        assert_contains(&first.stderr, "downloads will go where the browser chooses");
    });

    home.case("doctor warns", || {
        assert_contains(&home.ok(&["doctor"]), &format!("warn  browser    {old} starts, but Chrome 120"));
    });
}

#[test]
fn the_bridge_opens_no_port_and_needs_no_driver() {
    let home = Home::new();
    each(["chromium", "chromium-headless-shell"], |browser| {
        std::fs::create_dir_all(home.path("bin")).unwrap();
        home.script("bin/chrome", &format!("PATH=/usr/bin:/bin exec {browser} \"$@\""));
        let reply = Running::start(home.command(&["--json", "eval", "1"]).env("PATH", home.path("bin")))
            .wait()
            .json();
        assert_eq!((&reply["data"], &reply["notices"]), (&1.into(), &serde_json::json!([])), "{reply}");
        assert_eq!(processes::listening_ports(&home.processes()), Vec::<u16>::new());
        home.ok(&["stop"]);
    });
}

#[test]
fn chromedriver_opens_one_port_and_gives_notice() {
    let home = Home::new();
    // The service reaches the driver directly, whatever proxy is set.
    let home = home
        .env("VIBIUM_DRIVER", "chromedriver")
        .env("http_proxy", "http://127.0.0.1:9")
        .env("ALL_PROXY", "http://127.0.0.1:9");
    assert_eq!(home.json(&["eval", "1"])["notices"][0]["kind"], "open_port");
    let mut ports = processes::listening_ports(&home.processes());
    ports.dedup();
    assert_eq!(ports.len(), 1, "the driver's port, and none of Chrome's");
}

#[test]
fn the_users_own_chrome_and_chromedriver_are_never_touched() {
    let (home, site) = (Home::new(), login::site());
    // A separate instance stands in for them: the same programs, run by the same user.
    let theirs = Home::new().env("VIBIUM_DRIVER", "chromedriver");
    theirs.ok(&["eval", "window.mark = 'theirs'"]);
    login::log_in(&home, &site, "default");
    home.kill_service_and_keepers();
    home.ok(&["doctor", "--fix"]);
    await_some("the session is back", || (home.run(&["title"]).code == 0).then_some(()));
    home.ok(&["stop"]);
    assert_eq!(theirs.ok(&["eval", "mark"]), "theirs");
}
