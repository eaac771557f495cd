//! Finding, reading and acting on elements.

mod action;
mod attempt;
mod check;
mod drag;
mod edit;
mod entry;
mod fill;
mod frames;
mod goal;
mod handle;
mod inspect;
mod keyboard;
mod locator;
mod map;
mod mouse;
mod pointer;
pub(super) mod refs;
mod report;
mod scroll;
mod select;
mod upload;
mod view;
mod wait;

pub use action::Action;
pub use frames::FrameInfo;
pub use handle::Element;
pub use keyboard::{Keys, modifiers};
pub use locator::Locator;
pub use mouse::{Mouse, tap_at, wheel_at};
pub use refs::Numbered;
pub use report::Report;
pub use select::Selection;
pub use view::HIGHLIGHT_TIME;
