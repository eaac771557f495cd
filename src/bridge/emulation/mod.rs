//! The `emulation` module, and the settings of other modules that work the same way: the viewport,
//! extra headers and the cache.

pub mod identity;
pub mod overrides;
pub mod processor;
pub mod store;
