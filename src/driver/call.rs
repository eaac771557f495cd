//! One command in flight: its deadline, what to say if that passes, and what it has to tell besides.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use crate::model::{Area, Point};
use crate::sync::Locked;
use crate::wire::{Code, Error, Notice, NoticeKind};

/// Clones are the same call. Dropping the future that uses it cancels the command.
#[derive(Clone)]
pub struct Call {
    pub timeout: Duration,
    pub deadline: Instant,
    pub on_dialog: OnDialog,
    /// The id of the page that the client has named, in place of the current one.
    pub page: Option<String>,
    /// The text that it enters is a secret, for documents of these origins alone.
    pub secret_origins: Option<Vec<String>>,
    /// For the recorder.
    pub aim: AimSlot,
    notes: Arc<Mutex<Notes>>,
}

/// What a command does when its page shows a dialog, which stalls scripts, input and screenshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDialog {
    /// Fail with [`Code::DialogOpen`], since only a later command can answer it.
    Fail,
    /// Go on waiting, since the client answers dialogs while its commands run.
    Wait,
}

#[derive(Default)]
struct Notes {
    on_timeout: Option<Error>,
    notices: Vec<Notice>,
}

/// What an action was aimed at.
#[derive(Clone, Copy)]
pub struct Aim {
    /// Where the pointer went and the element's box, if that is in the tab's own document.
    pub place: Option<(Point, Area)>,
    /// Where the pointer went in the tab's viewport, also for an element in a frame.
    pub in_tab: Option<Point>,
    /// The element holds a password.
    pub is_secret: bool,
}

/// Holds the last [`Aim`] of one call. Clones share it.
#[derive(Clone, Default)]
pub struct AimSlot(Arc<Mutex<Option<Aim>>>);

impl AimSlot {
    /// An action that has once aimed at a password stays secret.
    pub(super) fn set(&self, aim: Aim) {
        let mut last = self.0.locked();
        let is_secret = aim.is_secret || last.is_some_and(|last| last.is_secret);
        *last = Some(Aim { is_secret, ..aim });
    }

    pub fn get(&self) -> Option<Aim> {
        *self.0.locked()
    }
}

impl Call {
    /// The time runs from now.
    pub fn new(timeout: Duration, on_dialog: OnDialog) -> Self {
        let deadline = Instant::now() + timeout;
        Self {
            timeout,
            deadline,
            on_dialog,
            page: None,
            secret_origins: None,
            aim: AimSlot::default(),
            notes: Arc::default(),
        }
    }

    pub fn for_page(self, page: Option<String>) -> Self {
        Self { page, ..self }
    }

    /// The same call, with its time running from now.
    pub fn restarted(&self) -> Self {
        Self { deadline: Instant::now() + self.timeout, ..self.clone() }
    }

    pub fn remaining(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// `300ms`, or `1m30s`.
    pub fn timeout_text(&self) -> String {
        humantime::format_duration(self.timeout).to_string().replace(' ', "")
    }

    /// `timeout after 300ms`, the words that scripts look for.
    pub fn timeout_words(&self) -> String {
        format!("timeout after {}", self.timeout_text())
    }

    /// A timeout whose message goes on with `rest`, such as ` waiting for a download`.
    pub fn timed_out(&self, rest: impl std::fmt::Display) -> Error {
        Error::new(Code::Timeout, format!("{}{rest}", self.timeout_words()))
    }

    /// Sets the error to give if the deadline passes before the work returns.
    pub fn on_timeout(&self, error: Error) {
        self.notes.locked().on_timeout = Some(error);
    }

    pub(super) fn take_timeout_error(&self) -> Option<Error> {
        self.notes.locked().on_timeout.take()
    }

    /// Adds a notice to this command's own reply.
    pub fn notify(&self, kind: NoticeKind, message: impl Into<String>) {
        self.notes.locked().notices.push(Notice::new(kind, message));
    }

    pub fn notices(&self) -> Vec<Notice> {
        self.notes.locked().notices.clone()
    }

    pub fn take_notices(&self) -> Vec<Notice> {
        std::mem::take(&mut self.notes.locked().notices)
    }
}
