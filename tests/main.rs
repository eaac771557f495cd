//! Tests that drive the real binaries and a real browser. `handlers` has the tests of each command.

mod checkpoints;
mod examples;
mod firefox;
mod handlers;
mod installing;
mod libraries;
mod mcp;
mod recovery;
mod remote;
mod remote_faults;
mod service;
mod serving;
mod support;
