//! Tabs, frames, navigations, dialogs and downloads as plain data. [`Model::apply`] takes a browser's
//! event and gives session events. Nothing here awaits, locks or does I/O.

mod apply;
mod dialog;
mod downloads;
mod emulation;
mod event;
mod geometry;
mod navigation;
#[cfg(test)]
mod tests;
mod tree;
pub mod urls;

pub use dialog::Dialog;
pub use downloads::split_file_name;
pub use emulation::{Emulation, FakeClock, Viewport};
pub use event::{Move, SessionEvent, Settler};
pub use geometry::{Area, Placed, Point};
pub use navigation::{Navigation, Phase};
pub use tree::Model;
