//! A WebDriver BiDi endpoint over Chrome's DevTools pipe: no driver process and no port.
//!
//! The folders follow the modules of the BiDi specification. Imports point one way through four
//! layers, from the bottom:
//!
//! 1. Protocol types (`cdp/`, `ids`, `error`) and each module's store, which is plain data.
//! 2. `state`, which gathers the stores, and the `Bridge` handle to them.
//! 3. Each module's commands and event handlers.
//! 4. `dispatch`, which routes messages to those, and `event_loop`, which keeps them in order.

mod browser;
mod browsing_context;
mod cdp;
mod dispatch;
mod emulation;
mod envelope;
mod error;
mod event_loop;
mod events;
mod goog;
mod ids;
mod input;
mod json;
mod log;
mod macros;
mod network;
mod permissions;
mod scope;
mod script;
mod session;
mod state;
mod storage;
mod target;
#[cfg(test)]
mod tests;

use tokio::io::{AsyncRead, AsyncWrite};

use self::cdp::connection::Cdp;
use crate::bidi::Link;

/// Starts an endpoint on Chrome's `--remote-debugging-pipe`. The link ends when the pipe does, and
/// dropping the link closes the pipe, at which Chrome exits.
pub fn start(
    from_chrome: impl AsyncRead + Unpin + Send + 'static,
    to_chrome: impl AsyncWrite + Unpin + Send + 'static,
) -> Link {
    let (near, far) = Link::pair();
    tokio::spawn(event_loop::run(from_chrome, Cdp::new(to_chrome), far));
    near
}
