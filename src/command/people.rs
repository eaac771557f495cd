//! Bringing a person into a session.

use std::time::Duration;

use super::define::*;

commands! {
    enum People {
        /// Ask a person for help, as with a CAPTCHA, and wait for them
        Handoff {
            /// What the person is to do
            message: String = positional().dashes().terse(),
        } = spec("handoff", Group::People, Effect::Changes, "handoff 'Please sign in' --timeout 5m")
            .tool("browser_handoff").unqueued();

        /// Move the session into a window
        Show {} = spec("show", Group::People, Effect::Changes, "show").tool("browser_show");

        /// Make the session headless
        Hide {} = spec("hide", Group::People, Effect::Changes, "hide").tool("browser_hide");
    }
}

impl People {
    /// How long `handoff` waits unless it is told otherwise. People take longer than pages.
    pub const HANDOFF_TIMEOUT: Duration = Duration::from_secs(600);
}
