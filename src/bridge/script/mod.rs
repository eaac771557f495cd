//! The `script` module: realms, calls into them, and what pages send unasked.

pub mod channel;
pub mod console;
pub mod console_queue;
pub mod evaluate;
pub mod local_value;
pub mod preload;
pub mod realms;
pub mod remote_value;
pub mod shared_reference;
pub mod store;
