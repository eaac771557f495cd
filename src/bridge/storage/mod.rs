//! The `storage` module: cookies.

pub mod cookie;
pub mod processor;
