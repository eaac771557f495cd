//! The code that runs in pages. Each constant is the text of one JavaScript function.

use std::sync::LazyLock;

pub const ABRIDGE: &str = include_str!("abridge.js");
pub const CLOCK: &str = include_str!("clock.js");
pub const DOM_SNAPSHOT: &str = include_str!("dom-snapshot.js");
pub const EMBED: &str = include_str!("embed.js");
pub const GUARD_RESIZES: &str = include_str!("guard-resizes.js");
pub const LOCATE_NODES: &str = include_str!("locate-nodes.js");
pub const PLAIN_JSON: &str = include_str!("plain-json.js");
pub const SEED_SESSION_STORAGE: &str = include_str!("seed-session-storage.js");
pub const WEB_STORAGE: &str = include_str!("web-storage.js");
pub const WEBSOCKETS: &str = include_str!("websockets.js");

/// Arguments are passed as values, never spliced into these.
pub const ENTER: &str =
    "(...args) => globalThis[Symbol.for('vibium')] ? globalThis[Symbol.for('vibium')](...args) : false";
const SOURCE: &str = concat!(
    "function () { 'use strict'; if (!globalThis[Symbol.for('vibium')]) {\n",
    include_str!("prelude.js"),
    include_str!("document.js"),
    include_str!("dom.js"),
    include_str!("roles.js"),
    include_str!("names.js"),
    include_str!("controls.js"),
    include_str!("rows.js"),
    include_str!("reuse.js"),
    include_str!("slots.js"),
    include_str!("locate.js"),
    include_str!("wait.js"),
    include_str!("frames.js"),
    include_str!("map.js"),
    include_str!("read.js"),
    include_str!("tree.js"),
    include_str!("aim.js"),
    include_str!("signs.js"),
    include_str!("watch.js"),
    include_str!("edit.js"),
    include_str!("choose.js"),
    include_str!("upload.js"),
    include_str!("view.js"),
    include_str!("drag.js"),
    include_str!("annotate.js"),
    include_str!("library.js"),
    "\n} return globalThis[Symbol.for('vibium')](...arguments); }",
);

/// The scripts travel to every document, and a third of them is comments and indentation.
pub static INSTALL_AND_ENTER: LazyLock<String> = LazyLock::new(|| {
    let is_comment = |line: &str| {
        let is_whole = line.starts_with("/**") && line.find("*/").is_some_and(|end| end + 2 == line.len());
        is_whole
            || line.starts_with("//")
            || line.starts_with("* ")
            || matches!(line, "" | "/**" | "*" | "*/")
    };
    SOURCE.lines().map(str::trim).filter(|line| !is_comment(line)).collect::<Vec<_>>().join("\n")
});
