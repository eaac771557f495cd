//! The `session` module. The pipe is the session: it needs no `session.new`, and ends with the browser.

pub mod processor;
pub mod subscriptions;
