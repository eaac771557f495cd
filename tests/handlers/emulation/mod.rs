//! The commands that change what a page sees of its surroundings.

mod clock;
mod settings;
mod window;
