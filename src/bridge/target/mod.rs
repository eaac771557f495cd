//! Chrome's targets (tabs, out-of-process frames and workers) and the sessions that reach them.

pub mod events;
pub mod shared_worker;
pub mod store;
