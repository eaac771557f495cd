//! Decides what is too large to work on in the service's only thread, and runs it elsewhere.

use serde_json::Value;

/// Work on more bytes than this goes to the blocking pool. Below it, the hand-over would cost
/// about as much as the work.
pub const LARGE: usize = 256 << 10;

/// Runs `work` on the blocking pool if `size` bytes are large, and at once otherwise.
pub async fn run_if_large<T: Send + 'static>(size: usize, work: impl FnOnce() -> T + Send + 'static) -> T {
    if size <= LARGE {
        return work();
    }
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(output) => output,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and will drop this task too.
        Err(Err(_)) => std::future::pending().await,
    }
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
