//! A session's event log. Everything that happens is appended once, and nobody who reads takes
//! anything from another reader.

mod console;
mod console_text;
mod latest;
mod log;
mod notices;
mod requests;
mod sockets;
mod timeline;
mod views;

pub use console::{ConsoleMessage, Level};
pub use latest::{Latest, MAX_ENTRIES};
pub use log::{Cursor, EventLog, Next};
pub use notices::Inbox;
pub use requests::{POSTED_BUDGET, Request, TYPES};
pub use timeline::{End, ItemKind};
pub use views::Reader;
