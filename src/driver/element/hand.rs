//! A person's mouse and keyboard, passed on event by event. Nothing is aimed, awaited or checked.

use futures_util::future::join_all;
use serde::Deserialize;

use super::keyboard::{self, is_typable, one_line_ending};
use super::mouse::wheel_at;
use crate::bidi::protocol::input::{KeyAction, PerformActions, PointerAction, PointerType, Source};
use crate::bidi::protocol::script::LocalValue;
use crate::driver::frame::Frame;
use crate::driver::tab::Tab;
use crate::injected::PASTE;
use crate::model::Point;
use crate::wire::Result;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Gesture {
    Move {
        at: Point,
    },
    Button {
        at: Point,
        button: usize,
        down: bool,
    },
    Wheel {
        at: Point,
        by: Point,
    },
    /// `key` is as a page's `KeyboardEvent` has it.
    Key {
        key: String,
        down: bool,
    },
    /// From the clipboard or an input method.
    Text {
        text: String,
        #[serde(default)]
        pasted: bool,
    },
}

impl Gesture {
    /// Whether it is more than a move, or the release of what is let go in the end anyway.
    pub fn is_deed(&self) -> bool {
        !matches!(self, Self::Move { .. } | Self::Key { down: false, .. } | Self::Button { down: false, .. })
    }

    /// Whether it may have opened a list, or sent a form.
    pub fn may_commit(&self) -> bool {
        self.activation() == Some(false)
    }

    /// Whether it is the press that such a release follows. A list opens at the press.
    pub fn may_open_list(&self) -> bool {
        self.activation() == Some(true)
    }

    /// For a button, or a key that operates a control: whether it goes down.
    fn activation(&self) -> Option<bool> {
        match self {
            Self::Button { down, .. } => Some(*down),
            Self::Key { key, down } => {
                matches!(key.as_str(), " " | "Enter" | "ArrowDown" | "ArrowUp" | "F4").then_some(*down)
            }
            _ => None,
        }
    }
}

/// What a person holds down in one tab. It is all let go on drop.
pub struct Hand {
    pub tab: Tab,
    modifiers: Vec<char>,
    keys: Vec<char>,
    buttons: Vec<usize>,
}

impl Hand {
    pub fn new(tab: Tab) -> Self {
        Self { tab, modifiers: Vec::new(), keys: Vec::new(), buttons: Vec::new() }
    }

    /// `modifiers` names the keys that are to be down meanwhile, such as `Control+Shift`.
    pub async fn make(&mut self, gesture: Gesture, modifiers: &str) -> Result<()> {
        self.hold(keyboard::modifiers(modifiers)?).await?;
        let move_to = |at: Point| PointerAction::Move { x: at.x.max(0.0) as i64, y: at.y.max(0.0) as i64 };
        let source = match gesture {
            Gesture::Move { at } => pointer(vec![move_to(at)]),
            Gesture::Button { at, button, down } => {
                note(&mut self.buttons, button, down);
                let change = if down { PointerAction::Down { button } } else { PointerAction::Up { button } };
                pointer(vec![move_to(at), change])
            }
            Gesture::Wheel { at, by } => wheel_at(at, by.x as i64, by.y as i64),
            Gesture::Key { key, down } => {
                // WebDriver has no such keys as Caps Lock.
                let Ok(key) = keyboard::key(&key) else { return Ok(()) };
                note(&mut self.keys, key, down);
                keys([if down { KeyAction::KeyDown(key) } else { KeyAction::KeyUp(key) }])
            }
            Gesture::Text { text, pasted } => {
                let text = one_line_ending(&text);
                if pasted && self.offer_paste(&text).await
                    || self.tab.shared.bidi().quirks().insert_text(&self.tab.id, &text).await?
                {
                    return Ok(());
                }
                // Enter would send the form.
                let typed = text.chars().map(|c| if c == '\n' { ' ' } else { c }).filter(|c| is_typable(*c));
                keys(typed.flat_map(|c| [KeyAction::KeyDown(c), KeyAction::KeyUp(c)]))
            }
        };
        self.tab.pass_on(source).await
    }

    /// Returns whether the page has taken the text itself.
    async fn offer_paste(&self, text: &str) -> bool {
        let frames = self.tab.scriptable_frames();
        let offers =
            frames.iter().map(|frame| frame.call_function(PASTE, vec![LocalValue::String(text.into())]));
        join_all(offers).await.into_iter().flatten().any(|answer| answer.into_string().is_some())
    }

    async fn hold(&mut self, wanted: Vec<char>) -> Result<()> {
        let before = std::mem::replace(&mut self.modifiers, wanted.clone());
        if before == wanted {
            return Ok(());
        }
        let released = before.iter().filter(|key| !wanted.contains(key)).map(|key| KeyAction::KeyUp(*key));
        let pressed = wanted.iter().filter(|key| !before.contains(key)).map(|key| KeyAction::KeyDown(*key));
        self.tab.pass_on(keys(released.chain(pressed))).await
    }
}

impl Tab {
    pub(super) fn scriptable_frames(&self) -> Vec<Frame> {
        self.main_frame().subtree().into_iter().filter(Frame::is_scriptable).collect()
    }

    /// Sends a person's input at once.
    pub(super) fn pass_on(&self, source: Source) -> impl Future<Output = Result<()>> + use<> {
        let answer =
            self.shared.bidi().send(PerformActions { context: self.id.clone(), actions: vec![source] });
        async { Ok(answer.await.map(drop)?) }
    }
}

impl Drop for Hand {
    fn drop(&mut self) {
        let held: Vec<_> =
            self.keys.iter().chain(&self.modifiers).map(|key| KeyAction::KeyUp(*key)).collect();
        if !held.is_empty() {
            drop(self.tab.pass_on(keys(held)));
        }
        if !self.buttons.is_empty() {
            drop(
                self.tab.pass_on(pointer(
                    self.buttons.iter().map(|&button| PointerAction::Up { button }).collect(),
                )),
            );
        }
    }
}

fn note<T: PartialEq>(held: &mut Vec<T>, item: T, is_down: bool) {
    held.retain(|each| *each != item);
    held.extend(is_down.then_some(item));
}

pub(super) fn keys(actions: impl IntoIterator<Item = KeyAction>) -> Source {
    Source::Key { id: "person-keyboard".into(), actions: actions.into_iter().collect() }
}

fn pointer(actions: Vec<PointerAction>) -> Source {
    Source::Pointer {
        id: "person-mouse".into(),
        parameters: Some(PointerType::Mouse { keeps_clicks: true }),
        actions,
    }
}
