//! What a command has to tell its client while it still waits, such as that a person must act.

use tokio::sync::mpsc::UnboundedSender;

use crate::wire::Progress;

tokio::task_local! {
    /// A command runs on its client's connection task.
    static LISTENER: UnboundedSender<Progress>;
}

pub fn reported_to<T>(
    listener: UnboundedSender<Progress>,
    command: impl Future<Output = T>,
) -> impl Future<Output = T> {
    LISTENER.scope(listener, command)
}

pub(super) fn tell(message: impl Into<String>) {
    send(Progress::Message(message.into()));
}

pub(super) fn send(progress: Progress) {
    let _ = LISTENER.try_with(|listener| listener.send(progress));
}
