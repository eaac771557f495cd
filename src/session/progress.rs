//! What a command has to tell its client while it still waits, such as that a person must act.

use tokio::sync::mpsc::UnboundedSender;

tokio::task_local! {
    /// A command runs on its client's connection task.
    static LISTENER: UnboundedSender<String>;
}

pub fn reported_to<T>(
    listener: UnboundedSender<String>,
    command: impl Future<Output = T>,
) -> impl Future<Output = T> {
    LISTENER.scope(listener, command)
}

pub(super) fn tell(message: impl Into<String>) {
    let _ = LISTENER.try_with(|listener| listener.send(message.into()));
}
