//! The task that owns a session's browser: it starts it, watches it, brings it back and ends it.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::host::Slot;
use super::liveness::{self, Strikes};
use super::serving::serve;
use super::store::Checkpoint;
use super::{Order, Session, State};
use crate::browser::{Browser, Options, Profile};
use crate::page::Pages;
use crate::sync::Locked;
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
    slot: Option<Slot>,
    browser: Option<Browser>,
    profile: Option<Profile>,
    strikes: Strikes,
    /// Held while a persistent profile is in use.
    lock: Option<std::fs::File>,
    /// Nothing of the session was on disk when it was made.
    is_new: bool,
}

/// Why a running browser is given up.
enum Loss {
    Died(String),
    Frozen,
    ClosedByHand,
}

pub async fn run(session: Arc<Session>) {
    let _finished = session.finished.clone().drop_guard();
    let profile = session.store.profile();
    let mut supervisor = Supervisor {
        session: session.clone(),
        slot: None,
        browser: None,
        profile,
        strikes: Strikes::default(),
        lock: None,
        is_new: !session.store.dir().exists(),
    };
    loop {
        session.until(|status| status.order >= Order::Suspend || status.waiters > 0).await;
        session
            .status
            .send_modify(|status| _ = (status.order == Order::Sleep).then(|| status.order = Order::None));
        if session.ordered() >= Order::Suspend {
            return supervisor.finish().await;
        }
        let result = tokio::select! {
            biased;
            () = session.until(|status| status.order != Order::None) => Ok(()),
            result = supervisor.stay_awake() => result,
        };
        supervisor.wind_down(result).await;
    }
}

impl Supervisor {
    /// Keeps a browser running, through crashes. Returns only when that is no longer possible or wanted.
    async fn stay_awake(&mut self) -> Result<()> {
        let session = self.session.clone();
        self.set_state(State::Starting);
        self.lock = session.store.persistent.then(|| session.store.lock()).transpose()?;
        let stored = session.load_checkpoint().await;
        let asked = session.status.borrow().wish.clone();
        let wish = stored.as_ref().map_or(Ok(asked.clone()), |stored| self.resume(stored, asked))?;
        session.status.send_modify(|status| status.wish = wish.clone());
        let options = session.host.options(&wish)?;
        session.status.send_modify(|status| status.options = Some(options.clone()));
        let Some(mut warm) = self.make_room(&options).await else { return Ok(()) };
        let is_new_and_remote = stored.is_none() && options.remote().is_some();
        let mut cause =
            stored.filter(|it| !it.stopped).map(|_| "the session was woken from its checkpoint".to_owned());
        let (mut failed_launches, mut false_starts) = (0, 0);
        loop {
            let launched = match warm.take() {
                Some(pages) => Ok(pages),
                // A remote end may never answer, and must not keep the session's name taken.
                None if is_new_and_remote && self.state() == State::Starting => tokio::select! {
                    launched = self.launch(&wish, &options) => launched,
                    () = session.until(|status| status.waiters == 0) => return Ok(()),
                },
                None => self.launch(&wish, &options).await,
            };
            match launched {
                Ok(pages) => {
                    failed_launches = 0;
                    let Some(crash) = self.attend(&pages, &options, cause.as_deref()).await? else {
                        return Ok(());
                    };
                    cause = Some(crash);
                    false_starts = if session.status.borrow().failing { false_starts + 1 } else { 0 };
                }
                // A first launch fails at once, for whoever asked for it.
                Err(error) if self.state() == State::Starting || failed_launches == RELAUNCHES => {
                    return Err(error);
                }
                Err(error) => {
                    failed_launches += 1;
                    session
                        .status
                        .send_modify(|status| (status.failure, status.failing) = (Some(error), true));
                }
            }
            session.host.close(self.browser.take(), Duration::ZERO).await;
            if false_starts >= FALSE_STARTS {
                self.give_up_profile(false_starts > FALSE_STARTS).await?;
            }
            sleep(self.strikes.backoff().max(Duration::from_millis(100) * (2u32.pow(failed_launches) - 1)))
                .await;
        }
    }

