//! Vibium as a system service. The binaries are the product; this library is not an API.

mod bidi;
mod blocking;
mod bridge;
mod browser;
mod client;
mod codegen;
mod command;
mod daemon;
mod driver;
mod events;
mod fence;
mod files;
mod handlers;
mod http;
mod injected;
mod lock;
mod mcp;
mod metrics;
mod model;
mod network;
mod os;
mod paths;
mod persist;
mod record;
mod runtime;
mod sdk;
mod secrets;
mod service;
mod session;
mod settings;
mod sync;
mod text;
mod time;
mod token;
mod tools;
mod upstream;
mod watch;
mod wire;

#[doc(hidden)]
pub use {client::main as client_main, daemon::main as service_main};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Property tests use one seed, so that a failure is the same on every machine.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(26_821), failure_persistence: None, ..Config::default() }
}
