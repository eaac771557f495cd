//! The async runtime of `vibiumd`.

use tokio::signal::unix::{SignalKind, signal};

use crate::wire::{Code, Error, Result};

/// One thread is enough, since the browsers do the work; it keeps the service small, and saves every
/// command a hop between threads. Whatever could hold it up goes through `blocking`.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(8).build();
    let runtime = runtime.map_err(|reason| Error::new(Code::Internal, format!("cannot start: {reason}")))?;
    let result = runtime.block_on(work);
    // A thread may be blocked on standard input for good.
    runtime.shutdown_background();
    result
}

/// Catches SIGINT and SIGTERM from now on. The future returns at the first.
pub fn interrupted() -> Result<impl Future<Output = ()>> {
    let catch = |kind| {
        signal(kind).map_err(|reason| Error::new(Code::Internal, format!("cannot handle signals: {reason}")))
    };
    let (mut interrupt, mut terminate) = (catch(SignalKind::interrupt())?, catch(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
