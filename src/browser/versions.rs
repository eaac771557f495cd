//! The oldest browsers that have all that we rely on. An older one is still used, with a warning.

use crate::bidi::Connection;

/// The first with `Network.configureDurableMessages`, which keeps the bodies of responses.
const OLDEST_CHROME: u32 = 145;

/// The first with `browser.setDownloadBehavior`.
const OLDEST_FIREFOX: u32 = 149;

/// What to tell the user if a browser that we launched is too old.
pub fn outdated(bidi: &Connection, is_firefox: bool) -> Option<String> {
    let (name, oldest) = if is_firefox { ("Firefox", OLDEST_FIREFOX) } else { ("Chrome", OLDEST_CHROME) };
    let version = bidi.major_version().filter(|&version| version < oldest)?;
    Some(format!(
        "{name} {version} is older than {oldest}, the oldest that is supported, so some commands will fail; update it"
    ))
}
