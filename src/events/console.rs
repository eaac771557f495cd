//! A console message or an uncaught error.

use serde::Serialize;

use super::console_text;
use super::latest::MAX_CHARS;
use crate::bidi::protocol::log::{self, EntryType, LogEntry};
use crate::model::urls::brief;
use crate::text::cut;

/// Serializes as `console --json` prints it.
#[derive(Serialize)]
pub struct ConsoleMessage {
    pub level: Level,
    kind: Kind,
    pub text: String,
    /// `url:line`
    source: Option<String>,
    time: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Console,
    /// An error that nothing caught.
    Exception,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Info => "info",
            Self::Warn => "warn",
            Self::Error => "error",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Debug, Self::Info, Self::Warn, Self::Error].into_iter().find(|level| level.name() == name)
    }
}

impl ConsoleMessage {
    pub fn new(entry: &LogEntry) -> Self {
        let frame = entry.stack_trace.call_frames.first().filter(|frame| !frame.url.is_empty());
        Self {
            level: match entry.level {
                log::Level::Debug => Level::Debug,
                log::Level::Warn => Level::Warn,
                log::Level::Error => Level::Error,
                log::Level::Info | log::Level::Other(_) => Level::Info,
            },
            kind: if entry.kind == EntryType::Exception { Kind::Exception } else { Kind::Console },
            text: cut(&console_text::of(entry, MAX_CHARS), MAX_CHARS),
            source: frame
                .map(|frame| format!("{}:{}", brief(&frame.url), frame.line_number.max(0).saturating_add(1))),
            time: entry.timestamp,
        }
    }

    pub fn is_exception(&self) -> bool {
        self.kind == Kind::Exception
    }

    /// Further lines are indented, so that a page cannot forge an entry.
    pub fn line(&self) -> String {
        let uncaught = if self.is_exception() { "Uncaught " } else { "" };
        let source = self.source.as_ref().filter(|_| self.level == Level::Error);
        let source = source.map(|source| format!(" ({source})")).unwrap_or_default();
        format!("[{}] {uncaught}{}{source}", self.level.name(), self.text).replace(['\n', '\r'], "\n    ")
    }
}
