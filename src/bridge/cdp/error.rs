//! Why a DevTools command failed. Chrome tells most failures apart only by their wording, and this
//! is the only file that knows that wording.

use crate::bridge::macros::incoming;

const SESSION_NOT_FOUND: i64 = -32001;

/// Chrome's reason for a request or a navigation that was given up. The bridge gives the same reason
/// where Chrome reports nothing, because clients know the failure by it.
pub const ABORTED: &str = "net::ERR_ABORTED";

/// Chrome's message for a script whose realm went while it ran. The bridge gives it too when Chrome
/// never replies, because clients know the failure by it.
pub const REALM_DESTROYED: &str = "Execution context was destroyed.";

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ChromeError {
    #[error("{message}")]
    Refused { reason: Refusal, message: String },
    #[error("the browsing context was closed")]
    TargetClosed,
    #[error("the page crashed")]
    TargetCrashed,
    #[error("the connection to the browser was lost")]
    PipeClosed,
    #[error("the browser's answer makes no sense: {0}")]
    MalformedReply(String),
}

/// The refusals that some caller handles in a way of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// The realm was gone before the script could run.
    RealmNotFound,
    NotAFunction,
    /// The element is not rendered.
    NoLayoutBox,
    /// The paused request has ended meanwhile.
    PauseNotFound,
    /// Another target of the same process has set the time zone or the locale.
    AlreadyOverridden,
    OpaqueOrigin,
    /// The page has drawn nothing yet that could be copied, or the picture is too large.
    NoPicture,
    /// The request was sound, and the page went or could not be drawn.
    PrintFailed,
    /// The margins leave nothing of the page to print on.
    EmptyPrintArea,
    /// An application that embeds Chromium has not provided for it.
    NotSupported,
    Other,
}

impl Refusal {
    fn from_message(message: &str) -> Self {
        match message {
            "uniqueContextId not found" => Self::RealmNotFound,
            _ if message.contains("does not evaluate to a function") => Self::NotAFunction,
            _ if message.contains("Could not compute") => Self::NoLayoutBox,
            _ if message.contains("InterceptionId") => Self::PauseNotFound,
            _ if message.contains("already in effect") => Self::AlreadyOverridden,
            _ if message.contains("opaque origins") => Self::OpaqueOrigin,
            _ if message.contains("content area is empty") => Self::EmptyPrintArea,
            "Unable to capture screenshot" => Self::NoPicture,
            "Printing failed" => Self::PrintFailed,
            "Not supported" => Self::NotSupported,
            _ => Self::Other,
        }
    }
}

impl ChromeError {
    /// Whether the command failed only because its target closed or crashed.
    pub fn is_target_gone(&self) -> bool {
        matches!(self, Self::TargetClosed | Self::TargetCrashed)
    }
}

incoming! {
    /// The `error` of a reply.
    struct ErrorReply { code: i64, message: String, data: Option<String> }
}

impl From<ErrorReply> for ChromeError {
    fn from(ErrorReply { code, message, data }: ErrorReply) -> Self {
        if code == SESSION_NOT_FOUND {
            return Self::TargetClosed;
        }
        if message == "Target crashed" {
            return Self::TargetCrashed;
        }
        let message = match data {
            Some(detail) => format!("{message}: {detail}"),
            None => message,
        };
        Self::Refused { reason: Refusal::from_message(&message), message }
    }
}
