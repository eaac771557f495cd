//! `vibium doctor`.

use crate::support::processes::Process;
use crate::support::{Home, assert_contains, login};

#[test]
fn every_check_is_made() {
    let home = Home::new();
    let checks: Vec<_> =
        home.json(&["doctor"])["data"].as_array().unwrap().iter().map(|it| it["check"].clone()).collect();
    assert_eq!(checks, ["settings", "browser", "driver", "sandbox", "socket", "units", "leftovers"]);
}

#[test]
fn a_missing_sandbox_comes_with_its_remedy() {
    let home = Home::new();
    let browser = home.script("browser", "echo 'No usable sandbox!'; exit 1");
    let home = home.env("VIBIUM_ENGINE_PATH", &browser);
    let report = home.run(&["doctor"]);
    assert_eq!(report.code, 1);
    assert_contains(&report.stdout, "fail  sandbox");
    assert_contains(&report.stdout, "VIBIUM_CHROME_ARGS=--no-sandbox");
}

#[test]
fn a_missing_browser_comes_with_its_remedy() {
    let home = Home::new();
    assert_contains(
        &home.env("VIBIUM_ENGINE_PATH", "").env("PATH", "/nowhere").run(&["doctor"]).stdout,
        "apt install chromium",
    );
}

#[test]
fn fix_removes_what_a_hard_stop_left_and_keeps_the_session() {
    let (home, site) = (Home::new(), login::site());
    login::log_in(&home, &site, "default");
    let scratch = home.scratch_dirs();
    let frozen = home.kill_service_and_keepers();
    let report = home.run(&["doctor"]);
    assert_eq!(report.code, 1);
    assert_contains(&report.stdout, "`vibium doctor --fix` removes them");
    assert!(frozen.iter().any(Process::is_running));

    assert_contains(&home.ok(&["doctor", "--fix"]), "leftovers  removed");
    assert!(!frozen.iter().any(Process::is_running) && !scratch[0].exists());
    assert_eq!(login::whoami(&home, "default"), "default");
}
