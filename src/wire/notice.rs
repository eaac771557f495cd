//! Things that happened besides a command's answer.

use serde::{Deserialize, Serialize};

/// The snake_case names are public: add to them, never rename.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    Navigation,
    HttpStatus,
    Popup,
    PageClosed,
    Dialog,
    Download,
    PageError,
    NoChange,
    Retried,
    Reformatted,
    /// What else `select` has chosen or unselected, or might have meant.
    Selection,
    Truncated,
    /// A browser, a tab or a sleeping session came back.
    Recovery,
    Checkpoint,
    /// A launch opened a TCP port that other users of the machine can reach.
    OpenPort,
    Service,
    /// A page tried to reach a host outside the session's allowed domains.
    Blocked,
    /// A server or proxy asked for a login, and got none that it takes.
    Authentication,
    /// A person has used the browser.
    Takeover,
    /// Something was ended for going over a limit on memory or disk, other than a tab or browser that came back.
    Limit,
    /// Also stands for any kind of a later release.
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    pub message: String,
}

impl Notice {
    pub fn new(kind: NoticeKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}