    /// The checkpoint brings the login to a new profile. A persistent one is the user's to remove.
    async fn give_up_profile(&self, was_new: bool) -> Result<()> {
        let Session { name, store, .. } = &*self.session;
        let Some(profile) = self.profile.clone().filter(|_| !was_new && !store.persistent) else {
            let way_out =
                format!("see `vibium service logs`; `vibium sessions remove {name}` starts it afresh");
            return Err(Error::new(
                Code::Crashed,
                format!("the session's browser dies as soon as it starts; {way_out}"),
            ));
        };
        let _ = tokio::task::spawn_blocking(move || profile.remove()).await;
        let message =
            "the browser could not start on its profile and got a new one, without IndexedDB or cache";
        self.session.notify(NoticeKind::Checkpoint, message);
        Ok(())
    }

    /// A session that wakes may change its options, but not its engine or the machine that gets its cookies.
    fn resume(&self, stored: &Checkpoint, asked: LaunchRequest) -> Result<LaunchRequest> {
        let settings = &self.session.host.settings().launch;
        let wish = asked.over(&stored.launch);
        let (before, now) = (stored.launch.clone().over(settings), wish.clone().over(settings));
        if before.engine != now.engine && self.session.store.persistent {
            let (name, engine) = (&self.session.name, before.engine.unwrap_or_default());
            let way_out = format!("delete it with `vibium sessions remove {name}`, or use another --session");
            return Err(Error::new(
                Code::OptionsConflict,
                format!("session {name:?} keeps a profile of {engine}; {way_out}"),
            ));
        }
        if before.engine != now.engine {
            return Err(self.session.conflict(&format!("on {}", before.engine.unwrap_or_default())));
        }
        if before.connect_url != now.connect_url && !stored.stopped {
            return Err(self.session.conflict("on another browser"));
        }
        Ok(wish)
    }

    /// Takes the spare browser, whose pages it returns, or else a slot for a new one.
    /// `None` if the commands that wanted a browser gave up first.
    async fn make_room(&mut self, options: &Options) -> Option<Option<Pages>> {
        let session = &self.session;
        // The limit is on this machine's memory.
        if options.remote().is_some() {
            return Some(None);
        }
        if self.profile.is_none()
            && let Some(warm) = session.host.spare.take(options).await
        {
            (self.slot, self.browser, self.profile) =
                (Some(warm.slot), Some(warm.browser), Some(warm.profile));
            return Some(Some(warm.pages));
        }
        session.status.send_modify(|status| status.awaits_slot = true);
        self.slot = tokio::select! {
            biased;
            slot = session.host.slot() => Some(slot),
            () = session.until(|status| status.waiters == 0) => None,
        };
        session.status.send_modify(|status| status.awaits_slot = false);
        self.slot.as_ref().map(|_| None)
    }

    async fn launch(&mut self, wish: &LaunchRequest, options: &Options) -> Result<Pages> {
        let host = &self.session.host;
        let profile = self.profile.get_or_insert_with(|| Profile::fresh(&host.paths));
        host.launch(&mut self.browser, wish, options, profile).await
    }

    /// Restores the checkpoint into a new browser and serves with it until it is lost.
    /// Returns what happened to it, or `None` if the user closed it.
    async fn attend(
        &mut self,
        pages: &Pages,
        options: &Options,
        cause: Option<&str>,
    ) -> Result<Option<String>> {
        let session = self.session.clone();
        self.profile.iter().try_for_each(|profile| session.store.adopt(profile))?;
        session.recorder.follow(pages);
        if options.remote().is_none() {
            let _ = pages.keep_downloads_in(session.store.dir().join("downloads")).await;
        }
        let browser =
            self.browser.as_ref().ok_or_else(|| Error::new(Code::Internal, "no browser to attend"))?;
        let pids = browser.pids();
        session.status.send_modify(|status| (status.pids, status.borrowed) = (pids, browser.is_borrowed()));
        session
            .notices
            .locked()
            .extend(browser.warning().filter(|_| session.status.borrow().state == State::Starting));
        let suspect = |now| {
            _ = session.status.send_if_modified(|status| std::mem::replace(&mut status.suspect, now) != now)
        };
        let loss = tokio::select! {
            biased;
            how = browser.ended() => Loss::Died(how),
            () = pages.bidi().closed() => Loss::Died("the browser crashed".into()),
            () = liveness::frozen(pages, pids, suspect) => Loss::Frozen,
            () = serve(&session, pages, &mut self.strikes, cause, !options.has_window()) => Loss::ClosedByHand,
        };
        pages.bidi().close();
        let was_served = session.status.borrow().pages.is_some();
        session
            .status
            .send_modify(|status| (status.pages, status.pids, status.suspect) = (None, None, false));
        let (kind, cause) = match loss {
            Loss::Died(_) if options.has_window() && pages.tab_count() == 0 => {
                return Ok(self.closed_by_hand());
            }
            Loss::ClosedByHand => return Ok(self.closed_by_hand()),
            Loss::Died(how) => ("browser", how),
            Loss::Frozen => ("frozen", "the browser froze".into()),
        };
        tracing::warn!(session = session.name, "{cause}; restarting it");
        session.host.metrics.crashes.get_or_create(&[("kind", kind)]).inc();
        self.strikes.crashed(session.usage.locked().successes);
        session.status.send_modify(|status| {
            status.failing |= !was_served;
            status.state = State::Recovering;
        });
        let remedy = if options.remote().is_some() { "connected anew" } else { "restarted" };
        Ok(Some(format!("{cause} and was {remedy}")))
    }

