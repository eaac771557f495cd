//! A failed BiDi command.

use super::protocol::macros::string_enum;
use crate::wire::{self, Cause, Code};

string_enum! {
    /// The specification's error codes.
    enum ErrorCode {
        InvalidArgument = "invalid argument",
        InvalidSelector = "invalid selector",
        InvalidSessionId = "invalid session id",
        MoveTargetOutOfBounds = "move target out of bounds",
        NoSuchAlert = "no such alert",
        NoSuchClientWindow = "no such client window",
        NoSuchElement = "no such element",
        NoSuchFrame = "no such frame",
        NoSuchHandle = "no such handle",
        NoSuchHistoryEntry = "no such history entry",
        NoSuchIntercept = "no such intercept",
        NoSuchNetworkCollector = "no such network collector",
        NoSuchNetworkData = "no such network data",
        NoSuchNode = "no such node",
        NoSuchRequest = "no such request",
        NoSuchScript = "no such script",
        NoSuchUserContext = "no such user context",
        SessionNotCreated = "session not created",
        UnableToCaptureScreen = "unable to capture screen",
        UnableToSetCookie = "unable to set cookie",
        UnableToSetFileInput = "unable to set file input",
        UnavailableNetworkData = "unavailable network data",
        UnknownCommand = "unknown command",
        UnknownError = "unknown error",
        UnsupportedOperation = "unsupported operation",
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The endpoint refused the command.
    #[error("{code}: {message}")]
    Remote { code: ErrorCode, message: String },
    #[error("the connection to the browser was lost")]
    Closed,
    /// The answer did not have the shape that the specification gives it.
    #[error("the browser's answer to {method} makes no sense: {reason}")]
    Malformed { method: String, reason: String },
}

impl Error {
    pub fn remote(code: impl Into<ErrorCode>, message: impl Into<String>) -> Self {
        Self::Remote { code: code.into(), message: message.into() }
    }

    /// The code and the message that a BiDi client is given.
    pub fn into_parts(self) -> (String, String) {
        match self {
            Self::Remote { code, message } => (code.into(), message),
            other => (ErrorCode::UnknownError.into(), other.to_string()),
        }
    }

    pub fn is(&self, code: impl Into<ErrorCode>) -> bool {
        matches!(self, Self::Remote { code: own, .. } if *own == code.into())
    }
}

impl From<Error> for wire::Error {
    fn from(error: Error) -> Self {
        let text = error.to_string();
        match error {
            Error::Closed => Self::new(Code::Crashed, text),
            Error::Malformed { .. } => Self::new(Code::BrowserError, text),
            Error::Remote { code, message } => {
                let ours = match code {
                    ErrorCode::InvalidArgument => Code::InvalidArgument,
                    ErrorCode::NoSuchAlert => Code::NoDialog,
                    ErrorCode::NoSuchFrame => Code::NoSuchPage,
                    ErrorCode::NoSuchHistoryEntry => Code::NavigationFailed,
                    ErrorCode::UnknownCommand | ErrorCode::UnsupportedOperation => Code::Unsupported,
                    _ => Code::BrowserError,
                };
                Self::new(ours, text).caused_by(Cause::Endpoint { code: code.to_string(), message })
            }
        }
    }
}

/// The error as a BiDi client is told it: the endpoint's own, if it was the endpoint's.
impl From<wire::Error> for Error {
    fn from(error: wire::Error) -> Self {
        match error.cause.map(|cause| *cause) {
            Some(Cause::Endpoint { code, message }) => Self::remote(code.as_str(), message),
            _ => Self::remote(ErrorCode::UnknownError, error.message),
        }
    }
}
