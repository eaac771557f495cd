//! The service's half of one page: it tells of the sessions, and passes on what the person does.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::watched::{Size, Watched};
use crate::service::{Service, Stream, report};
use crate::session::{Input, Person};
use crate::wire::{Request, Result};

/// How often the sessions and the open timeline are looked at. Commands in between share one message.
const TICK: Duration = Duration::from_millis(100);

/// Measuring memory reads every process.
const MEMORY_INTERVAL: Duration = Duration::from_secs(5);

/// How many of the person's inputs, and of the prompts for them, may wait.
const BACKLOG: usize = 1024;

/// How long a slow page gets to work off the input of a person who hands back.
const CATCH_UP_TIME: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Message {
    Look(Look),
    /// The last picture of the session has been drawn, and another may come.
    Seen {
        session: String,
    },
    Take {
        session: String,
    },
    Release {},
    Answer {
        session: String,
        since: f64,
        done: bool,
    },
    #[serde(untagged)]
    Input(Input),
}

/// What the page shows.
#[derive(Default, Deserialize)]
struct Look {
    /// If not, it gets no pictures.
    visible: bool,
    open: Option<String>,
    /// The sessions whose tiles are in sight.
    tiles: Vec<String>,
}

struct Viewer {
    request: Request,
    service: Arc<Service>,
    page: mpsc::Sender<Value>,
    look: Look,
    sessions: BTreeMap<String, Watched>,
    /// What the page was last told of them.
    told: Value,
    hold: Option<Hold>,
}

/// The session that the person has taken over. Dropping it hands that back.
struct Hold {
    session: String,
    inputs: mpsc::Sender<Input>,
    task: AbortOnDropHandle<Result<()>>,
}

/// Until the page goes.
pub async fn run(request: Request, service: Arc<Service>, Stream { mut commands, client: page }: Stream) {
    let (listing, measured) = watch::channel(Value::Null);
    let _measuring = AbortOnDropHandle::new(tokio::spawn(measure(service.clone(), listing)));
    service.host.viewers.send_modify(|viewers| viewers.connected += 1);
    let mut viewer = Viewer {
        request,
        service,
        page,
        look: Look::default(),
        sessions: BTreeMap::new(),
        told: Value::Null,
        hold: None,
    };
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    viewer.send(json!({"type": "connected"})).await;
    while !viewer.service.stopping.is_cancelled() {
        tokio::select! {
            _ = ticks.tick() => {
                let listed = measured.borrow().clone();
                viewer.update(&listed).await;
            }
            message = commands.recv() => match message.map(serde_json::from_value) {
                Some(Ok(message)) => viewer.receive(message).await,
                // serde's own words could quote what was typed.
                Some(Err(_)) => viewer.fail("the service does not know that message").await,
                None => {
                    viewer.let_go().await;
                    return;
                }
            },
        }
    }
}

/// Keeps `listing` as `vibium sessions --json` has it.
async fn measure(service: Arc<Service>, listing: watch::Sender<Value>) {
    let browsers = || {
        service.pool.sessions().iter().map(|it| it.summary().pids.map(|it| it.browser)).collect::<Vec<_>>()
    };
    loop {
        let before = browsers();
        listing.send_replace(report::sessions(&service.host.paths, &service.pool.sessions()).await.json());
        for _ in 0..MEMORY_INTERVAL.as_secs() {
            sleep(Duration::from_secs(1)).await;
            if browsers() != before {
                break;
            }
        }
    }
}

impl Viewer {
    /// Waits for a page that does not read, which so costs no memory.
    async fn send(&mut self, message: Value) {
        let _ = self.page.send(message).await;
    }

    async fn fail(&mut self, message: &str) {
        self.send(json!({"type": "failure", "message": message})).await;
    }

    async fn receive(&mut self, message: Message) {
        match message {
            Message::Look(look) => {
                self.set_look(look);
                self.aim_cameras();
                if self.hold.as_ref().is_some_and(|hold| self.look.open.as_ref() != Some(&hold.session)) {
                    self.let_go().await;
                }
            }
            Message::Seen { session } => {
                self.sessions.get(&session).into_iter().for_each(Watched::allow_picture)
            }
            Message::Take { session } => self.take(session),
            Message::Release {} => _ = self.let_go().await,
            Message::Answer { session, since, done } => {
                // The question stays open if the page has missed some of the answer.
                if self.hold.as_ref().is_some_and(|hold| hold.session == session)
                    && !self.let_go().await
                    && done
                {
                    return;
                }
                self.sessions.get(&session).inspect(|watched| watched.session.answer_handoff(since, done));
            }
            Message::Input(input) => {
                if let Some(inputs) = self.hold.as_ref().map(|hold| hold.inputs.clone())
                    && let Err(mpsc::error::TrySendError::Full(_)) = inputs.try_send(input)
                {
                    self.fail("the page takes no input now").await;
                }
            }
        }
    }

