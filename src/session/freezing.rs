//! The old service's half of an upgrade: it leaves the sessions' browsers running, and writes down what is in them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{join, join_all};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use tokio::time::timeout;

use super::handle::Session;
use super::lifecycle::{Lifecycle, State};
use super::status::{Order, Window};
use crate::browser::{FrozenBrowser, Portable};
use crate::driver::FrozenWorkspace;
use crate::events::Reader;
use crate::wire::{LaunchRequest, Notice};

/// How long a browser gets for its last checkpoints, and again to come to a halt.
const PATIENCE: Duration = Duration::from_secs(5);

/// A later release reads these shapes: new fields need defaults, and none may change its meaning. What it cannot
/// read falls back to its checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub struct FrozenPool {
    /// The names of all sessions that had a browser.
    pub awake: Vec<String>,
    #[serde(deserialize_with = "readable")]
    pub browsers: Vec<Occupied>,
    #[serde(deserialize_with = "readable")]
    pub(super) attached: Vec<FrozenSession>,
    /// What each session has yet to tell its next command.
    pub(super) notices: BTreeMap<String, Vec<Notice>>,
}

#[derive(Serialize, Deserialize)]
pub struct Occupied {
    pub browser: FrozenBrowser,
    /// A session comes after the one that it has joined.
    pub(super) sessions: Vec<FrozenSession>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct FrozenSession {
    pub name: String,
    pub launch: LaunchRequest,
    pub window: Window,
    pub workspace: FrozenWorkspace,
}

/// Those items of a list that have the right shape.
fn readable<'de, D: Deserializer<'de>, T: DeserializeOwned>(list: D) -> Result<Vec<T>, D::Error> {
    let items = Vec::<serde_json::Value>::deserialize(list)?;
    Ok(items.into_iter().flat_map(serde_json::from_value).collect())
}

impl FrozenPool {
    /// No command may be running or come. Afterwards the process has to be replaced at once, without an await.
    pub async fn of(mut sessions: Vec<Arc<Session>>) -> Self {
        sessions.sort_by_key(|session| session.terms.joined.is_some());
        let awake =
            sessions.iter().filter(|it| it.state() == State::Ready).map(|it| it.name.clone()).collect();
        let attached =
            sessions.iter().filter(|it| it.terms.kind.attached).filter_map(|it| it.freeze()).collect();
        let (mut by_browser, mut closing) = (BTreeMap::new(), Vec::new());
        for session in sessions.iter().cloned() {
            match session.portable() {
                Some(portable) => {
                    by_browser.entry(portable.id()).or_insert((portable, Vec::new())).1.push(session)
                }
                None => closing.push(session),
            }
        }
        let staying = by_browser.values().flat_map(|(_, sessions)| sessions);
        // A session that leaves a shared browser takes its tabs out before that stops answering.
        let _ = join(
            join_all(closing.iter().map(|session| session.end(Order::Suspend))),
            timeout(PATIENCE, join_all(staying.map(|session| session.save_for_upgrade()))),
        )
        .await;
        let halted = join_all(by_browser.values().map(|(it, _)| timeout(PATIENCE, it.freeze()))).await;
        // The workspaces have yet to hear the last events that came before that.
        tokio::time::sleep(Duration::from_millis(1)).await;
        let occupied = |(browser, (portable, sessions)): (_, &(Portable, Vec<Arc<Session>>))| {
            let is_still_there =
                |session: &Session| session.portable().is_some_and(|it| it.id() == portable.id());
            let sessions = sessions.iter().map(|it| it.freeze().filter(|_| is_still_there(it)));
            Some(Occupied { browser: Result::ok(browser)??, sessions: sessions.collect::<Option<_>>()? })
        };
        let browsers = halted.into_iter().zip(by_browser.values()).filter_map(occupied).collect();
        let notices = sessions.iter().map(|session| (session.name.clone(), session.take_untold())).collect();
        Self { awake, browsers, attached, notices }
    }
}

impl Session {
    /// What it is doing that an upgrade would cut short, in words.
    pub fn obstacle_to_upgrade(&self) -> Option<&'static str> {
        let is_downloading =
            self.work().is_some_and(|it| it.workspace().model().downloads.arriving().next().is_some());
        let obstacles = [
            (self.terms.is_leased, "belongs to a script that is running"),
            (self.recorder.is_recording(), "is being recorded"),
            (self.is_taken_over(), "is in a person's hands"),
            (is_downloading, "is downloading a file"),
            (matches!(self.state(), State::Starting | State::Recovering), "is starting a browser"),
        ];
        obstacles.into_iter().find_map(|(is_so, words)| is_so.then_some(words))
    }

    /// Its browser, if the session is at work in one that can go on running.
    fn portable(&self) -> Option<Portable> {
        let status = self.status.borrow();
        let Lifecycle::Ready(browser, storage) = &status.lifecycle else { return None };
        let is_usable = status.order == Order::None && !storage.workspace().browser().is_disconnected();
        browser.portable.clone().filter(|_| is_usable)
    }

    async fn save_for_upgrade(&self) {
        if let Some(storage) = self.work() {
            self.checkpoint(storage.snapshot()).await;
        }
        self.network.settle().await;
    }

    fn take_untold(&self) -> Vec<Notice> {
        self.notices(&self.usage.begin(), Reader::Agent, None)
    }

    fn freeze(&self) -> Option<FrozenSession> {
        let status = self.status.borrow();
        Some(FrozenSession {
            name: self.name.clone(),
            launch: status.launch.clone(),
            window: status.window.clone(),
            workspace: status.lifecycle.work()?.workspace().freeze(),
        })
    }
}
