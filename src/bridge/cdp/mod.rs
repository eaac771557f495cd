//! The Chrome DevTools Protocol: the connection, and one file for each domain with the commands
//! that the bridge sends and the fields that it reads.

pub mod command;
pub mod connection;
pub mod error;
pub mod event;
pub mod pipe;

pub mod browser;
pub mod digital_credentials;
pub mod dom;
pub mod emulation;
pub mod fetch;
pub mod input;
pub mod network;
pub mod page;
pub mod preload;
pub mod runtime;
pub mod security;
pub mod storage;
pub mod target;
pub mod web_authn;