    fn set_look(&mut self, look: Look) {
        let (was, is) = (usize::from(self.look.visible), usize::from(look.visible));
        self.service.host.viewers.send_modify(|viewers| viewers.looking = viewers.looking + is - was);
        if look.open != self.look.open {
            self.sessions.values_mut().for_each(Watched::rewind_timeline);
        }
        self.look = look;
    }

    fn take(&mut self, name: String) {
        let Some(session) = self.sessions.get(&name).map(|watched| watched.session.clone()) else { return };
        if self.hold.as_ref().is_some_and(|hold| hold.session == name) {
            return;
        }
        let ((sender, inputs), (prompts, mut prompted)) = (mpsc::channel(BACKLOG), mpsc::channel(BACKLOG));
        let (request, page) = (self.request.clone(), self.page.clone());
        let task = tokio::spawn(async move {
            let pass_on = async {
                while let Some(prompt) = prompted.recv().await {
                    let _ = page.send(json!(prompt)).await;
                }
            };
            tokio::join!(session.take_over(&request, Person { inputs, prompts }), pass_on).0
        });
        self.hold = Some(Hold { session: name, inputs: sender, task: AbortOnDropHandle::new(task) });
    }

    /// Hands the browser back once it has had what the person did last. If it misses some, they are told, and the
    /// result is false.
    async fn let_go(&mut self) -> bool {
        let Some(Hold { inputs, task, .. }) = self.hold.take() else { return true };
        drop(inputs);
        match timeout(CATCH_UP_TIME, task).await {
            Ok(Ok(Ok(()))) => return true,
            Ok(Ok(Err(error))) => self.fail(&error.message).await,
            _ => self.fail("the page was too slow, and has missed some of your input").await,
        }
        false
    }

    fn aim_cameras(&mut self) {
        let Look { visible, open, tiles } = &self.look;
        for (name, watched) in &mut self.sessions {
            let size = if open.as_ref() == Some(name) {
                Some(Size::Full)
            } else {
                tiles.contains(name).then_some(Size::Tile)
            };
            watched.film(size.filter(|_| *visible), &self.page);
        }
    }

    /// `listed` has the memory of each session, and those that are only on disk.
    async fn update(&mut self, listed: &Value) {
        let ended =
            self.hold.take_if(|hold| hold.task.is_finished()).and_then(|hold| hold.task.now_or_never());
        if let Some(Ok(Err(error))) = ended {
            self.fail(&error.message).await;
        }
        let mut known = std::mem::take(&mut self.sessions);
        for session in self.service.pool.sessions() {
            let same = known.remove(&session.name).filter(|watched| Arc::ptr_eq(&watched.session, &session));
            self.sessions.insert(session.name.clone(), same.unwrap_or_else(|| Watched::new(session)));
        }
        self.aim_cameras();
        let sessions = self.describe(listed.as_array().map_or(&[], Vec::as_slice));
        if sessions != self.told {
            self.told = sessions.clone();
            self.send(json!({"type": "sessions", "sessions": sessions})).await;
        }
        let open = self.look.open.as_ref().and_then(|name| self.sessions.get_mut(name));
        if let Some(news) = open.and_then(Watched::timeline_news) {
            self.send(news).await;
        }
    }

    fn describe(&mut self, listed: &[Value]) -> Value {
        let is_stopped = |row: &&Value| {
            row["persistent"] == true && !self.sessions.keys().any(|name| row["name"] == *name)
        };
        let stopped = listed.iter().filter(is_stopped);
        let mut rows: Vec<_> = stopped
            .map(|row| json!({"name": row["name"], "kind": row["kind"], "state": "stopped", "tabs": []}))
            .collect();
        for (name, watched) in &mut self.sessions {
            let memory =
                listed.iter().find(|row| row["name"] == *name).and_then(|row| row["memory_bytes"].as_u64());
            rows.push(watched.describe(memory, self.hold.as_ref().is_some_and(|hold| hold.session == *name)));
        }
        rows.sort_by(|a, b| a["name"].as_str().cmp(&b["name"].as_str()));
        rows.into()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.set_look(Look::default());
        self.service.host.viewers.send_modify(|viewers| viewers.connected -= 1);
    }
}
