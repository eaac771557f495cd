//! The commands, replies and events that we use, in files that follow the specification's modules.
//! Each type has only the fields that we need, and ignores the others.

pub mod attached;
pub mod browser;
pub mod browsing_context;
mod command;
pub mod emulation;
pub mod goog;
pub mod ids;
pub mod input;
pub mod log;
pub(super) mod macros;
pub mod network;
pub mod passkeys;
pub mod permissions;
pub mod script;
pub mod session;
pub mod storage;

pub use command::Command;
