//! Finding, launching and reaping browsers, and reaching those that run elsewhere.

mod attached;
mod capabilities;
mod chrome;
pub mod claim;
mod confinement;
mod diagnose;
mod firefox;
pub mod install;
mod instance;
pub mod keeper;
mod launched;
pub mod locate;
mod options;
mod portable;
mod profile;
mod proxy;
mod reach;
mod remote;
mod start;
mod tree;
mod user_data;
mod versions;

#[cfg(test)]
pub use chrome::{FLAGS as CHROME_FLAGS, driver_port_flag};
pub use instance::{BrowserHandle, Instance, Pids};
pub use options::{Driver, Local, Options};
pub use portable::{FrozenBrowser, Portable};
pub use profile::Profile;
pub use reach::Reach;
pub use remote::release_abandoned;
pub use start::{Starter, inherit, start};
pub use tree::reap_strays;
pub use versions::outdated;
