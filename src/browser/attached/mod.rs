//! A browser that its owner runs, reached through its DevTools WebSocket. Nothing here can signal a process.

mod connections;
mod dial;
mod instance;
mod target;

pub use instance::Attached;
pub use target::Target;
