//! Tests that drive the real binaries and a real browser. `handlers` has the tests of each command.

mod codegen;
mod examples;
mod firefox;
mod handlers;
mod install;
mod kinds;
mod layers;
mod libraries;
mod mcp;
mod network;
mod recovery;
mod remote;
mod serve;
mod service;
mod sharing;
mod support;
mod upgrade;
mod watch;
