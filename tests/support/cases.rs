//! Named cases within one test. A browser takes up to three seconds to start, so the cases of one
//! topic share it, and run in order. A case that fails does not stop the others, and the test
//! fails with the names of all that did.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Home;

impl Home {
    /// Runs one case. If it fails, the test fails when this instance is dropped.
    pub fn case(&self, name: &str, check: impl FnOnce()) {
        if !passes(name, check) {
            self.failed_cases.lock().unwrap().push(name.into());
            // A dialog that the case left open would fail every later one.
            self.run(&["dialog", "dismiss"]);
        }
    }
}

/// Checks every row of a table, and then fails if any row did. A row is named by its values.
#[track_caller]
pub fn each<Row: Debug>(rows: impl IntoIterator<Item = Row>, mut check: impl FnMut(Row)) {
    let mut failed = Vec::new();
    for row in rows {
        let name: String = format!("{row:?}").chars().take(200).collect();
        if !passes(&name, || check(row)) {
            failed.push(name);
        }
    }
    assert_none_failed(&failed);
}

#[track_caller]
pub(super) fn assert_none_failed(failed: &[String]) {
    assert!(failed.is_empty(), "these cases failed:\n  {}", failed.join("\n  "));
}

fn passes(name: &str, check: impl FnOnce()) -> bool {
    let passed = catch_unwind(AssertUnwindSafe(check)).is_ok();
    if !passed {
        eprintln!("^ in the case: {name}");
    }
    passed
}
