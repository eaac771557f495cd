//! The service: its socket, its pool of sessions, and what it tells its manager and monitoring.

mod admission;
mod connection;
mod download_guard;
mod handler;
pub mod handover;
mod health;
mod health_address;
mod janitor;
pub mod leftovers;
mod listener;
mod logging;
mod main_loop;
mod manager;
mod memory_guard;
pub mod offline;
mod pool;
mod reader;
pub mod report;
pub mod startup;
mod state;
mod upgrade;

pub use state::{Service, Stream, Subject};
