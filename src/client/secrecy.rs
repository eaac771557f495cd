//! Keeps keys and passwords for servers out of the process list. A command line that may hold one is
//! moved into the environment, which other users cannot read.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;

use super::parse::Invocation;

pub const VARIABLE: &str = "VIBIUM_CONNECT_ARGUMENTS";

/// What the process list shows in place of hidden arguments.
const PLACEHOLDER: &str = "(arguments hidden)";

/// Returns the real command line: `shown` itself, or the hidden one if `shown` is the placeholder.
pub fn reveal(shown: &[OsString]) -> Vec<OsString> {
    if shown == [PLACEHOLDER]
        && let Some(json) = crate::paths::env(VARIABLE)
        && let Ok(words) = serde_json::from_str::<Vec<String>>(&json)
    {
        return words.into_iter().map(OsString::from).collect();
    }
    shown.to_vec()
}

/// Re-executes this program with its arguments hidden, if `shown` may hold a key. Returns if it holds none,
/// or if the exec fails.
pub fn conceal(shown: &[OsString], invocation: &Invocation) {
    let Ok(global) = invocation.global() else { return };
    let start_url = match invocation.spec.name {
        "start" => invocation.args.get("url").and_then(|url| url.as_str()),
        _ => None,
    };
    let has_key = global.connect_header.is_some()
        || invocation.args.contains_key("connect_caps")
        || matches!(invocation.spec.name, "header" | "auth")
        || global.proxy.is_some_and(|url| url.contains('@'))
        || global.connect.as_deref().into_iter().chain(start_url).any(|url| url.contains(['@', '?']))
        // The path of a DevTools socket is a key in itself.
        || global.cdp.is_some_and(|url| url.contains("://"));
    if has_key
        && shown != [PLACEHOLDER]
        && let Ok(program) = std::env::current_exe()
    {
        let words: Vec<_> = shown.iter().map(|word| word.to_string_lossy()).collect();
        let words = serde_json::json!(words).to_string();
        let _ = std::process::Command::new(program).arg(PLACEHOLDER).env(VARIABLE, words).exec();
    }
}
