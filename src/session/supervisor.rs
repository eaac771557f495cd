//! The task that keeps a session in a browser: it gets one, watches it, recovers from its loss and leaves it.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::time::{sleep, timeout};

use super::handle::{Session, Terms};
use super::host::Host;
use super::lifecycle::{Change, State};
use super::lodging::{Lodging, Loss, Opened};
use super::status::{Order, Window};
use super::strikes::Strikes;
use super::waking::Plan;
use crate::browser::Profile;
use crate::model::SessionEvent;
use crate::persist::{Checkpoint, ProfileLock, Snapshot, Store};
use crate::wire::{Code, Error, LaunchRequest, NoticeKind, Result};

/// The time that a browser gets to save a profile that will be used again, and a last checkpoint gets.
const GRACE: Duration = Duration::from_secs(5);

/// After this many failed launches in a row, only a command makes the session try again.
const RELAUNCHES: u32 = 6;

/// After this many browsers in a row that never took a command, the profile is to blame. It is more
/// than a page that crashes them can cause.
const FALSE_STARTS: u32 = 6;

struct Supervisor {
    session: Arc<Session>,
    lodging: Lodging,
    strikes: Strikes,
    /// Held while a persistent profile is in use.
    lock: Option<ProfileLock>,
    /// Nothing of the session was on disk when it was made, and it has had no checkpoint since.
    is_new: bool,
}

impl Session {
    /// The session starts asleep, on whatever its directory holds.
    pub fn spawn(host: &Arc<Host>, name: &str, terms: Terms, last_awake: SystemTime) -> Arc<Self> {
        let session = Arc::new(Self::new(host, name, terms, last_awake));
        if let Some(host) = &session.terms.joined {
            host.admit(&session);
        }
        tokio::spawn(run(session.clone()));
        session
    }
}

async fn run(session: Arc<Session>) {
    let _ended = session.task_ended.clone().drop_guard();
    let (profile, is_new) =
        session.checkpointer.on_disk(|store| (store.profile(), !store.dir().exists())).await;
    let mut supervisor = Supervisor {
        session: session.clone(),
        lodging: Lodging::new(&session, profile),
        strikes: Strikes::default(),
        lock: None,
        is_new,
    };
    loop {
        session.until(|status| status.order >= Order::Suspend || status.waiters > 0).await;
        supervisor.wipe_if_asked().await;
        if session.ordered() >= Order::Suspend {
            return supervisor.finish().await;
        }
        session.status.send_modify(|status| {
            if status.order < Order::Suspend {
                status.order = Order::None;
            }
        });
        let result = tokio::select! {
            biased;
            () = session.until(|status| status.order != Order::None) => Ok(()),
            result = Box::pin(supervisor.stay_awake()) => result,
        };
        Box::pin(supervisor.wind_down(result)).await;
    }
}

impl Supervisor {
    /// Keeps a browser running, through crashes. Returns only when that is no longer possible or wanted.
    async fn stay_awake(&mut self) -> Result<()> {
        let session = self.session.clone();
        let mut inherited = self.lodging.inherit(&session).await;
        let running = inherited.as_ref().map(|opened| opened.status.options.clone());
        let Plan { request, options, checkpoint } =
            session.wake_up(&self.lodging, &mut self.lock, running).await?;
        if inherited.is_some() {
            session.change(Change::LaunchBegun(options.clone()));
        } else if !self.lodging.make_room(&session, &request, &options).await {
            return Ok(());
        }
        // A remote end may never answer, and must not keep the name of a new session taken.
        let is_new_and_remote = checkpoint.is_none() && !options.is_local();
        let was_attached = checkpoint.is_some() && session.terms.kind.attached;
        // It has been told of the reset, which left nothing to restore.
        let is_reset_guest = |it: &Checkpoint| it.kind.join.is_some() && it.snapshot == Snapshot::default();
        let mut cause = checkpoint
            .filter(|it| !it.stopped && !is_reset_guest(it))
            .map(|_| "the session was woken from its checkpoint".to_owned());
        let (mut failed_launches, mut false_starts) = (0, 0);
        loop {
            let is_first = session.state() == State::Starting;
            let open = async {
                match inherited.take() {
                    Some(opened) => Ok(opened),
                    None => self.lodging.open(&session, &request, &options).await,
                }
            };
            let launched = tokio::select! {
                launched = open => launched,
                () = session.until(|status| status.waiters == 0), if is_new_and_remote && is_first => return Ok(()),
            };
            match launched {
                Ok(opened) => {
                    failed_launches = 0;
                    cause = self.attend(opened, cause.as_deref()).await;
                    if cause.is_none() {
                        return Ok(());
                    }
                    false_starts =
                        if session.status.borrow().lifecycle.is_failing() { false_starts + 1 } else { 0 };
                }
                Err(error) if was_attached => {
                    return Err(error.context("this session's browser was closed, or its connection lost"));
                }
                // A first launch fails at once, for whoever asked for it.
                Err(error) if is_first || failed_launches == RELAUNCHES || session.is_orphaned() => {
                    return Err(error);
                }
                Err(error) => {
                    failed_launches += 1;
                    session.status.send_modify(|status| status.last_failure = Some(error));
                    session.change(Change::LaunchFailed);
                }
            }
            self.lodging.close(&session, Duration::ZERO).await;
            if false_starts >= FALSE_STARTS {
                self.give_up_profile(false_starts > FALSE_STARTS).await?;
            }
            let launch_backoff = Duration::from_millis(100) * (2u32.pow(failed_launches) - 1);
            sleep(self.strikes.backoff().max(launch_backoff)).await;
        }
    }

