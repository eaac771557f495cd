//! Looking into requests, faking their responses and adding to them.

pub mod access;
pub mod filter;
pub mod har;
mod header;
pub mod request;
pub mod routes;
