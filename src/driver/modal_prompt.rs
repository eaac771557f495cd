//! The browser's own prompt for a login, in a window that nobody sees. It holds its request and swallows all
//! input, and no event tells of it unless requests are held, which would slow each of them.

use super::browser::BLUR_CHANNEL;
use super::frame::Frame;
use crate::bidi::protocol::input::{KeyAction, PerformActions, Source};
use crate::bidi::protocol::script::LocalValue;
use crate::bidi::{Event, EventData};
use crate::injected::MODAL_PROMPT;
use crate::wire::Result;

/// The right Meta key. A modifier gives the page no user activation.
const PROBING_KEY: char = '\u{E053}';

/// Whether `event` says that a frame has lost the focus, as it does to a prompt.
pub fn is_blur(event: &Event) -> bool {
    matches!(&event.data, EventData::ChannelMessage(message) if message.channel == BLUR_CHANNEL)
}

impl Frame {
    /// Whether a prompt is why this frame has just lost the focus. It presses a key that the page does not see.
    pub async fn is_behind_prompt(&self) -> Result<bool> {
        let moves = self.moves();
        if !self.is_scriptable() || self.tab().main_frame().ask("hasFocus").await? {
            return Ok(false);
        }
        let actions = vec![KeyAction::KeyDown(PROBING_KEY), KeyAction::KeyUp(PROBING_KEY)];
        let actions = vec![Source::Key { id: "probe".into(), actions }];
        self.shared.bidi().send(PerformActions { context: self.id.clone(), actions }).await?;
        Ok(!self.ask("hasInput").await? && self.can_answer() && self.moves() == moves)
    }

    /// Aborts its requests, as the browser's stop button does. A prompt closes with its request.
    pub async fn stop_loading(&self) -> Result<()> {
        self.ask("stop").await.map(drop)
    }

    async fn ask(&self, word: &str) -> Result<bool> {
        Ok(self.call_function(MODAL_PROMPT, vec![LocalValue::String(word.into())]).await?.value == true)
    }
}