    /// Restores the checkpoint into a new workspace and serves with it until its browser is lost.
    /// Returns what happened to it, or `None` if its user or owner closed it.
    async fn attend(
        &mut self,
        Opened { storage, status, warning, resumption }: Opened,
        cause: Option<&str>,
    ) -> Option<String> {
        let (session, workspace) = (self.session.clone(), storage.workspace());
        let (browser, options) = (workspace.browser(), status.options.clone());
        if let Some(warning) = warning.filter(|_| session.state() == State::Starting) {
            session.log.append(SessionEvent::SessionNotice(warning));
        }
        session.change(Change::Launched(status));
        session.recorder.attach(workspace);
        let loss = tokio::select! {
            biased;
            loss = self.lodging.lost(&session, browser) => Some(loss),
            () = session.serve(&storage, &mut self.strikes, cause, resumption) => None,
        };
        browser.disconnect();
        session.log.append(SessionEvent::BrowserClosed);
        let count = |kind| session.host.metrics.crashes.get_or_create(&[("kind", kind)]).inc();
        let cause = match loss {
            None => return self.closed_by_hand(),
            // Connecting again would put a question to its owner, so that waits for a command.
            Some(_) if options.attached().is_some() => {
                tracing::info!(session = session.name, "the attached browser was closed");
                return None;
            }
            Some(Loss::Died(_)) if options.has_window() && workspace.tab_count() == 0 => {
                return self.closed_by_hand();
            }
            Some(Loss::Died(how)) => {
                count("browser");
                how
            }
            Some(Loss::Frozen) => {
                count("frozen");
                "the browser froze".into()
            }
            Some(Loss::Withdrawn) => "the browser crashed".into(),
        };
        let cause = session
            .lack_of_memory()
            .map_or(cause, |reason| format!("the browser was ended for its memory ({reason})"));
        tracing::warn!(session = session.name, "{cause}; restarting it");
        session.log.append(SessionEvent::Milestone(cause.clone()));
        self.strikes.crashed(session.usage.successes());
        let emulation = session.current_emulation();
        session.change(Change::BrowserLost);
        if let Some(emulation) = emulation {
            session.checkpoint_emulation(emulation).await;
        }
        let remedy = if options.remote().is_some() { "connected anew" } else { "restarted" };
        Some(format!("{cause} and was {remedy}"))
    }

    fn closed_by_hand(&self) -> Option<String> {
        tracing::info!(session = self.session.name, "the last window was closed");
        // Whoever closes a window that was only lent to them does not mean to end the agent's session.
        let is_shown = self.session.status.borrow().window == Window::Shown;
        self.session.order(if is_shown { Order::Sleep } else { Order::End });
        None
    }

    /// The checkpoint brings the login to a new profile. A persistent one is the user's to remove.
    async fn give_up_profile(&self, was_new: bool) -> Result<()> {
        if was_new || self.session.keeps_profile() || !self.session.terms.kind.owns_browser() {
            let name = &self.session.name;
            let way_out =
                format!("see `vibium service logs`; `vibium sessions remove {name}` starts it afresh");
            return Err(Error::new(
                Code::Crashed,
                format!("the session's browser dies as soon as it starts; {way_out}"),
            ));
        }
        self.session.remove_profile(&self.lodging).await;
        let message =
            "the browser could not start on its profile and got a new one, without IndexedDB or cache";
        self.session.notify(NoticeKind::Checkpoint, message);
        Ok(())
    }

