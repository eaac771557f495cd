//! The names of the BiDi events that the bridge sends, and their timestamps.

macro_rules! event_names {
    ($($constant:ident = $name:literal,)*) => {
        $(pub const $constant: &str = $name;)*
        pub const ALL: &[&str] = &[$($name),*];
    };
}

event_names! {
    CONTEXT_CREATED = "browsingContext.contextCreated",
    CONTEXT_DESTROYED = "browsingContext.contextDestroyed",
    DOM_CONTENT_LOADED = "browsingContext.domContentLoaded",
    DOWNLOAD_END = "browsingContext.downloadEnd",
    DOWNLOAD_WILL_BEGIN = "browsingContext.downloadWillBegin",
    FRAGMENT_NAVIGATED = "browsingContext.fragmentNavigated",
    HISTORY_UPDATED = "browsingContext.historyUpdated",
    LOAD = "browsingContext.load",
    NAVIGATION_ABORTED = "browsingContext.navigationAborted",
    NAVIGATION_COMMITTED = "browsingContext.navigationCommitted",
    NAVIGATION_FAILED = "browsingContext.navigationFailed",
    NAVIGATION_STARTED = "browsingContext.navigationStarted",
    USER_PROMPT_CLOSED = "browsingContext.userPromptClosed",
    USER_PROMPT_OPENED = "browsingContext.userPromptOpened",
    FILE_DIALOG_OPENED = "input.fileDialogOpened",
    LOG_ENTRY_ADDED = "log.entryAdded",
    AUTH_REQUIRED = "network.authRequired",
    BEFORE_REQUEST_SENT = "network.beforeRequestSent",
    FETCH_ERROR = "network.fetchError",
    RESPONSE_COMPLETED = "network.responseCompleted",
    RESPONSE_STARTED = "network.responseStarted",
    SCRIPT_MESSAGE = "script.message",
    REALM_CREATED = "script.realmCreated",
    REALM_DESTROYED = "script.realmDestroyed",
    PREFETCH_STATUS_UPDATED = "speculation.prefetchStatusUpdated",
}

/// The module under which DevTools events are forwarded. They are too many to list.
pub const DEVTOOLS_MODULE: &str = "goog:cdp";

/// The BiDi name of a forwarded DevTools event.
pub fn forwarded_name(method: &str) -> String {
    format!("{DEVTOOLS_MODULE}.{method}")
}

/// The current time in milliseconds since the epoch.
pub fn timestamp() -> u64 {
    crate::time::epoch_ms() as u64
}
