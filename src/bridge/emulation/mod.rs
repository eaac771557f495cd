//! The `emulation` module, and the settings of other modules that work the same way: the viewport,
//! extra headers, the cache and the virtual wallet.

pub mod identity;
pub mod overrides;
pub mod processor;
pub mod store;
pub mod wallet;
