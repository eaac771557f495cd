//! One session as one page is shown it.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep_until};
use tokio_util::task::AbortOnDropHandle;

use crate::session::{Session, SessionCamera, TabWatcher};

/// Two commands within this time are a rush, which nobody can follow by eye.
const RUSH_TIME: Duration = Duration::from_millis(45);

/// How long the camera is off in a rush. While it is on, Chrome copies every frame, which slows commands by a quarter.
const RUSH_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Tile,
    Full,
}

impl Size {
    /// The most pixels on a picture's side, and the least time between two pictures. Each costs the browser a JPEG.
    fn limits(self) -> (u32, Duration) {
        match self {
            Self::Tile => (640, Duration::from_millis(500)),
            Self::Full => (1920, Duration::from_millis(45)),
        }
    }
}

pub struct Watched {
    pub session: Arc<Session>,
    tabs: TabWatcher,
    /// How much of the timeline the page has. `None` if it is to begin afresh.
    revision: Option<u64>,
    film: Option<Film>,
}

struct Film {
    size: Size,
    seen: Arc<Notify>,
    _task: AbortOnDropHandle<Option<()>>,
}

impl Watched {
    pub fn new(session: Arc<Session>) -> Self {
        Self { tabs: TabWatcher::new(session.clone()), session, revision: None, film: None }
    }

    pub fn describe(&mut self, memory: Option<u64>, is_held_here: bool) -> Value {
        let (session, summary) = (&self.session, self.session.summary());
        let holder = session.is_taken_over().then_some(if is_held_here { "you" } else { "other" });
        json!({
            "name": session.name, "kind": session.terms.kind.name(), "state": summary.state.name(),
            "mebibytes": memory.filter(|_| summary.pids.is_some()).map(|bytes| bytes >> 20),
            "tabs": self.tabs.tabs(), "holder": holder, "handoff": session.open_handoff(),
        })
    }

    pub fn rewind_timeline(&mut self) {
        self.revision = None;
    }

    pub fn timeline_news(&mut self) -> Option<Value> {
        let is_whole = self.revision.is_none();
        let items = self.session.log.views(|views| views.timeline.changes(self.revision.get_or_insert(0)));
        (is_whole || !items.is_empty()).then(
            || json!({"type": "timeline", "session": self.session.name, "whole": is_whole, "items": items}),
        )
    }

    /// Sends `page` pictures of this size from now on, or none.
    pub fn film(&mut self, size: Option<Size>, page: &mpsc::Sender<Value>) {
        if self.film.as_ref().map(|film| film.size) == size {
            return;
        }
        self.film = size.map(|size| {
            let seen = Arc::new(Notify::new());
            let task = tokio::spawn(send_pictures(self.session.clone(), size, seen.clone(), page.clone()));
            Film { size, seen, _task: AbortOnDropHandle::new(task) }
        });
    }

    pub fn allow_picture(&self) {
        self.film.iter().for_each(|film| film.seen.notify_one());
    }
}

/// One picture is under way at a time, so a slow page gets fewer, and never old ones.
async fn send_pictures(
    session: Arc<Session>,
    size: Size,
    seen: Arc<Notify>,
    page: mpsc::Sender<Value>,
) -> Option<()> {
    let (max_side, interval) = size.limits();
    let mut camera = SessionCamera::new(session.clone(), max_side);
    let commands = || session.log.views(|views| views.timeline.commands);
    loop {
        let picture = camera.next().await;
        let (taken, commands_before) = (Instant::now(), commands());
        let mut message = json!({"type": "picture", "session": session.name, "width": picture.width, "height": picture.height});
        message["jpeg"] = picture.jpeg.into();
        page.send(message).await.ok()?;
        sleep_until(taken + RUSH_TIME).await;
        if commands() >= commands_before + 2 {
            camera.turn_off();
            sleep_until(taken + RUSH_PAUSE).await;
        }
        tokio::join!(seen.notified(), sleep_until(taken + interval));
    }
}
