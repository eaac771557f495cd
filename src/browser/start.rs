//! Launches a browser here, or begins to connect to one elsewhere.

use std::sync::Arc;

use super::attached::Attached;
use super::instance::{BrowserHandle, Instance};
use super::launched::Launched;
use super::options::Options;
use super::portable::FrozenBrowser;
use super::profile::Profile;
use super::remote::Remote;
use crate::bidi::Connection;
use crate::os::Inherited;
use crate::paths::Paths;
use crate::settings::Settings;
use crate::wire::Result;

/// [`start`], or a test's stand-in for it.
pub type Starter =
    Arc<dyn Fn(Options, &Profile, &Paths, &Settings) -> Result<Box<dyn Instance>> + Send + Sync>;

/// It blocks, and needs a runtime.
pub fn start(
    options: Options,
    profile: &Profile,
    paths: &Paths,
    settings: &Settings,
) -> Result<Box<dyn Instance>> {
    Ok(match options {
        Options::Local(local) => Box::new(Launched::spawn(local, profile, paths, settings.reaping)?),
        Options::Attached(target) => Box::new(Attached::open(&target, paths)?),
        Options::Remote(endpoint) => Box::new(Remote::open(endpoint, paths, settings.launch_timeout)),
    })
}

/// Goes on with a browser that the service had before an upgrade.
pub fn inherit(
    frozen: FrozenBrowser,
    inherited: &mut Inherited,
) -> std::io::Result<(BrowserHandle, Connection)> {
    let (launched, bidi) = Launched::inherit(frozen, inherited)?;
    Ok((BrowserHandle::of(Box::new(launched)), bidi))
}
