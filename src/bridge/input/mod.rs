//! The `input` module: keys, pointers, wheels and files.

mod actions;
pub mod files;
mod keyboard;
mod keys;
mod player;
mod pointer;
pub mod processor;
pub mod store;
