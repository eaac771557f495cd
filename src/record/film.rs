//! Films the current tab into a recording, in segments: the browser makes one video of one tab at a time, and holds
//! its latest frames back until that ends.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::spool::Segment;
use crate::bidi::{ScreenRecording, VideoLimits};
use crate::driver::{Tab, Workspace};
use crate::events::Cursor;
use crate::model::SessionEvent;
use crate::wire::{Code, Error, Result};

const READ_INTERVAL: Duration = Duration::from_millis(500);

/// How long a segment goes on after a command or a navigation, and otherwise. A crash loses the frames that are held
/// back, and each new segment costs a whole picture.
const HOLD_AFTER_ACTIVITY: Duration = Duration::from_millis(1500);
const HOLD_OTHERWISE: Duration = Duration::from_secs(10);

/// How long the browser may take to begin or end a segment.
const PATIENCE: Duration = Duration::from_secs(5);

/// Films one browser until it is dropped.
pub struct Film {
    flushes: mpsc::UnboundedSender<oneshot::Sender<()>>,
    _task: AbortOnDropHandle<Option<()>>,
}

struct Filming<F> {
    workspace: Workspace,
    limits: VideoLimits,
    new_segment: F,
    events: Cursor,
    flushes: mpsc::UnboundedReceiver<oneshot::Sender<()>>,
}

/// Fails if the browser of `tab` makes no videos.
pub async fn check(tab: &Tab, limits: VideoLimits) -> Result<()> {
    tab.record_screen(limits).await.map(drop).map_err(|error| match error.code {
        Code::Crashed => error,
        _ => Error::new(
            Code::Unsupported,
            "video unavailable: only a current Chrome encodes video; leave out --video",
        ),
    })
}

impl Film {
    /// `new_segment` gives the place for a segment that begins now.
    pub fn start(
        workspace: Workspace,
        limits: VideoLimits,
        new_segment: impl Fn() -> Option<Segment> + Send + Sync + 'static,
    ) -> Self {
        let events = workspace.log().cursor(|event| {
            matches!(event, SessionEvent::StateChanged | SessionEvent::Moved(_) | SessionEvent::Private(_))
        });
        let (sender, flushes) = mpsc::unbounded_channel();
        let filming = Filming { workspace, limits, new_segment, events, flushes };
        Self { flushes: sender, _task: AbortOnDropHandle::new(tokio::spawn(filming.run())) }
    }

    /// Returns once all that has been filmed is with the writer, and the next segment has begun.
    pub fn flush(&self) -> impl Future<Output = ()> + use<> {
        let (done, flushed) = oneshot::channel();
        let _ = self.flushes.send(done);
        async { _ = timeout(PATIENCE * 2, flushed).await }
    }
}

impl<F: Fn() -> Option<Segment>> Filming<F> {
    async fn run(mut self) -> Option<()> {
        let mut flush = None;
        while !self.workspace.browser().is_disconnected() {
            let tab = self.workspace.current_tab();
            let superseded = tab.superseded();
            let recording = if self.is_private() {
                None
            } else {
                timeout(PATIENCE, tab.record_screen(self.limits)).await.ok()
            };
            let segment = (self.new_segment)()?;
            // Whoever waits is told by the drop.
            drop(flush.take());
            // So are those who have asked meanwhile. A segment that ended before its first picture would be black.
            while self.flushes.try_recv().is_ok() {}
            let Some(Ok(mut recording)) = recording else {
                flush = timeout(READ_INTERVAL / 2, self.flushes.recv()).await.ok().flatten();
                while self.events.try_next().is_some() {}
                continue;
            };
            flush = self.follow(&recording, &segment, superseded).await;
            let finish = async {
                recording.stop().await.ok()?;
                copy(&recording, &segment).await
            };
            let _ = timeout(PATIENCE, finish).await;
        }
        None
    }

    fn is_private(&self) -> bool {
        self.workspace.current_frame().is_private()
    }

    /// Copies what the browser writes until the segment is to end. Returns the flush that asks for that, if one does.
    async fn follow(
        &mut self,
        recording: &ScreenRecording,
        segment: &Segment,
        superseded: impl Future<Output = ()>,
    ) -> Option<oneshot::Sender<()>> {
        let mut superseded = std::pin::pin!(superseded);
        let (mut next_read, mut give_up) = (Instant::now() + READ_INTERVAL, Instant::now() + HOLD_OTHERWISE);
        while !self.is_private() && Instant::now() < give_up {
            tokio::select! {
                asked = self.flushes.recv() => return asked,
                () = &mut superseded => break,
                () = self.events.ready() => {
                    while self.events.try_next().is_some() {}
                    give_up = give_up.min(Instant::now() + HOLD_AFTER_ACTIVITY);
                }
                () = sleep_until(next_read.min(give_up)) => {
                    timeout(PATIENCE, copy(recording, segment)).await.ok()??;
                    next_read = Instant::now() + READ_INTERVAL;
                }
            }
        }
        None
    }
}

async fn copy(recording: &ScreenRecording, segment: &Segment) -> Option<()> {
    loop {
        let base64 = recording.read().await.ok()?.data;
        if base64.is_empty() {
            return Some(());
        }
        segment.append(base64);
    }
}
