//! What a person sends to a browser that they have taken over, and the order in which it is carried out.

use std::collections::VecDeque;

use serde::Deserialize;
use tokio::sync::mpsc;

use crate::driver::element::Gesture;
use crate::wire::Args;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Input {
    Gesture {
        gesture: Gesture,
        modifiers: String,
    },
    Command {
        name: String,
        args: Args,
    },
    /// From the list of a `<select>`.
    Choice {
        index: usize,
    },
    /// For a file chooser.
    Files {
        files: Vec<SentFile>,
    },
}

#[derive(Deserialize)]
pub struct SentFile {
    pub(super) name: String,
    pub(super) base64: String,
}

/// The inputs that wait for their turn.
pub(super) struct Backlog<'a> {
    /// Taken out of `inputs` to be looked at.
    first: VecDeque<Input>,
    inputs: &'a mut mpsc::Receiver<Input>,
}

impl<'a> Backlog<'a> {
    pub fn new(inputs: &'a mut mpsc::Receiver<Input>) -> Self {
        Self { first: VecDeque::new(), inputs }
    }

    pub async fn next(&mut self) -> Option<Input> {
        match self.first.pop_front() {
            None => self.inputs.recv().await,
            input => input,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty() && self.inputs.is_empty()
    }

    pub fn is_over(&self) -> bool {
        self.is_empty() && self.inputs.is_closed()
    }

    /// For a page that is stuck: drops the gestures that hold up something else, or the person's leaving. Returns
    /// whether one of them was more than a move or a release.
    pub fn skip_gestures(&mut self) -> bool {
        let room = self.inputs.max_capacity().saturating_sub(self.first.len());
        self.first.extend(std::iter::from_fn(|| self.inputs.try_recv().ok()).take(room));
        let other = self.first.iter().position(|input| !matches!(input, Input::Gesture { .. }));
        let skipped = other.unwrap_or(if self.inputs.is_closed() { self.first.len() } else { 0 });
        self.first
            .drain(..skipped)
            .any(|input| matches!(input, Input::Gesture { gesture, .. } if gesture.is_deed()))
    }
}