    async fn wipe_if_asked(&self) {
        if self.session.status.borrow().wipes_profile {
            self.session.remove_profile(&self.lodging).await;
            self.session.status.send_modify(|status| status.wipes_profile = false);
        }
    }

    /// Closes the browser, with a last checkpoint if the session is to come back.
    async fn wind_down(&mut self, result: Result<()>) {
        let session = self.session.clone();
        session.recorder.flush_video().await;
        session.dismiss_guests().await;
        self.leave_attached().await;
        let grace = self.checkpoint_for_the_last_time().await;
        if self.lodging.close(&session, grace).await {
            session.log.append(SessionEvent::BrowserClosed);
        }
        self.wipe_if_asked().await;
        self.lodging.give_up_room();
        self.lock = None;
        self.is_new &= !session.checkpointer.unload().await;
        session.usage.note_browser_closed();
        let how =
            result.as_ref().map_or_else(|error| error.message.clone(), |()| "the browser was closed".into());
        session.log.append(SessionEvent::Milestone(how));
        tracing::info!(session = session.name, "browser closed");
        session.status.send_modify(|status| {
            let has_failed = result
                .as_ref()
                .is_err_and(|error| !matches!(error.code, Code::OptionsConflict | Code::NotAllowed));
            status.lifecycle.apply(Change::Closed { has_failed });
            // One that never had a browser has nothing to come back to. An orphan goes once a command is told.
            if self.is_new || result.is_err() && session.is_orphaned() && status.waiters > 0 {
                status.order = Order::Remove;
            }
            if result.is_err() {
                status.failed_wakes += 1;
                // What was asked for may be what failed, so the next command starts afresh.
                status.launch = LaunchRequest::default();
            }
            status.last_failure = result.err();
        });
        // The commands that waited for a failed launch leave before the next could begin.
        tokio::task::yield_now().await;
    }

    /// Takes what is of no use to its owner out of an attached browser. A session of one connection leaves no tab.
    async fn leave_attached(&self) {
        let terms = &self.session.terms;
        if let Some(storage) = self.session.work().filter(|_| terms.kind.attached) {
            let _ = timeout(GRACE, storage.workspace().browser().leave(terms.is_leased)).await;
        }
    }

    /// Shuts commands out, and returns how long the browser then gets to save its profile.
    async fn checkpoint_for_the_last_time(&self) -> Duration {
        let session = &self.session;
        let comes_back = match session.ordered() {
            _ if session.status.borrow().wipes_profile => false,
            Order::None | Order::Sleep | Order::Suspend => true,
            Order::End => session.keeps_profile(),
            Order::Remove => session.keeps_profile() && !session.store.persistent,
            Order::Wipe => false,
        };
        let is_checkpointed = session.is_checkpointed();
        let storage = {
            let lifecycle = &session.status.borrow().lifecycle;
            let is_late = lifecycle.browser().is_some_and(|browser| browser.is_late);
            lifecycle
                .work()
                .filter(|it| comes_back && !is_late && !it.workspace().browser().is_disconnected())
                .cloned()
        };
        session.change(Change::CloseBegun);
        let Some(storage) = storage else { return Duration::ZERO };
        if is_checkpointed && timeout(GRACE, session.checkpoint(storage.last_snapshot())).await.is_err() {
            return Duration::ZERO;
        }
        GRACE
    }

    async fn finish(self) {
        let (session, profile) = (self.session, self.lodging.profile());
        session.recorder.finish().await;
        session.network.settle().await;
        let order = session.ordered();
        if order >= Order::End {
            session.orphan_guests().await;
        }
        let tidy = move |store: &Store| {
            let unadopted = profile.filter(|profile| store.profile().as_ref() != Some(profile));
            unadopted.iter().for_each(Profile::remove);
            match order {
                Order::End => store.end(),
                Order::Remove => store.remove(),
                _ => Ok(()),
            }
        };
        let untidy = session.checkpointer.on_disk(tidy).await.err();
        if let Some(error) = &untidy {
            tracing::warn!(session = session.name, "{error}");
        }
        session.change(Change::Finished { untidy });
        if order >= Order::End {
            tracing::info!(session = session.name, "session ended");
        }
    }
}
