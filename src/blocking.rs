//! Keeps slow work off the service's one thread, where it would hold up every session.

use serde_json::Value;

/// Below this many bytes, parsing or encoding takes less time than handing it to another thread.
pub const LARGE: usize = 256 << 10;

/// Runs `work` on the blocking pool. It starts at once, and goes on if the future is dropped.
pub fn run<T, F>(work: F) -> impl Future<Output = T> + use<T, F>
where
    T: Send + 'static,
    F: FnOnce() -> T + Send + 'static,
{
    let task = tokio::task::spawn_blocking(work);
    async move {
        match task.await.map_err(tokio::task::JoinError::try_into_panic) {
            Ok(result) => result,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            // The runtime is shutting down, and will drop the caller too.
            Err(Err(_)) => std::future::pending().await,
        }
    }
}

/// [`run`] if `work` goes through enough `bytes` to be worth it, and otherwise runs it in place.
pub async fn if_large<T: Send + 'static>(bytes: usize, work: impl FnOnce() -> T + Send + 'static) -> T {
    if bytes <= LARGE { work() } else { run(work).await }
}

/// Roughly how many bytes `value` has as JSON. Counting stops soon after [`LARGE`].
pub fn json_size(value: &Value) -> usize {
    /// Stands for a scalar, or for the punctuation around anything else.
    const OVERHEAD: usize = 4;
    let contents = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => sum_until_large(items.iter().map(json_size)),
        Value::Object(fields) => sum_until_large(fields.iter().map(|(key, it)| key.len() + json_size(it))),
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    };
    OVERHEAD + contents
}

fn sum_until_large(sizes: impl Iterator<Item = usize>) -> usize {
    let mut total = 0;
    for size in sizes {
        total += size;
        if total > LARGE {
            break;
        }
    }
    total
}
