//! What we ask of a browser as it starts, whether it runs here or elsewhere.

use serde_json::{Value, json};

/// The capabilities of every WebDriver session of ours. Dialogs stay open for the `dialog` command.
pub fn required() -> Value {
    json!({"webSocketUrl": true, "unhandledPromptBehavior": {"default": "ignore", "beforeUnload": "ignore"}})
}

/// Splits the user's browser flags as a shell does; with an unpaired quote, at white space.
pub fn split_args(args: &str) -> Vec<String> {
    shlex::split(args).unwrap_or_else(|| args.split_whitespace().map(String::from).collect())
}
