//! The `network` module: the events of requests, intercepts, and the bodies that clients collect.

mod challenges;
pub mod collect;
pub mod data;
pub mod events;
pub mod intercept;
mod pattern;
pub mod pause_events;
mod raw_headers;
pub mod report;
mod request;
pub mod resume;
pub mod store;
