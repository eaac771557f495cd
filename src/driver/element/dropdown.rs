//! The open list of a `<select>`, which a picture of the page does not show, so a viewer draws its own.

use futures_util::future::join_all;
use serde_json::Value;

use super::hand::keys;
use super::keyboard::ESCAPE;
use crate::bidi::json;
use crate::bidi::protocol::input::KeyAction;
use crate::bidi::protocol::script::LocalValue;
use crate::driver::frame::Frame;
use crate::driver::tab::Tab;
use crate::injected::DROPDOWN;
use crate::wire::Result;

pub struct Dropdown {
    frame: Frame,
    pub options: Value,
}

impl Tab {
    /// The list that is open in any frame.
    pub async fn find_dropdown(&self) -> Option<Dropdown> {
        let in_frames = join_all(self.scriptable_frames().into_iter().map(Dropdown::open_in)).await;
        in_frames.into_iter().flatten().next()
    }

    /// Closes the list that is open, and gives it. With none, gives `earlier`.
    pub async fn take_dropdown(self, earlier: Option<Dropdown>) -> Option<Dropdown> {
        let Some(open) = self.find_dropdown().await else { return earlier };
        self.pass_on(keys([KeyAction::KeyDown(ESCAPE), KeyAction::KeyUp(ESCAPE)])).await.ok()?;
        Some(open)
    }
}

impl Dropdown {
    async fn open_in(frame: Frame) -> Option<Self> {
        let text = frame.call_function(DROPDOWN, Vec::new()).await.ok()?.into_string()?;
        Some(Self { frame, options: json::parse(text.as_bytes()).ok()? })
    }

    pub async fn choose(self, index: usize) -> Result<()> {
        self.frame.call_function(DROPDOWN, vec![LocalValue::String(index.to_string())]).await.map(drop)
    }
}
