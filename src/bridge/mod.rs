//! A WebDriver BiDi endpoint over Chrome's DevTools pipe, with no driver process and no port, or over the
//! DevTools WebSocket of a browser that somebody else runs.
//!
//! The folders follow the modules of the BiDi specification. Imports point one way through four
//! layers, from the bottom:
//!
//! 1. Protocol types (`cdp/`, `ids`, `error`) and each module's store, which is plain data.
//! 2. `state`, which gathers the stores, and the `Bridge` handle to them.
//! 3. Each module's commands and event handlers.
//! 4. `dispatch`, which routes messages to those, and `event_loop`, which keeps them in order.

mod attached;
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
mod handover;
mod ids;
mod input;
mod json;
mod log;
mod log_text;
mod macros;
mod network;
mod outbox;
mod params;
mod passkeys;
mod permissions;
mod scope;
mod script;
mod session;
mod socket;
mod speculation;
mod state;
mod storage;
mod target;
#[cfg(test)]
mod tests;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::DropGuard;

use self::attached::store::HeldTabs;
use self::cdp::connection::Cdp;
use self::event_loop::Order;
pub use self::event_loop::Windows;
pub use self::handover::FrozenBridge;
pub use self::ids::new_uuid;
pub use self::socket::SharedSocket;
use self::state::Bridge;
use crate::bidi::{Link, Presence};

/// Starts an endpoint on Chrome's `--remote-debugging-pipe`, or goes on from the one that was `frozen` on it. The link
/// ends when the pipe does, and dropping the link closes the pipe, at which Chrome exits.
pub fn start(
    from_chrome: impl AsyncRead + Unpin + Send + 'static,
    to_chrome: impl AsyncWrite + Unpin + Send + 'static,
    presence: Presence,
    windows: Windows,
    frozen: Option<FrozenBridge>,
) -> (Link, Control) {
    let (near, Link { tx, rx }) = Link::pair();
    let (control, orders) = mpsc::unbounded_channel();
    let bridge = Bridge::new(Cdp::new(to_chrome), tx, presence, HeldTabs::default());
    let unread = std::io::Cursor::new(frozen.as_ref().map(FrozenBridge::unread).unwrap_or_default());
    let thawed = frozen.map(|frozen| frozen.thaw(&mut bridge.state()));
    tokio::spawn(event_loop::run(bridge, unread.chain(from_chrome), rx, orders, windows, thawed));
    (near, Control(control))
}

/// The service's hold on a bridge, for an upgrade.
#[derive(Clone)]
pub struct Control(mpsc::UnboundedSender<Order>);

impl Control {
    /// Stops the bridge for good, with its pipe open. `None` if the browser is gone.
    pub async fn freeze(&self) -> Option<FrozenBridge> {
        let (reply, frozen) = oneshot::channel();
        self.0.send(Order::Freeze(reply)).ok()?;
        frozen.await.ok()
    }

    /// Lets the events through that a bridge has deferred since it went on from a frozen one.
    pub fn release(&self, done: DropGuard) {
        let _ = self.0.send(Order::Release(done));
    }
}
