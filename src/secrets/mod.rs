//! Values that pages get and that we never print: where they are kept, and how they are masked.

mod mask;
mod store;
pub mod totp;
mod vault;

pub use mask::{MASK, Mask};
pub use store::Store;
pub use vault::Vault;
