//! Why a BiDi command failed.

use std::fmt::Display;

use super::cdp::error::ChromeError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{message}")]
    Bidi { code: Code, message: String },
    /// A DevTools command failed, and its caller had no better code for that.
    #[error(transparent)]
    Chrome(#[from] ChromeError),
}

/// The error codes of the specification that the bridge uses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Code {
    InvalidArgument,
    InvalidSelector,
    MoveTargetOutOfBounds,
    NoSuchAlert,
    NoSuchClientWindow,
    NoSuchFrame,
    NoSuchHandle,
    NoSuchHistoryEntry,
    NoSuchIntercept,
    NoSuchNetworkCollector,
    NoSuchNetworkData,
    NoSuchNode,
    NoSuchRequest,
    NoSuchScript,
    NoSuchUserContext,
    UnableToCaptureScreen,
    UnableToSetCookie,
    UnableToSetFileInput,
    UnavailableNetworkData,
    UnknownError,
    UnsupportedOperation,
}

impl Code {
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidArgument => "invalid argument",
            Self::InvalidSelector => "invalid selector",
            Self::MoveTargetOutOfBounds => "move target out of bounds",
            Self::NoSuchAlert => "no such alert",
            Self::NoSuchClientWindow => "no such client window",
            Self::NoSuchFrame => "no such frame",
            Self::NoSuchHandle => "no such handle",
            Self::NoSuchHistoryEntry => "no such history entry",
            Self::NoSuchIntercept => "no such intercept",
            Self::NoSuchNetworkCollector => "no such network collector",
            Self::NoSuchNetworkData => "no such network data",
            Self::NoSuchNode => "no such node",
            Self::NoSuchRequest => "no such request",
            Self::NoSuchScript => "no such script",
            Self::NoSuchUserContext => "no such user context",
            Self::UnableToCaptureScreen => "unable to capture screen",
            Self::UnableToSetCookie => "unable to set cookie",
            Self::UnableToSetFileInput => "unable to set file input",
            Self::UnavailableNetworkData => "unavailable network data",
            Self::UnknownError => "unknown error",
            Self::UnsupportedOperation => "unsupported operation",
        }
    }
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self::Bidi { code, message: message.into() }
    }

    pub fn code(&self) -> Code {
        match self {
            Self::Bidi { code, .. } => *code,
            Self::Chrome(ChromeError::TargetClosed) => Code::NoSuchFrame,
            Self::Chrome(_) => Code::UnknownError,
        }
    }
}

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, message)
}

pub fn unsupported(what: &str) -> Error {
    let message =
        format!("{what} is not part of the built-in bridge; set VIBIUM_DRIVER=chromedriver to use it");
    Error::new(Code::UnsupportedOperation, message)
}

pub fn failed(message: impl Into<String>) -> Error {
    Error::new(Code::UnknownError, message)
}

/// The error for an unknown id. `code` is one of the `NoSuch…` codes.
pub fn not_found(code: Code, id: impl Display) -> Error {
    let kind = code.name().trim_start_matches("no such ");
    Error::new(code, format!("{kind} {id} was not found"))
}

/// Gives Chrome's refusal of a command the code that the specification has for it.
pub fn refused_as(code: Code) -> impl Fn(ChromeError) -> Error {
    move |error| match error {
        ChromeError::Refused { message, .. } => Error::new(code, message),
        other => other.into(),
    }
}