    fn closed_by_hand(&self) -> Option<String> {
        tracing::info!(session = self.session.name, "the last window was closed");
        self.session.order(Order::End);
        None
    }

    /// Closes the browser, with a last checkpoint if the session is to come back.
    async fn wind_down(&mut self, result: Result<()>) {
        let session = self.session.clone();
        let mut pages = None;
        session.status.send_modify(|status| pages = status.pages.take());
        let comes_back =
            session.ordered() < Order::End || session.store.persistent && session.ordered() == Order::End;
        let discards_profile = session.status.borrow().discards_profile;
        let pages = pages.filter(|_| comes_back && !discards_profile && !session.status.borrow().suspect);
        let mut grace = Duration::ZERO;
        pages.iter().for_each(Pages::expect_close);
        if let Some(pages) = pages
            && timeout(GRACE, session.checkpoint(&pages)).await.is_ok()
        {
            grace = GRACE;
        }
        session.host.close(self.browser.take(), grace).await;
        if let Some(profile) = self.profile.clone().filter(|_| discards_profile) {
            let _ = tokio::task::spawn_blocking(move || profile.remove()).await;
            session.status.send_modify(|status| status.discards_profile = false);
        }
        (self.slot, self.lock) = (None, None);
        self.is_new &= session.checkpointer.hold().await.checkpoint.is_none();
        session.unload_checkpoint().await;
        session.usage.locked().awake = std::time::SystemTime::now();
        tracing::info!(session = session.name, "browser closed");
        session.status.send_modify(|status| {
            let has_failed = result.as_ref().is_err_and(|error| error.code != Code::OptionsConflict);
            status.state = if has_failed { State::Failed } else { State::Asleep };
            status.failing &= has_failed;
            (status.pids, status.options, status.suspect, status.awaits_slot) = (None, None, false, false);
            status.failures += u64::from(result.is_err());
            status.failure = result.err();
            // It never had a browser, so it has nothing to come back to.
            if self.is_new {
                status.order = Order::Remove;
            }
            if status.failure.is_some() {
                // What was asked for may be what failed, so the next command starts afresh.
                status.wish = LaunchRequest::default();
            }
        });
        // The commands that waited for a failed launch leave before the next could begin.
        tokio::task::yield_now().await;
    }

    async fn finish(self) {
        self.session.recorder.finish().await;
        let _no_write_in_flight = self.session.checkpointer.hold().await;
        let (store, profile, order) = (self.session.store.clone(), self.profile, self.session.ordered());
        let tidy = move || {
            let unadopted = profile.filter(|profile| store.profile().as_ref() != Some(profile));
            unadopted.iter().for_each(Profile::remove);
            match order {
                Order::End => store.end(),
                Order::Remove => store.remove(),
                _ => Ok(()),
            }
        };
        if let Ok(Err(error)) = tokio::task::spawn_blocking(tidy).await {
            tracing::warn!(session = self.session.name, "{error}");
            self.session.status.send_modify(|status| status.untidy = Some(error));
        }
        if order >= Order::End {
            tracing::info!(session = self.session.name, "session ended");
        }
    }

    fn state(&self) -> State {
        self.session.status.borrow().state
    }

    fn set_state(&self, state: State) {
        self.session.status.send_modify(|status| status.state = state);
    }
}
