//! The settings file and the log.

use crate::support::processes::{SIGHUP, signal};
use crate::support::{Home, assert_contains, each, eventually, login};

#[test]
fn a_wrong_setting_is_named_with_its_file() {
    let rows = [
        ("[pool]\nmax_browser = 3", "unknown setting \"pool.max_browser\" in "),
        ("idle_timeout = 'soon'", "invalid value \"soon\" for idle_timeout in "),
        ("[pool]\nmax_browsers = 0", "for pool.max_browsers in "),
        ("driver = ", "cannot read "),
    ];
    each(rows, |(settings, said)| {
        let home = Home::with_settings(settings);
        assert_contains(&home.fails(&["title"]), &format!("{said}{}", home.path("config.toml").display()));
        assert_eq!(home.json(&["title"])["code"], "invalid_settings");
    });
}

#[test]
fn a_wrong_variable_is_named() {
    let home = Home::new().env("VIBIUM_POOL_MAX_BROWSERS", "many");
    assert_contains(&home.fails(&["service", "start"]), "in VIBIUM_POOL_MAX_BROWSERS");
}

#[test]
fn settings_come_from_the_file_and_from_variables() {
    let home = Home::with_settings("\u{feff}[pool]\r\nmax_browsers = 3\r\nspare = true\r\n")
        .env("VIBIUM_POOL_SPARE", "false")
        .env("VIBIUM_NO_SUCH_SETTING", "1");
    home.ok(&["service", "start"]);

    home.case("a file with a BOM and CRLF is read", || {
        assert_contains(&home.ok(&["service", "status"]), "browsers: 0 of 3");
    });

    home.case("config shows each value with its source", || {
        let shown = home.ok(&["config"]).split_whitespace().collect::<Vec<_>>().join(" ");
        let from_file = format!("pool.max_browsers 3 {}", home.path("config.toml").display());
        each([&from_file, "pool.spare false VIBIUM_POOL_SPARE", "idle_timeout 30m default"], |line| {
            assert_contains(&shown, line);
        });
    });

    let reload = |settings| {
        std::fs::write(home.path("config.toml"), settings).unwrap();
        signal(home.service_pid(), SIGHUP);
    };

    home.case("SIGHUP reloads the file", || {
        reload("[pool]\nmax_browsers = 5\n[health]\nlisten = '127.0.0.1:0'");
        assert_eq!(home.health("/healthz").0, 200);
    });

    home.case("a bad file leaves the settings and the service as they were", || {
        reload("nonsense = 1");
        eventually("the log tells of it", || {
            home.ok(&["service", "logs"]).contains("the settings stay as they were")
        });
        assert_contains(&home.fails(&["service", "restart"]), "nonsense");
        assert_contains(&home.ok(&["service", "status"]), "browsers: 0 of 5");
    });
}

#[test]
fn the_first_releases_settings_still_open() {
    let home =
        Home::with_settings(include_str!("../samples/config-v1.toml")).env("VIBIUM_HEALTH_LISTEN", "off");
    home.ok(&["service", "start"]);
    assert_contains(&home.ok(&["service", "status"]), "of 7");
}

#[test]
fn the_log_is_safe_to_keep() {
    let (home, site) = (
        Home::with_settings("[log]\nlevel = 'debug'\nmax_bytes = 4000\n[pool]\nspare = false"),
        login::site(),
    );
    let log = || {
        ["service.log.1", "service.log"]
            .map(|name| std::fs::read_to_string(home.state(name)).unwrap_or_default())
            .concat()
    };

    home.case("it names commands, and holds none of their secrets", || {
        home.ok(&["go", &site.url("/?token=hush")]);
        home.ok(&["fill", "input", "hush"]);
        home.ok(&["cookies", "key", "hush"]);
        home.fails(&["eval", "throw 'hush'"]);
        assert_contains(&log(), "fill session=\"default\"");
        assert!(!log().contains("hush"), "{}", log());
    });

    home.case("it stays within its size", || {
        (0..60).for_each(|_| _ = home.ok(&["url"]));
        assert!((2000..=4000).contains(&log().len()), "{} bytes", log().len());
    });
}
