//! One virtual authenticator for a user context. Chrome has one for each tab, so the bridge keeps those alike.

pub mod processor;
pub mod store;
