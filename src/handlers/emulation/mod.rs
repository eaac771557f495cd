//! The surroundings that pages see.

pub mod clock;
mod device;
pub mod screen;
pub mod settings;
