//! The service's one connection to each browser that sessions attach to, so that its owner is asked once.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;

use super::dial::{Dialled, dial};
use crate::browser::remote::address::Address;
use crate::sync::Locked;

/// How long a connection that a person has allowed outlasts its last session. Any other closes with that, since a
/// provider may charge for it.
const LINGER: Duration = Duration::from_secs(30 * 60);

static CONNECTIONS: Mutex<Vec<Arc<Connection>>> = Mutex::new(Vec::new());

struct Connection {
    address: Address,
    status: watch::Sender<Status>,
}

#[derive(Default)]
struct Status {
    users: usize,
    /// `None` while the handshake lasts.
    outcome: Option<Result<Dialled, String>>,
}

/// One session's share of a connection.
pub struct Share(Arc<Connection>);

impl Drop for Share {
    fn drop(&mut self) {
        self.0.status.send_modify(|status| status.users -= 1);
    }
}

impl Share {
    /// Begins to connect, unless the service has or is about to have a connection there.
    pub fn of(address: Address, path: Option<String>) -> Self {
        let mut connections = CONNECTIONS.locked();
        let is_usable = |known: &&Arc<Connection>| {
            let is_open =
                |outcome: &Result<Dialled, _>| outcome.as_ref().is_ok_and(|it| !it.socket.is_closed());
            known.address == address && known.status.borrow().outcome.as_ref().is_none_or(is_open)
        };
        let known = connections.iter().find(is_usable).cloned();
        let connection = known
            .clone()
            .unwrap_or_else(|| Arc::new(Connection { address, status: watch::Sender::default() }));
        connection.status.send_modify(|status| status.users += 1);
        if known.is_none() {
            connections.push(connection.clone());
            tokio::spawn(keep(connection.clone(), path));
        }
        Self(connection)
    }

    pub async fn dialled(&self) -> Result<Dialled, String> {
        let mut changes = self.0.status.subscribe();
        loop {
            if let Some(outcome) = &changes.borrow_and_update().outcome {
                return outcome.clone();
            }
            let _ = changes.changed().await;
        }
    }
}

/// The handshake goes on when a command has given up, so that the next one does not ask the owner a second time.
async fn keep(connection: Arc<Connection>, path: Option<String>) {
    let outcome = dial(&connection.address, path.as_deref()).await;
    connection.status.send_modify(|status| status.outcome = Some(outcome.clone()));
    if let Ok(Dialled { socket, asks_consent }) = outcome {
        let linger = if asks_consent { LINGER } else { Duration::ZERO };
        let mut changes = connection.status.subscribe();
        let unused = async {
            loop {
                drop(changes.wait_for(|status| status.users == 0).await);
                if timeout(linger, changes.wait_for(|status| status.users > 0)).await.is_err() {
                    return;
                }
            }
        };
        tokio::select! {
            () = socket.closed() => {}
            () = unused => socket.close(),
        }
    }
    CONNECTIONS.locked().retain(|each| !Arc::ptr_eq(each, &connection));
}
