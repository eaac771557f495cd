//! The endpoints that a test can run on, and what Firefox is known to lack.

use std::io::Write;

use super::{Home, assert_contains, checkout};

/// A test gets one of these from `#[test_on(bridge, chromedriver, firefox)]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    Bridge,
    Chromedriver,
    Firefox,
}

impl Endpoint {
    /// Whether this endpoint has the gap `name`. The gap must be a row of the table in docs/firefox.md,
    /// so that no test leaves out what users are not told of. The row is printed even if the test passes.
    #[track_caller]
    pub fn has_gap(self, name: &str) -> bool {
        let docs = std::fs::read_to_string(checkout("docs/firefox.md")).unwrap();
        let reason = docs.lines().find_map(|row| row.strip_prefix(&format!("| {name} | ")));
        let reason = reason.unwrap_or_else(|| panic!("docs/firefox.md lists no gap {name:?}"));
        if self != Self::Firefox {
            return false;
        }
        // The test runner would capture the output of `eprintln!`.
        let reason = reason.trim_end_matches(" |");
        let _ = writeln!(std::io::stderr(), "\nknown gap of Firefox, {name}: {reason}");
        true
    }
}

impl Home {
    /// Like [`Endpoint::has_gap`], and where there is the gap, `command` must be refused as unsupported.
    #[track_caller]
    pub fn has_gap_in(&self, gap: &str, command: &[&str]) -> bool {
        let has_gap = self.endpoint.has_gap(gap);
        if has_gap {
            let refusal = self.json(command);
            assert_eq!(refusal["code"], "unsupported", "{refusal}");
            assert_contains(&refusal.to_string(), "Firefox lacks");
        }
        has_gap
    }
}
