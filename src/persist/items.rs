//! The items of web storage, and whose they are. Checkpoints store these shapes.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// One area: local storage or session storage. It can be megabytes, so copies share it.
pub type Items = Arc<BTreeMap<String, String>>;

/// Both areas of one origin.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Site {
    pub origin: String,
    pub local: Items,
    pub session: Items,
}

/// The local storage that an origin has when a tab shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OriginItems {
    pub origin: String,
    pub items: Items,
    /// The profile is at least as new as this, so it is used only if the profile has nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_be_old: bool,
}

/// One area of an embedded site. Browsers key its storage by the documents around the frame, so only a
/// frame in the same place can read it or put it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameItems {
    /// The origin of the tab's document, and of each frame from there down to this one.
    pub origins: Vec<String>,
    pub items: Items,
}

impl FrameItems {
    pub fn top_origin(&self) -> &str {
        self.origins.first().map_or("", String::as_str)
    }
}

/// In bytes.
pub fn size_of_items(items: &Items) -> usize {
    items.iter().map(|(name, value)| name.len() + value.len()).sum()
}

/// `old`, with `new` added to it.
pub fn merged(old: &Items, new: &Items) -> Items {
    Arc::new(old.iter().chain(new.iter()).map(|(name, value)| (name.clone(), value.clone())).collect())
}
