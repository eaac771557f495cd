//! Chrome's pipe: JSON messages, each ended by a NUL. Large messages are parsed and serialized on
//! the blocking pool, and later ones wait for them, so the order is kept in both directions.

use std::io;
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, BufWriter};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinHandle, spawn_blocking};

use crate::blocking::LARGE;

/// How many bytes Linux buffers in a pipe.
const PIPE_CAPACITY: usize = 64 << 10;

/// Reads messages and decodes each with `F`.
pub struct Reader<R, F, T> {
    pipe: BufReader<R>,
    decode: Arc<F>,
    /// The part of the next message that has been read.
    message: Vec<u8>,
    /// A large message that is on the blocking pool.
    decoding: Option<JoinHandle<T>>,
}

impl<R, F, T> Reader<R, F, T>
where
    R: AsyncRead + Unpin,
    F: Fn(&[u8]) -> T + Send + Sync + 'static,
    T: Send + 'static,
{
    pub fn new(pipe: R, decode: F) -> Self {
        let pipe = BufReader::with_capacity(PIPE_CAPACITY, pipe);
        Self { pipe, decode: Arc::new(decode), message: Vec::new(), decoding: None }
    }

    /// The next message, or `None` when the pipe ends. Safe to cancel.
    pub async fn next(&mut self) -> Option<T> {
        if self.decoding.is_none() {
            self.pipe.read_until(0, &mut self.message).await.ok()?;
            self.message.pop_if(|last| *last == 0)?;
            if self.message.len() <= LARGE {
                let decoded = (self.decode)(&self.message);
                self.message.clear();
                self.message.shrink_to(PIPE_CAPACITY);
                return Some(decoded);
            }
            let decode = self.decode.clone();
            let message = std::mem::take(&mut self.message);
            self.decoding = Some(spawn_blocking(move || decode(&message)));
        }
        let decoded = self.decoding.as_mut()?.await;
        self.decoding = None;
        decoded.ok()
    }

    /// The bytes that have left the pipe and are in no message yet. `None` while a large message is being decoded.
    pub fn unread(&self) -> Option<Vec<u8>> {
        self.decoding.is_none().then(|| [&self.message, self.pipe.buffer()].concat())
    }
}

enum Queued {
    Encoded(Vec<u8>),
    Large(Box<dyn FnOnce() -> Vec<u8> + Send>),
    Flush(oneshot::Sender<()>),
}

/// Writes messages in the order in which they were queued. Dropping it closes the pipe.
pub struct Writer(mpsc::UnboundedSender<Queued>);

impl Writer {
    pub fn new(pipe: impl AsyncWrite + Unpin + Send + 'static) -> Self {
        let (sender, queue) = mpsc::unbounded_channel();
        tokio::spawn(write_queue(BufWriter::new(pipe), queue));
        Self(sender)
    }

    /// Queues the message that `encode` makes, which has roughly `size` bytes.
    pub fn write(&self, size: usize, encode: impl FnOnce() -> Vec<u8> + Send + 'static) {
        let message = if size > LARGE { Queued::Large(Box::new(encode)) } else { Queued::Encoded(encode()) };
        // If the pipe is broken, the reader finds that out too.
        let _ = self.0.send(message);
    }

    /// Returns when all that has been queued is in the pipe, and whether that worked.
    pub async fn flush(&self) -> bool {
        let (done, flushed) = oneshot::channel();
        self.0.send(Queued::Flush(done)).is_ok() && flushed.await.is_ok()
    }
}

async fn write_queue(
    mut pipe: impl AsyncWrite + Unpin,
    mut queue: mpsc::UnboundedReceiver<Queued>,
) -> io::Result<()> {
    while let Some(message) = queue.recv().await {
        let bytes = match message {
            Queued::Encoded(bytes) => bytes,
            Queued::Large(encode) => {
                pipe.flush().await?;
                spawn_blocking(encode).await?
            }
            Queued::Flush(done) => {
                pipe.flush().await?;
                let _ = done.send(());
                continue;
            }
        };
        pipe.write_all(&bytes).await?;
        pipe.write_all(b"\0").await?;
        // Messages that were queued together reach Chrome in one write.
        if queue.is_empty() {
            pipe.flush().await?;
        }
    }
    Ok(())
}
