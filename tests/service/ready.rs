//! `ready` and `setup`.

use crate::support::{Home, assert_contains};

const SKILL: &str = ".claude/skills/vibe-check/SKILL.md";

/// An instance whose browser leaves the file `launched` if it is ever run.
fn with_stand_in() -> Home {
    let home = Home::new();
    let browser = home.script("browser", "touch \"$HOME/launched\"");
    home.env("VIBIUM_ENGINE_PATH", &browser)
}

#[test]
fn ready_finds_the_browser_and_launches_nothing() {
    let home = with_stand_in();
    for words in [&["ready"][..], &["ready", "browser"], &["ready", "browser", "chrome"]] {
        let report = home.ok(words);
        assert_contains(
            &report,
            &format!("[PASSED] browser.installation: {}", home.path("browser").display()),
        );
        assert!(report.lines().last().unwrap().starts_with("READY: "), "{report}");
    }
    assert!(!home.path("launched").exists() && home.processes().is_empty());
}

#[test]
fn ready_says_what_is_missing() {
    let home = Home::new().env("VIBIUM_ENGINE_PATH", "").env("PATH", "/nowhere");
    let report = home.run(&["ready", "browser", "firefox"]);
    assert_eq!(report.code, 1);
    for part in ["[FAILED] browser.installation: ", "irefox", "\nNOT READY: "] {
        assert_contains(&report.stdout, part);
    }
    assert_contains(&Home::with_settings("no toml").run(&["ready"]).stdout, "[FAILED] settings: ");
}

#[test]
fn setup_installs_what_it_is_asked_for() {
    let home = with_stand_in();
    let cases = [
        (&["setup", "browser"][..], true, false),
        (&["setup", "skills"], false, true),
        (&["add-skill", "browser"], false, true),
        (&["setup"], true, true),
    ];
    for (words, has_browser, has_skill) in cases {
        let tells_of_browser = home.ok(words).contains("Already installed");
        let had_skill = std::fs::remove_file(home.path(SKILL)).is_ok();
        assert_eq!((tells_of_browser, had_skill), (has_browser, has_skill), "{words:?}");
    }
}
