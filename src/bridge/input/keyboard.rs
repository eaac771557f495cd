//! The keys that are down in a tab, and the events for pressing and releasing one.

use super::keys::{Key, NUMPAD};
use crate::bridge::cdp::input::{InputCommand, KeyEvent, KeyEventType};

const ALT: u8 = 1;
const CONTROL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;

/// A key event carries no more UTF-16 units of text than this.
const MAX_TEXT_UNITS: usize = 3;

/// On macOS the window, not the page, turns these keys into edits, so Chrome has to be told.
/// With Shift, a move also selects.
const MAC_EDITS: [(u8, &str, &str); 16] = [
    (META, "KeyA", "selectAll"),
    (META, "KeyC", "copy"),
    (META, "KeyV", "paste"),
    (META, "KeyX", "cut"),
    (META, "KeyZ", "undo"),
    (META | SHIFT, "KeyZ", "redo"),
    (META, "ArrowLeft", "moveToBeginningOfLine"),
    (META, "ArrowRight", "moveToEndOfLine"),
    (META, "ArrowUp", "moveToBeginningOfDocument"),
    (META, "ArrowDown", "moveToEndOfDocument"),
    (META, "Backspace", "deleteToBeginningOfLine"),
    (ALT, "ArrowLeft", "moveWordLeft"),
    (ALT, "ArrowRight", "moveWordRight"),
    (ALT, "Backspace", "deleteWordBackward"),
    (0, "Backspace", "deleteBackward"),
    (0, "Delete", "deleteForward"),
];

#[derive(Default)]
pub struct Keyboard {
    down: Vec<Key>,
}

impl Keyboard {
    pub fn modifiers(&self) -> u8 {
        self.down.iter().fold(0, |bits, key| match key.name.as_str() {
            "Alt" => bits | ALT,
            "Control" => bits | CONTROL,
            "Meta" => bits | META,
            "Shift" => bits | SHIFT,
            _ => bits,
        })
    }

    pub fn press(&mut self, key: Key) -> Vec<InputCommand> {
        let is_repeat = self.down.contains(&key);
        if !is_repeat {
            self.down.push(key.clone());
        }
        let key = self.as_typed(key);
        let mut event = KeyEvent { auto_repeat: is_repeat, ..self.event(KeyEventType::RawDown, &key) };
        if cfg!(target_os = "macos") {
            event.commands = Some(mac_edit(self.modifiers(), &key.code).into_iter().collect());
        }
        // With any modifier but Shift, a key is a shortcut and types nothing.
        let text = if self.modifiers() & !SHIFT == 0 { key.text() } else { None };
        match text {
            Some(text) if text.encode_utf16().count() > MAX_TEXT_UNITS => {
                return vec![InputCommand::Key(event), InputCommand::InsertText { text: text.into() }];
            }
            Some(text) => {
                event.r#type = KeyEventType::Down;
                event.text = Some(text.into());
                event.unmodified_text = Some(text.into());
            }
            None => {}
        }
        vec![InputCommand::Key(event)]
    }

    pub fn release(&mut self, key: Key) -> Option<InputCommand> {
        self.down.remove(self.down.iter().position(|down| *down == key)?);
        Some(InputCommand::Key(self.event(KeyEventType::Up, &self.as_typed(key))))
    }

    fn as_typed(&self, key: Key) -> Key {
        if self.modifiers() & SHIFT == 0 { key } else { key.shifted() }
    }

    fn event(&self, r#type: KeyEventType, key: &Key) -> KeyEvent {
        KeyEvent {
            r#type,
            key: key.name.clone(),
            code: key.code.clone(),
            windows_virtual_key_code: key.key_code,
            location: (key.location != NUMPAD).then_some(key.location),
            is_keypad: key.location == NUMPAD,
            modifiers: self.modifiers(),
            auto_repeat: false,
            text: None,
            unmodified_text: None,
            commands: None,
        }
    }
}

fn mac_edit(modifiers: u8, code: &str) -> Option<String> {
    let find = |modifiers| MAC_EDITS.iter().find(|row| row.0 == modifiers && row.1 == code).map(|row| row.2);
    let selecting = || find(modifiers & !SHIFT).filter(|edit| edit.starts_with("move"));
    find(modifiers).map(Into::into).or_else(|| selecting().map(|edit| format!("{edit}AndModifySelection")))
}
