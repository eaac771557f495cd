//! The units, under a real user manager, as an unprivileged user with Chromium's sandbox on.

use crate::support::{as_root, assert_checks_pass, checkout, login, stage};

#[test]
fn the_service_lives_under_systemd() {
    let (stage, site) = (stage(&["tests/systemd/checks.sh", "tests/systemd/supervision.sh"]), login::site());
    let mut command = as_root(checkout("tests/systemd/with-user-systemd.sh"));
    assert_checks_pass(command.arg(stage.path().join("supervision.sh")).arg(site.url("")));
}

#[test]
fn the_log_can_be_read_where_the_journal_cannot() {
    let stage = stage(&["tests/systemd/checks.sh", "tests/systemd/volatile-journal.sh"]);
    let mut command = as_root("env");
    command.arg("JOURNAL_STORAGE=volatile").arg(checkout("tests/systemd/with-user-systemd.sh"));
    assert_checks_pass(command.arg(stage.path().join("volatile-journal.sh")));
}
