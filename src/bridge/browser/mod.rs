//! The `browser` module: user contexts, windows and their focus, downloads, and the browser's end.

pub mod download;
pub mod focus;
pub mod processor;
mod proxy;
pub mod store;
pub mod window;
