//! The one error type that reaches users, and its codes.

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a command failed. The snake_case names are public: add to them, never rename.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidArgument,
    UnknownCommand,
    /// A line on the socket was too long, or was not a request.
    BadRequest,
    VersionMismatch,
    InvalidSettings,
    /// The service could not be reached or started.
    ServiceUnavailable,
    /// The service or the session asked about does not run.
    NotRunning,
    BrowserNotFound,
    /// `install` could not download or unpack the browser.
    InstallFailed,
    LaunchFailed,
    /// The session's browser runs with other launch options than those asked for.
    OptionsConflict,
    PoolFull,
    /// The browser, the tab or the service died with the command in flight: it may have happened.
    Crashed,
    /// The session was stopped with the command in flight.
    SessionEnded,
    Timeout,
    ElementNotFound,
    StaleRef,
    /// The element is hidden, moving, disabled, covered or of the wrong kind.
    NotActionable,
    /// The action was sent, and the page does not show its effect.
    NoEffect,
    DialogOpen,
    NoDialog,
    NoSuchPage,
    NavigationFailed,
    ScriptError,
    /// The command makes no sense now, such as `record stop` with no recording.
    InvalidState,
    /// This browser cannot do that.
    Unsupported,
    /// The session's allowed domains forbid it, or a secret's origin does.
    NotAllowed,
    /// A person has the browser.
    TakenOver,
    /// The person who was asked has refused.
    Cancelled,
    /// A file could not be read or written.
    Io,
    BrowserError,
    /// Also stands for any code of a later release.
    #[serde(other)]
    Internal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// Known only inside the service.
    #[serde(skip)]
    pub cause: Option<Box<Cause>>,
}

/// What a front end needs to know of an error besides its code.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The command waited until its deadline, and the code says for what.
    Deadline,
    /// The browser could not start because its sandbox could not.
    Sandbox,
    /// The browser's endpoint refused, with this error code of the BiDi specification.
    Endpoint { code: String, message: String },
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), cause: None }
    }

    pub fn caused_by(self, cause: Cause) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    /// The endpoint's own words, if it was the endpoint that refused.
    pub fn endpoint_message(&self) -> Option<&str> {
        match self.cause.as_deref()? {
            Cause::Endpoint { message, .. } => Some(message),
            _ => None,
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    /// For a request from a client that is newer than the service.
    pub fn unknown_to_service(what: impl std::fmt::Display) -> Self {
        let advice = "`vibium service upgrade` moves it to the client's version and keeps the sessions";
        let message = format!("the running service (v{}) does not know {what}; {advice}", crate::VERSION);
        Self::new(Code::VersionMismatch, message)
    }

    /// `cannot <verb> <path>: <reason>`
    pub fn io(verb: &str, path: &std::path::Path, reason: impl std::fmt::Display) -> Self {
        Self::new(Code::Io, format!("cannot {verb} {}: {reason}", path.display()))
    }

    /// Puts `context` in front of the message.
    pub fn context(self, context: impl std::fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }
}
