//! An open `alert`, `confirm`, `prompt` or `beforeunload`.

use crate::bidi::protocol::browsing_context::UserPrompt;
use crate::wire::{Code, Error};

#[derive(Clone, Debug)]
pub struct Dialog(pub UserPrompt);

impl Dialog {
    /// The error of a command that this dialog keeps from running.
    pub fn to_error(&self) -> Error {
        Error::new(Code::DialogOpen, format!("blocked by an open alert dialog: {self}"))
    }
}

impl std::fmt::Display for Dialog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let message: String = self.0.message.chars().take(300).collect();
        let kind = &self.0.kind;
        write!(f, "a dialog is open ({kind} {message:?}); answer it with `dialog accept` or `dialog dismiss`")
    }
}
