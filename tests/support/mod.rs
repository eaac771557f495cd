//! What the tests share: an instance of the product, a web server, and ways to wait and to look.

mod display;
mod endpoint;
mod home;
mod inspect;
pub mod login;
pub mod processes;
mod scripts;
mod site;
mod stage;
mod visit;
pub mod webdriver;

use std::time::{Duration, Instant};

pub use display::Display;
pub use endpoint::Endpoint;
pub use home::{Home, LOOPBACK_ONLY, Running};
pub use inspect::http;
pub use site::{Request, Response, Site};
pub use stage::{as_root, passes_checks, stage};
pub use test_macros::test_on;
pub use visit::Visit;

/// Generous, since it only ends a test that has already failed.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Waits until `check` gives something.
#[track_caller]
pub fn await_some<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn eventually(what: &str, mut check: impl FnMut() -> bool) {
    await_some(what, || check().then_some(()));
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// A path in the checkout.
pub fn checkout(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
