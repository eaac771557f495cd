//! The browser's clipboard.

use super::define::*;

commands! {
    enum Clipboard {
        /// Get the text on the clipboard
        Read {} = spec("clipboard read", Group::State, Effect::Reads, "clipboard read").tool("browser_get_clipboard");

        /// Put text on the clipboard
        Write {
            /// The text
            text: String = positional().dashes().stdin(),
        } = spec("clipboard write", Group::State, Effect::Changes, "clipboard write 'Dear Ann'")
            .tool("browser_set_clipboard");
    }
}
