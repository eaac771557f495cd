//! HTTP Archives: writing them, and reading them for a replay.

mod entry;
mod import;
mod recording;

pub use entry::{entry, holds_login, mask_logins};
pub use import::import;
pub use recording::Recording;
