//! The `browser` module: user contexts, windows, downloads, and the browser's end.

pub mod download;
pub mod processor;
pub mod store;
pub mod window;
