//! The units, under a real user manager, as an unprivileged user with Chromium's sandbox on.

use crate::support::{as_root, assert_checks_pass, checkout, login, stage};

#[test]
fn the_service_lives_under_systemd() {
    let (stage, site) = (stage(&["tests/systemd/checks.sh", "tests/systemd/supervision.sh"]), login::site());
    let mut command = as_root(checkout("tests/systemd/with-user-systemd.sh"));
    assert_checks_pass(command.arg(stage.path().join("supervision.sh")).arg(site.url("")));
}
