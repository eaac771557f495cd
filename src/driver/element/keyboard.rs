//! Key names, and the input actions that press them.

use crate::bidi::protocol::input::{KeyAction, Source};
use crate::wire::{Error, Result};

const TAB: char = '\u{E004}';
pub const ENTER: char = '\u{E006}';
pub const ESCAPE: char = '\u{E00C}';

/// WebDriver gives keys without a character a code point of the private-use area.
const NAMED: &[(&[&str], char)] = &[
    (&["backspace"], '\u{E003}'),
    (&["tab"], TAB),
    (&["enter", "return"], ENTER),
    (&["shift"], '\u{E008}'),
    (&["control", "ctrl"], '\u{E009}'),
    (&["alt", "option"], '\u{E00A}'),
    (&["pause"], '\u{E00B}'),
    (&["escape", "esc"], ESCAPE),
    (&["space"], ' '),
    (&["pageup"], '\u{E00E}'),
    (&["pagedown"], '\u{E00F}'),
    (&["end"], '\u{E010}'),
    (&["home"], '\u{E011}'),
    (&["arrowleft", "left"], '\u{E012}'),
    (&["arrowup", "up"], '\u{E013}'),
    (&["arrowright", "right"], '\u{E014}'),
    (&["arrowdown", "down"], '\u{E015}'),
    (&["insert"], '\u{E016}'),
    (&["delete", "del"], '\u{E017}'),
    (&["meta", "command", "cmd"], '\u{E03D}'),
    (&["controlormeta"], if cfg!(target_os = "macos") { '\u{E03D}' } else { '\u{E009}' }),
];

/// The key called `name`: a single character, or a name such as `Enter`, `F5` or `KeyA`.
pub(super) fn key(name: &str) -> Result<char> {
    let single = |text: &str| text.parse::<char>().ok();
    let lower = name.to_lowercase();
    let function = lower.strip_prefix('f').and_then(|number| number.parse::<u32>().ok());
    single(name)
        .or_else(|| NAMED.iter().find(|(names, _)| names.contains(&lower.as_str())).map(|(_, key)| *key))
        .or_else(|| function.filter(|number| (1..=12).contains(number)).and_then(|number| char::from_u32(0xE030 + number)))
        .or_else(|| single(lower.strip_prefix("key").or(lower.strip_prefix("digit"))?))
        .ok_or_else(|| {
            Error::invalid(format!(
                "invalid argument: unknown key {name:?}; use one character or a name such as Enter, Tab, Escape, \
                 ArrowDown or Control+a, and `type` for text"
            ))
        })
}

/// The keys of a list such as `Control,Shift` or `Control+Shift`.
pub fn modifiers(list: &str) -> Result<Vec<char>> {
    let known = ["shift", "control", "alt", "meta"].map(|name| key(name).ok());
    let modifier = |name: &str| {
        key(name).ok().filter(|key| known.contains(&Some(*key))).ok_or_else(|| {
            Error::invalid(format!(
                "invalid modifiers value: {name} (use Alt, Control, ControlOrMeta, Meta or Shift)"
            ))
        })
    };
    list.split([',', '+', ' ']).filter(|name| !name.is_empty()).map(modifier).collect()
}

/// Key presses, as one input source of `input.performActions`.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    actions: Vec<KeyAction>,
    /// They include Enter, which is expected to do something.
    pub enters: bool,
}

impl Keys {
    /// `Enter`, `Control+a`, `Control++`, or several of them with spaces between.
    pub fn parse(text: &str) -> Result<Self> {
        let chords: Vec<_> =
            if text.trim().is_empty() { vec![text] } else { text.split_whitespace().collect() };
        chords.into_iter().try_fold(Self::default(), |keys, chord| {
            // The last character is never a separator, so that the plus key can be named.
            let last = chord.char_indices().last().map_or(0, |(index, _)| index);
            let (held, pressed) = chord.split_at(chord[..last].rfind('+').map_or(0, |plus| plus + 1));
            let chord: Result<Vec<_>> = held.split_terminator('+').chain([pressed]).map(key).collect();
            Ok(keys.chord(&chord?))
        })
    }

    /// Holds the keys down in order, and lets them go in reverse.
    pub fn chord(mut self, keys: &[char]) -> Self {
        self.enters |= keys.contains(&ENTER);
        self.actions.extend(keys.iter().copied().map(KeyAction::KeyDown));
        self.actions.extend(keys.iter().rev().copied().map(KeyAction::KeyUp));
        self
    }

    /// Presses the key called `name` again and again.
    pub fn repeated(name: &str, count: usize) -> Result<Self> {
        let key = key(name)?;
        Ok((0..count).fold(Self::default(), |keys, _| keys.chord(&[key])))
    }

    /// Holds `modifiers` down for as many ticks as another input source needs.
    pub fn holding(modifiers: &[char], ticks: usize) -> Self {
        let mut keys = Self::default().chord(modifiers);
        keys.actions.splice(modifiers.len()..modifiers.len(), vec![KeyAction::Pause; ticks]);
        keys
    }

    /// Half a press of the key called `name`.
    pub fn half(name: &str, is_down: bool) -> Result<Self> {
        let action = if is_down { KeyAction::KeyDown(key(name)?) } else { KeyAction::KeyUp(key(name)?) };
        Ok(Self { actions: vec![action], enters: false })
    }

    /// One key for each character, all of which must be tabs or [`is_typable`].
    pub fn typing(text: &str) -> Self {
        text.chars().fold(Self::default(), |keys, c| {
            keys.chord(&[match c {
                '\n' => ENTER,
                '\t' => TAB,
                c => c,
            }])
        })
    }

    pub fn source(&self) -> Source {
        Source::Key { id: "keyboard".into(), actions: self.actions.clone() }
    }
}

/// Whether a key press gives `c`. A tab would move the focus, and WebDriver's own code points
/// would press other keys.
pub fn is_typable(c: char) -> bool {
    c == '\n' || !(c.is_control() || ('\u{E000}'..='\u{E05D}').contains(&c))
}

/// Fields store every kind of line ending as a line feed.
pub fn one_line_ending(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{KeyAction, Keys};

    fn pressed(text: &str) -> String {
        let actions = Keys::parse(text).unwrap().actions;
        let down = |action| if let KeyAction::KeyDown(key) = action { Some(key) } else { None };
        actions.into_iter().filter_map(down).collect()
    }

    #[test]
    fn chords_and_sequences_are_read() {
        assert_eq!(pressed("ctrl+a Delete"), "\u{E009}a\u{E017}");
        assert_eq!(pressed("Control++"), "\u{E009}+");
        assert_eq!(
            [pressed("+"), pressed(" "), pressed("F12"), pressed("KeyA")],
            ["+", " ", "\u{E03C}", "a"]
        );
        for wrong in ["", "hello", "F13", "Control+"] {
            assert!(Keys::parse(wrong).is_err(), "{wrong:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_key_that_goes_down_comes_up(text in "(\\PC|\\+|Shift| ){0,6}") {
            if let Ok(Keys { actions, .. }) = Keys::parse(&text) {
                let downs = actions.iter().filter(|action| matches!(action, KeyAction::KeyDown(_))).count();
                prop_assert_eq!(2 * downs, actions.len());
            }
        }
    }
}
