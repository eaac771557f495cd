//! Runs the service's tasks, and stops them in order.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;

use super::listener::Listener;
use super::state::Service;
use super::{connection, health, janitor, manager};
use crate::sync::Locked;

/// Serves until `stop`, or until it is no longer needed; then every session sleeps.
pub async fn run(service: Arc<Service>, mut listener: Listener, stop: impl Future<Output = ()>) {
    let mut connections = JoinSet::new();
    let accept = async {
        while let Some(stream) = listener.accept().await {
            service.last_connection.locked().take();
            service.clients.send_modify(|clients| *clients.get_or_insert(0) += 1);
            while connections.try_join_next().is_some() {}
            connections.spawn(connection::serve(service.clone(), stream));
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
        () = until_unneeded(&service) => {}
        () = janitor::run(&service) => {}
        () = health::serve(&service) => {}
        () = manager::keep_informed(&service) => {}
    }
    manager::stopping();
    listener.close();
    service.stopping.cancel();
    tokio::join!(service.pool.suspend_all(), service.host.close_spare());
    let _ = tokio::time::timeout(Duration::from_secs(1), connections.join_all()).await;
    tracing::info!("stopped");
    std::mem::forget(service.last_connection.locked().take());
}

async fn until_unneeded(service: &Service) {
    let mut clients = service.clients.subscribe();
    while service.is_needed() {
        let _ = tokio::time::timeout(janitor::TICK, clients.changed()).await;
    }
}
