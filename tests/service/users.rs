//! Two users of one machine.

use crate::support::{as_root, assert_checks_pass, stage};

#[test]
fn neither_reaches_the_others_socket_or_files() {
    let stage = stage(&["tests/service/two-users.sh"]);
    assert_checks_pass(&mut as_root(stage.path().join("two-users.sh")));
}
