//! WebDriver's table of keys, on a US keyboard.

use crate::bridge::error::{Result, invalid};

pub const NUMPAD: u8 = 3;

/// The code points that WebDriver gives to keys: `key`, `code`, `keyCode` and `location`. The digits
/// of the number pad and the function keys follow a rule instead.
const SPECIAL: [(char, &str, &str, u8, u8); 48] = [
    ('\u{E000}', "Unidentified", "", 0, 0),
    ('\u{E001}', "Cancel", "", 3, 0),
    ('\u{E002}', "Help", "Help", 47, 0),
    ('\u{E003}', "Backspace", "Backspace", 8, 0),
    ('\u{E004}', "Tab", "Tab", 9, 0),
    ('\u{E005}', "Clear", "", 12, 0),
    ('\u{E006}', "Enter", "Enter", 13, 0),
    ('\u{E007}', "Enter", "NumpadEnter", 13, 1),
    ('\u{E008}', "Shift", "ShiftLeft", 16, 1),
    ('\u{E009}', "Control", "ControlLeft", 17, 1),
    ('\u{E00A}', "Alt", "AltLeft", 18, 1),
    ('\u{E00B}', "Pause", "Pause", 19, 0),
    ('\u{E00C}', "Escape", "Escape", 27, 0),
    ('\u{E00D}', " ", "Space", 32, 0),
    ('\u{E00E}', "PageUp", "PageUp", 33, 0),
    ('\u{E00F}', "PageDown", "PageDown", 34, 0),
    ('\u{E010}', "End", "End", 35, 0),
    ('\u{E011}', "Home", "Home", 36, 0),
    ('\u{E012}', "ArrowLeft", "ArrowLeft", 37, 0),
    ('\u{E013}', "ArrowUp", "ArrowUp", 38, 0),
    ('\u{E014}', "ArrowRight", "ArrowRight", 39, 0),
    ('\u{E015}', "ArrowDown", "ArrowDown", 40, 0),
    ('\u{E016}', "Insert", "Insert", 45, 0),
    ('\u{E017}', "Delete", "Delete", 46, 0),
    ('\u{E018}', ";", "", 186, 0),
    ('\u{E019}', "=", "NumpadEqual", 187, NUMPAD),
    ('\u{E024}', "*", "NumpadMultiply", 106, NUMPAD),
    ('\u{E025}', "+", "NumpadAdd", 107, NUMPAD),
    ('\u{E026}', ",", "NumpadComma", 108, NUMPAD),
    ('\u{E027}', "-", "NumpadSubtract", 109, NUMPAD),
    ('\u{E028}', ".", "NumpadDecimal", 110, NUMPAD),
    ('\u{E029}', "/", "NumpadDivide", 111, NUMPAD),
    ('\u{E03D}', "Meta", "MetaLeft", 91, 1),
    ('\u{E040}', "ZenkakuHankaku", "", 244, 0),
    ('\u{E050}', "Shift", "ShiftRight", 16, 2),
    ('\u{E051}', "Control", "ControlRight", 17, 2),
    ('\u{E052}', "Alt", "AltRight", 18, 2),
    ('\u{E053}', "Meta", "MetaRight", 92, 2),
    ('\u{E054}', "PageUp", "Numpad9", 33, NUMPAD),
    ('\u{E055}', "PageDown", "Numpad3", 34, NUMPAD),
    ('\u{E056}', "End", "Numpad1", 35, NUMPAD),
    ('\u{E057}', "Home", "Numpad7", 36, NUMPAD),
    ('\u{E058}', "ArrowLeft", "Numpad4", 37, NUMPAD),
    ('\u{E059}', "ArrowUp", "Numpad8", 38, NUMPAD),
    ('\u{E05A}', "ArrowRight", "Numpad6", 39, NUMPAD),
    ('\u{E05B}', "ArrowDown", "Numpad2", 40, NUMPAD),
    ('\u{E05C}', "Insert", "Numpad0", 45, NUMPAD),
    ('\u{E05D}', "Delete", "NumpadDecimal", 46, NUMPAD),
];

/// The keys that print something other than a letter: plain, shifted, `code` and `keyCode`.
const PRINTING: [(char, char, &str, u8); 22] = [
    (' ', ' ', "Space", 32),
    ('0', ')', "Digit0", 48),
    ('1', '!', "Digit1", 49),
    ('2', '@', "Digit2", 50),
    ('3', '#', "Digit3", 51),
    ('4', '$', "Digit4", 52),
    ('5', '%', "Digit5", 53),
    ('6', '^', "Digit6", 54),
    ('7', '&', "Digit7", 55),
    ('8', '*', "Digit8", 56),
    ('9', '(', "Digit9", 57),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    /// `KeyboardEvent.key`.
    pub name: String,
    pub code: String,
    pub key_code: u8,
    pub location: u8,
}

impl Key {
    /// The key for one grapheme.
    pub fn of(value: &str) -> Result<Self> {
        let key = |name: &str, code: &str, key_code, location| Self {
            name: name.into(),
            code: code.into(),
            key_code,
            location,
        };
        let mut characters = value.chars();
        let character = match (characters.next(), characters.next()) {
            (Some('\n' | '\r'), None) | (Some('\r'), Some('\n')) => '\u{E006}',
            (Some('\t'), None) => '\u{E004}',
            (Some(only), None) => only,
            // Nothing in ASCII joins the character before it. Beyond that we trust the client.
            (Some(_), Some(_)) if !value.chars().skip(1).any(|it| it.is_ascii()) => {
                return Ok(key(value, "", 0, 0));
            }
            _ => return Err(invalid(format!("{value:?} is not a single key"))),
        };
        let after = |first: char| (character as u32 - first as u32) as u8;
        let special = SPECIAL.iter().find(|row| row.0 == character);
        let printing = PRINTING.iter().find(|row| row.0 == character || row.1 == character);
        Ok(match (character, special, printing) {
            (_, Some(&(_, name, code, key_code, location)), _) => key(name, code, key_code, location),
            (_, _, Some(&(_, _, code, key_code))) => key(value, code, key_code, 0),
            ('\u{E01A}'..='\u{E023}', ..) => {
                let digit = after('\u{E01A}');
                key(&digit.to_string(), &format!("Numpad{digit}"), 96 + digit, NUMPAD)
            }
            ('\u{E031}'..='\u{E03C}', ..) => {
                let name = format!("F{}", after('\u{E031}') + 1);
                key(&name, &name, 112 + after('\u{E031}'), 0)
            }
            ('a'..='z' | 'A'..='Z', ..) => {
                let capital = character.to_ascii_uppercase();
                key(value, &format!("Key{capital}"), capital as u8, 0)
            }
            _ => key(value, "", 0, 0),
        })
    }

    /// The same key while Shift is down.
    pub fn shifted(mut self) -> Self {
        if self.code.starts_with("Key") {
            self.name.make_ascii_uppercase();
        } else if let Some((_, shifted, ..)) = PRINTING.iter().find(|row| row.2 == self.code) {
            self.name = shifted.to_string();
        }
        self
    }

    /// What the key types. Names such as `Home` are the only ones with several ASCII characters.
    pub fn text(&self) -> Option<&str> {
        match self.name.as_str() {
            "Enter" => Some("\r"),
            name => (name.len() == 1 || !name.is_ascii()).then_some(name),
        }
    }
}
