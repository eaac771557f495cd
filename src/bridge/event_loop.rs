//! The one task that runs everything in the bridge.
//!
//! After each message, from either side, it polls every job that can go on before it reads the next
//! message. So commands reach Chrome in the order they came, and the code after an `await` sees the
//! state as it was when Chrome replied.

use std::pin::pin;
use std::time::Duration;

use futures_util::future::{BoxFuture, poll_immediate};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use serde_json::Value;
use tokio::io::AsyncRead;
use tokio::sync::{mpsc, oneshot};
use tokio::task::coop::{self, Unconstrained};
use tokio_util::sync::DropGuard;

use super::browser::{download, focus};
use super::cdp::connection::Incoming;
use super::cdp::pipe::Reader;
use super::handover::{self, FrozenBridge, Thawed};
use super::ids::BROWSER;
use super::state::Bridge;
use super::{attached, dispatch, goog, target};
use crate::bidi::Presence;

/// How long commands are held back until the first tab is ready. Without the wait, a navigation
/// would overtake the tab's set-up while its renderer starts.
const FIRST_TAB_TIMEOUT: Duration = Duration::from_secs(20);

/// How long a bridge that is to freeze waits for a quiet moment.
const QUIET_TIMEOUT: Duration = Duration::from_secs(2);

/// What the bridge has to know of the browser's windows.
pub struct Windows {
    /// Chrome opens one by itself.
    pub has_first_tab: bool,
    /// The X display on which they are not to take the keyboard.
    pub display: Option<String>,
}

/// What the service asks of a bridge around an upgrade. No BiDi client can.
pub enum Order {
    Freeze(oneshot::Sender<FrozenBridge>),
    /// The guard is dropped once the events are on their way.
    Release(DropGuard),
}

type Jobs = FuturesUnordered<Unconstrained<BoxFuture<'static, ()>>>;

pub async fn run(
    bridge: Bridge,
    from_chrome: impl AsyncRead + Unpin,
    mut commands: mpsc::UnboundedReceiver<Value>,
    mut orders: mpsc::UnboundedReceiver<Order>,
    Windows { has_first_tab, display }: Windows,
    mut thawed: Option<Thawed>,
) {
    let decoder = bridge.clone();
    let mut chrome = Reader::new(from_chrome, move |message: &[u8]| {
        decoder.cdp.decode(message, |method| {
            let state = decoder.state();
            state.deferred_events.is_some() || goog::is_forwarded(&state, method)
        })
    });
    let mut jobs = Jobs::new();
    let mut first_tab_timeout = pin!(tokio::time::sleep(FIRST_TAB_TIMEOUT));
    let mut takes_commands = !has_first_tab;
    let (mut freezing, mut quiet_timeout) = (None, pin!(tokio::time::sleep(QUIET_TIMEOUT)));
    if thawed.is_none() {
        set_up_browser(&bridge);
    }
    if let Some(display) = display {
        focus::guard(&mut bridge.state(), display);
    }
    loop {
        tokio::select! {
            message = chrome.next() => match message {
                Some(Ok(message)) => receive(&bridge, message),
                Some(Err(reason)) => {
                    tracing::warn!(%reason, "the browser sent something that is not JSON");
                    break;
                }
                None => break,
            },
            command = commands.recv(), if takes_commands => match command {
                Some(command) => bridge.state().spawn(|bridge| dispatch::command(bridge, command)),
                None => return,
            },
            Some(()) = jobs.next() => {}
            () = &mut first_tab_timeout, if !takes_commands => takes_commands = true,
            Some(order) = orders.recv() => match order {
                Order::Freeze(reply) => {
                    freezing = Some(reply);
                    quiet_timeout.set(tokio::time::sleep(QUIET_TIMEOUT));
                }
                Order::Release(_done) => thawed.take().into_iter().for_each(|it| handover::release(&mut bridge.state(), it)),
            },
            () = &mut quiet_timeout, if freezing.is_some() && !quiet_timeout.is_elapsed() => {}
        }
        run_until_stalled(&bridge, &mut jobs).await;
        if freezing.is_some()
            && (quiet_timeout.is_elapsed() || handover::is_quiet(&bridge.state()))
            && let Some(unread) = chrome.unread()
            && let Some(reply) = freezing.take()
        {
            let frozen = handover::freeze(&bridge.state(), &unread);
            if bridge.cdp.flush().await && reply.send(frozen).is_ok() {
                // The pipe stays open for the next release.
                std::future::pending::<()>().await;
            }
        }
        takes_commands = takes_commands || bridge.state().targets.values().any(|target| target.is_ready);
        // Yield now and then, so that the client can drain the link while a page floods it.
        coop::consume_budget().await;
    }
    bridge.cdp.fail_all();
    while let Some(Some(())) = jobs.next().now_or_never() {}
}

fn set_up_browser(bridge: &Bridge) {
    if bridge.state().presence == Presence::Attached {
        attached::tabs::watch_for_popups(&bridge.cdp);
    } else {
        target::events::auto_attach(&bridge.state(), &BROWSER);
    }
    download::enable_events(&bridge.cdp);
}

fn receive(bridge: &Bridge, message: Incoming) {
    match message {
        Incoming::Reply { id, reply } => bridge.cdp.deliver(id, reply),
        Incoming::Event(event) => {
            let state = &mut *bridge.state();
            match &mut state.deferred_events {
                Some(deferred) => deferred.push(*event),
                None => dispatch::event(state, *event),
            }
        }
        Incoming::Ignored => {}
    }
    bridge.notify_changed();
}

/// Starts the newly spawned jobs, and polls all of them until none can go on.
async fn run_until_stalled(bridge: &Bridge, jobs: &mut Jobs) {
    loop {
        let spawned = bridge.state().take_jobs();
        let is_idle = spawned.is_empty();
        // A job that tokio's budget paused would fall behind the next message.
        jobs.extend(spawned.into_iter().map(|job| coop::unconstrained(job(bridge.clone()))));
        while let Some(Some(())) = poll_immediate(jobs.next()).await {}
        if is_idle && !bridge.state().has_jobs() {
            return;
        }
    }
}
