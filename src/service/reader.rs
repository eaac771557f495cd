//! Reads one client's lines, within a limit on what all clients' unfinished lines hold together.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tokio::net::unix::ReadHalf;

use crate::wire::frame::{Lines, MAX_REQUEST};
use crate::wire::{Code, Error, Result};

const MAX_TOTAL: usize = 2 * MAX_REQUEST;

/// An ordinary request is taken whatever the others hold.
const ALWAYS_ALLOWED: usize = 1 << 20;

pub struct Reader<'a> {
    read: ReadHalf<'a>,
    lines: Lines,
    /// What all connections hold, and how much of that is this one's.
    total: &'a AtomicUsize,
    counted: usize,
}

impl<'a> Reader<'a> {
    pub fn new(read: ReadHalf<'a>, total: &'a AtomicUsize) -> Self {
        Self { read, lines: Lines::default(), total, counted: 0 }
    }

    /// `None` at the end of the stream.
    pub async fn line(&mut self) -> Result<Option<Vec<u8>>> {
        loop {
            let line = self.lines.next(MAX_REQUEST)?;
            if !self.has_room() && line.is_none() {
                let message = format!(
                    "other large requests are arriving, and all together may take {} MiB; send it again",
                    MAX_TOTAL >> 20
                );
                return Err(Error::new(Code::BadRequest, message));
            }
            if line.is_some() {
                return Ok(line);
            }
            if !self.fill().await {
                return Ok(None);
            }
        }
    }

    /// Returns when the client has gone. What it sends meanwhile is kept for later.
    pub async fn hung_up(&mut self) {
        while self.lines.buffered() <= MAX_REQUEST && self.has_room() && self.fill().await {}
    }

    /// Brings the total up to date, and returns whether this connection may go on reading.
    fn has_room(&mut self) -> bool {
        let held = self.lines.buffered();
        self.total.fetch_sub(std::mem::replace(&mut self.counted, held), Relaxed);
        self.total.fetch_add(held, Relaxed) + held <= MAX_TOTAL || held <= ALWAYS_ALLOWED
    }

    async fn fill(&mut self) -> bool {
        while self.read.readable().await.is_ok() {
            let mut chunk = [0; 32 << 10];
            match self.read.try_read(&mut chunk) {
                Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => {}
                Ok(0) | Err(_) => break,
                Ok(length) => {
                    self.lines.push(&chunk[..length]);
                    return true;
                }
            }
        }
        false
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        self.total.fetch_sub(self.counted, Relaxed);
    }
}
