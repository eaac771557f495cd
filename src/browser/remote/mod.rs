//! A browser that someone else runs. Nothing here can signal a process: the most that we end is a
//! WebDriver session that we made ourselves.

mod additions;
pub(super) mod address;
mod endpoint;
pub(super) mod failure;
mod instance;
mod open;
mod relay;
mod webdriver;

pub use endpoint::Endpoint;
pub use instance::Remote;
pub use webdriver::release_abandoned;
