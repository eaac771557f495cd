//! Runs the service's tasks, and stops them in order.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::handover::Handover;
use super::listener::Listener;
use super::state::Service;
use super::{connection, download_guard, health, janitor, manager, memory_guard};
use crate::session::FrozenPool;
use crate::sync::Locked;
use crate::wire::Result;

/// How long the clients get to take their last replies.
const LAST_REPLIES: Duration = Duration::from_secs(1);

/// Serves until `stop`, or until it is no longer needed; then every session sleeps. After a request for an upgrade
/// it returns only if that has failed.
pub async fn run(
    service: Arc<Service>,
    mut listener: Listener,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    let (mut connections, mut stop) = (JoinSet::new(), std::pin::pin!(stop));
    let accept = async {
        while let Some(stream) = listener.accept().await {
            service.last_connection.locked().take();
            service.clients.send_modify(|clients| *clients.get_or_insert(0) += 1);
            while connections.try_join_next().is_some() {}
            connections.spawn(connection::serve(service.clone(), stream));
        }
    };
    tokio::select! {
        biased;
        () = service.stopping.cancelled() => {}
        () = accept => {}
        () = &mut stop => {}
        () = until_unneeded(&service) => {}
        () = janitor::run(&service) => {}
        () = memory_guard::run(&service) => {}
        () = download_guard::run(&service) => {}
        () = health::serve(&service) => {}
        () = manager::keep_informed(&service) => {}
    }
    let successor = service.successor.locked().take();
    if let Some(successor) = successor {
        // New clients wait in the socket's queue, and those that were held back join them.
        let _ = tokio::join!(timeout(LAST_REPLIES, connections.join_all()), service.host.close_spare());
        let pool = FrozenPool::of(service.pool.sessions()).await;
        let stays = service.stays.load(Ordering::Relaxed);
        let is_to_stop = stop.now_or_never().is_some();
        return Err(Handover { is_to_stop, ..listener.handover(stays, pool) }.pass_to(successor));
    }
    manager::stopping();
    listener.close();
    service.stopping.cancel();
    tokio::join!(service.pool.suspend_all(), service.host.close_spare());
    let _ = timeout(LAST_REPLIES, connections.join_all()).await;
    tracing::info!("stopped");
    std::mem::forget(service.last_connection.locked().take());
    Ok(())
}

async fn until_unneeded(service: &Service) {
    let mut clients = service.clients.subscribe();
    while service.is_needed() {
        let _ = timeout(janitor::TICK, clients.changed()).await;
    }
}
