//! The code that runs in pages. Each constant is the text of one JavaScript function.
//!
//! The sources are ES modules. `sandbox/` is one bundle, whose entry points `sandbox/api.js` lists.
//! `reader/` and each file of `standalone/` are bundles of their own, and are sent only when they are needed.
//! `make bundle` writes them all to `dist/`, which is checked in so that a build needs no Node.

/// The name of the realm in which our scripts run, out of the page's reach.
pub const SANDBOX: &str = "vibium";

pub const ABRIDGE: &str = include_str!("dist/abridge.js");
pub const CLIPBOARD: &str = include_str!("dist/clipboard.js");
pub const CLOCK: &str = include_str!("dist/clock.js");
pub const DOM_SNAPSHOT: &str = include_str!("dist/dom-snapshot.js");
pub const DROPDOWN: &str = include_str!("dist/dropdown.js");
pub const EMBED: &str = include_str!("dist/embed.js");
pub const GEOLOCATION: &str = include_str!("dist/geolocation.js");
pub const GLANCE: &str = include_str!("dist/glance.js");
pub const GUARD_RESIZES: &str = include_str!("dist/guard-resizes.js");
pub const INDEXED_DB: &str = include_str!("dist/indexed-db.js");
pub const LOCATE_NODES: &str = include_str!("dist/locate-nodes.js");
pub const MODAL_PROMPT: &str = include_str!("dist/modal-prompt.js");
pub const NAMES_PAPER: &str = include_str!("dist/names-paper.js");
pub const PASTE: &str = include_str!("dist/paste.js");
pub const PLAIN_JSON: &str = include_str!("dist/plain-json.js");
pub const PRESS_WITHOUT_CLICK: &str = include_str!("dist/press-without-click.js");
pub const REPORT_EFFECTS: &str = include_str!("dist/report-effects.js");
pub const SCROLL_END: &str = include_str!("dist/scroll-end.js");
pub const SEED_SESSION_STORAGE: &str = include_str!("dist/seed-session-storage.js");
pub const STORAGE_CHANGES: &str = include_str!("dist/storage-changes.js");
pub const WEB_STORAGE: &str = include_str!("dist/web-storage.js");
pub const WEBSOCKETS: &str = include_str!("dist/websockets.js");

/// Runs an entry point of the sandbox bundle, or returns `false` if the document does not have it yet.
/// Its arguments are those of `enter` in `sandbox/main.js`, passed as values and never spliced in.
pub const ENTER: &str =
    "(...args) => globalThis[Symbol.for('vibium')] ? globalThis[Symbol.for('vibium')](...args) : false";

/// Installs the sandbox bundle in the document, and then does what [`ENTER`] does.
pub const INSTALL_AND_ENTER: &str = include_str!("dist/sandbox.js");

/// Takes both bundles out of a document, for those of another release. The nodes behind refs stay.
pub const UNINSTALL: &str =
    "() => { delete globalThis[Symbol.for('vibium')]; delete globalThis[Symbol.for('vibium.reader')] }";

/// Installs the reader bundle, which the sandbox's entry point `markdown` needs.
pub const INSTALL_READER: &str = include_str!("dist/reader.js");
