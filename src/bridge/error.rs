//! Why a BiDi command failed.

use std::fmt::Display;

use super::cdp::error::ChromeError;
pub use crate::bidi::ErrorCode as Code;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{message}")]
    Bidi { code: Code, message: String },
    /// A DevTools command failed, and its caller had no better code for that.
    #[error(transparent)]
    Chrome(#[from] ChromeError),
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self::Bidi { code, message: message.into() }
    }

    pub fn code(&self) -> Code {
        match self {
            Self::Bidi { code, .. } => code.clone(),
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
    let kind = code.as_str().trim_start_matches("no such ").to_owned();
    Error::new(code, format!("{kind} {id} was not found"))
}

/// Gives Chrome's refusal of a command the code that the specification has for it.
pub fn refused_as(code: Code) -> impl Fn(ChromeError) -> Error {
    move |error| match error {
        ChromeError::Refused { message, .. } => Error::new(code.clone(), message),
        other => other.into(),
    }
}
