//! One chunk of a recording, on disk as it grows.

use std::path::Path;
use std::sync::mpsc;
use std::time::Instant;

use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::writer::{self, Write, Written};
use crate::bidi::protocol::network::Bytes;
use crate::files;
use crate::time::epoch_ms;
use crate::wire::{Code, Error, Result};

pub struct Spool {
    /// Counts the chunks from 0.
    pub number: usize,
    pub steps: usize,
    pub saved_steps: usize,
    began: Instant,
    /// It names the segment, so no two may have the same.
    last_segment_ms: u64,
    writer: mpsc::Sender<Write>,
}

pub struct Segment {
    began_ms: u64,
    writer: mpsc::Sender<Write>,
}

impl Segment {
    pub fn append(&self, base64: String) {
        let _ = self.writer.send(Write::Video { began_ms: self.began_ms, bytes: Bytes::Base64(base64) });
    }
}

impl Spool {
    pub async fn new(parent: &Path, number: usize, title: &str, viewport: Value) -> Result<Self> {
        let writer = files::on_file("record in", parent, writer::start).await?;
        let spool =
            Self { number, steps: 0, saved_steps: 0, began: Instant::now(), last_segment_ms: 0, writer };
        spool.trace(json!({
            "type": "context-options", "version": 8, "origin": "library",
            "libraryName": "vibium", "libraryVersion": env!("CARGO_PKG_VERSION"),
            "browserName": "chromium", "platform": std::env::consts::OS, "sdkLanguage": "javascript",
            "wallTime": epoch_ms() as u64, "monotonicTime": 0,
            "title": title, "contextId": format!("context@{number}"), "options": {"viewport": viewport},
        }));
        Ok(spool)
    }

    /// Milliseconds since the chunk began.
    pub fn now(&self) -> f64 {
        self.time_of(Instant::now())
    }

    pub fn time_of(&self, moment: Instant) -> f64 {
        moment.saturating_duration_since(self.began).as_micros() as f64 / 1000.0
    }

    /// The line that ends `call` now.
    pub fn end_of(&self, call: &str) -> Value {
        json!({"type": "after", "callId": call, "endTime": self.now()})
    }

    /// The place for a piece of video that begins now.
    pub fn new_segment(&mut self) -> Segment {
        self.last_segment_ms = (self.now() as u64).max(self.last_segment_ms + 1);
        Segment { began_ms: self.last_segment_ms, writer: self.writer.clone() }
    }

    pub fn trace(&self, line: Value) {
        self.write(Write::Trace(line));
    }

    pub fn write(&self, write: Write) {
        let _ = self.writer.send(write);
    }

    /// Adds a file whose bytes the browser has yet to send.
    pub fn write_when_ready(
        &self,
        name: String,
        bytes: impl Future<Output = Option<Bytes>> + Send + 'static,
    ) {
        let writer = self.writer.clone();
        tokio::spawn(
            async move { writer.send(Write::Resource { name, bytes: bytes.await?, line: None }).ok() },
        );
    }

    /// Returns once everything so far is on disk.
    pub fn written(&self) -> impl Future<Output = Result<Written>> + use<> {
        let (asker, answer) = oneshot::channel();
        self.write(Write::Report(asker));
        async { answer.await.map_err(|_| Error::new(Code::Internal, "the recording's writer has stopped")) }
    }
}
