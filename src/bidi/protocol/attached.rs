//! The bridge's own commands, for a browser that is somebody else's.

use super::command::Empty;
use super::ids::ContextId;
use super::macros::{commands, received};

commands! {
    "vibium:attached.claimTab" => ClaimTab { pub context: ContextId } -> Empty;
    "vibium:attached.getOtherTabs" => GetOtherTabs {} -> OtherTabs;
    /// Removes our user contexts, and closes the tabs that we opened: all of them, or only the blank ones.
    "vibium:attached.leave" => Leave { pub closes_all: bool } -> Empty;
}

received! {
    OtherTabs { pub tabs: Vec<OtherTab> }
    /// As the browser's own process knows it. The page is not asked.
    OtherTab {
        pub context: ContextId,
        pub url: String,
        pub title: String,
        /// Another session works in it.
        pub is_held: bool,
    }
}
