//! What the tests share: an instance of the product, a web server, named cases, and waits.

mod browser;
mod cases;
mod display;
mod endpoint;
mod home;
mod inspect;
pub mod login;
pub mod processes;
mod scripts;
mod site;
mod stage;
mod viewer;
pub mod webdriver;

use std::time::{Duration, Instant};

pub use browser::Browser;
pub use cases::each;
pub use display::Display;
pub use endpoint::Endpoint;
pub use home::{Home, LOOPBACK_ONLY, Running};
pub use inspect::http;
pub use site::{Request, Response, Site};
pub use stage::{as_root, assert_checks_pass, stage};
pub use test_macros::test_on;
pub use viewer::{Viewer, Watch};

/// How long a wait may take. It is generous, since it only ends a test that has already failed.
pub const WAIT_LIMIT: Duration = Duration::from_secs(60);

/// Polls `check` until it returns a value. `what` completes "gave up waiting until".
#[track_caller]
pub fn await_some<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(started.elapsed() < WAIT_LIMIT, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Polls `check` until it is true.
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
