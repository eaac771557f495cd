//! The surroundings that pages see.

pub mod clock;
pub mod screen;
pub mod settings;
