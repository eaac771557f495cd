//! Runs a command on a session: waits for its browser and its turn, and gathers the notices.

use std::time::{Duration, SystemTime};

use tokio::time::{Instant, timeout_at};

use super::{Order, Session, State, Status, batch};
use crate::command::{Command, Effect, Spec, Whole};
use crate::page::{Call, Pages, Snapshot};
use crate::record::{self, Action};
use crate::sync::Locked;
use crate::wire::{Args, Code, Error, LaunchRequest, Notice, Outcome, Reply, Request, Result};

/// Counts a command as in flight, so that the session is not idle.
struct Busy<'a>(&'a Session);

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        let mut usage = self.0.usage.locked();
        (usage.commands, usage.last) = (usage.commands - 1, SystemTime::now());
    }
}

/// Counts a command as wanting a browser.
struct Waiter<'a>(&'a Session);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.0.status.send_modify(|status| status.waiters -= 1);
    }
}

impl Session {
    /// Starts the browser if need be.
    pub async fn start(&self, request: &Request) -> Result<Pages> {
        let _busy = self.busy();
        self.ready(&request.launch, request.timeout()).await
    }

    /// Dropping the future cancels the command.
    pub async fn run(&self, request: &Request, spec: &Spec, command: Command) -> Reply {
        let _busy = self.busy();
        let work = async {
            let timeout = request.timeout();
            let _turn = if spec.queued { Some(self.turn(request, timeout).await?) } else { None };
            Ok(match command {
                Command::Whole(Whole::Batch { steps }) => batch::run(self, request, steps).await,
                command => self.step(request, spec, command, &request.args, timeout).await.into(),
            })
        };
        let mut reply = work.await.unwrap_or_else(|error| Err(error).into());
        reply.notices.extend(self.take_notices());
        reply
    }

    /// The time spent waiting for a launch is not taken from the command's own.
    async fn turn(&self, request: &Request, timeout: Duration) -> Result<tokio::sync::MutexGuard<'_, ()>> {
        let mut turn = std::pin::pin!(self.turn.lock());
        let expired = async {
            self.ready(&request.launch, timeout).await?;
            tokio::time::sleep(timeout).await;
            let words = humantime::format_duration(timeout);
            Err(Error::new(
                Code::Timeout,
                format!("timeout after {words} waiting for an earlier command of this session"),
            ))
        };
        tokio::select! {
            biased;
            turn = &mut turn => Ok(turn),
            expired = expired => expired,
        }
    }

    /// One command, by itself or in a batch. It is never sent twice.
    pub(super) async fn step(
        &self,
        request: &Request,
        spec: &Spec,
        command: Command,
        args: &Args,
        timeout: Duration,
    ) -> Result<Outcome> {
        let pages = self.ready(&request.launch, timeout).await?;
        let is_recorded = !matches!(command, Command::Record(_));
        let work = async {
            let call = Call::new(&pages, timeout, request.cwd.as_deref());
            self.carry_out(&call, spec, command, args).await
        };
        self.recorder.step(&pages, || is_recorded.then(|| Action::of_command(spec, args)), work).await
    }

    async fn carry_out(&self, call: &Call, spec: &Spec, command: Command, args: &Args) -> Result<Outcome> {
        let pages = &call.pages;
        if matches!(command, Command::Whole(Whole::Reset {})) && !pages.bidi().can_clear_site_data() {
            return self.reset_by_relaunch(call).await;
        }
        // Also when the command is cancelled.
        let _checkpoint_follows = (spec.effect == Effect::Changes).then(|| Dirty(pages));
        let work = async {
            match command {
                Command::Page(command) => call.run(spec, command, args).await,
                Command::Whole(Whole::Reset {}) => self.reset(call).await,
                Command::Record(command) => Box::pin(record::run(&self.recorder, call, command, args)).await,
                _ => Err(Error::invalid(format!("`{}` cannot be a step of a batch", spec.name))),
            }
        };
        let result = tokio::select! {
            biased;
            result = work => result,
            () = pages.bidi().closed() => Err(crate::bidi::Error::Closed.into()),
            () = self.until(|status| status.order >= Order::Suspend) => Err(crate::bidi::Error::Closed.into()),
        };
        match result {
            Err(_) if self.ordered() >= Order::End => Err(ended()),
            Err(_) if self.ordered() == Order::Suspend => Err(interrupted("the service was stopped")),
            Err(_) if pages.bidi().is_closed() => Err(match self.status.borrow().remote() {
                Some(remote) => interrupted(&format!("the remote browser at {remote} was lost")),
                None => interrupted("the browser crashed"),
            }),
            result => result.inspect(|_| self.usage.locked().successes += 1),
        }
    }

    /// The checkpoint is emptied first and held, so that no crash can bring the old state back.
    async fn reset(&self, call: &Call) -> Result<Outcome> {
        self.refuse_if_borrowed()?;
        let reset = async {
            let _held = self.record(self.checkpointer.hold().await, Snapshot::default()).await;
            call.pages.reset().await
        };
        let is_clean = timeout_at(call.deadline, reset)
            .await
            .map_err(|_| Error::new(Code::Timeout, call.timeout_words()))??;
        if !is_clean && !self.terms.pinned {
            // The next command gets a new browser.
            self.order(Order::Sleep);
        }
        self.notices.locked().clear();
        Ok(Outcome::text("Session reset"))
    }

    /// For a browser that cannot forget: puts it to sleep with nothing to remember, and wakes another.
    async fn reset_by_relaunch(&self, call: &Call) -> Result<Outcome> {
        self.refuse_if_borrowed()?;
        let held = self.record(self.checkpointer.hold().await, Snapshot::default()).await;
        self.status.send_modify(|status| status.discards_profile = true);
        self.order(Order::Sleep);
        drop(held);
        let wish = self.status.borrow().wish.clone();
        self.ready(&wish, call.timeout).await?;
        self.notices.locked().clear();
        Ok(Outcome::text("Session reset"))
    }

    fn refuse_if_borrowed(&self) -> Result<()> {
        let message =
            "this session only attached to its browser, so `reset` would wipe the owner's cookies and tabs";
        if self.status.borrow().borrowed { Err(Error::new(Code::InvalidState, message)) } else { Ok(()) }
    }

    pub fn take_notices(&self) -> Vec<Notice> {
        let mut notices = std::mem::take(&mut *self.notices.locked());
        notices.extend(self.status.borrow().pages.iter().flat_map(Pages::take_notices));
        notices
    }

    fn busy(&self) -> Busy<'_> {
        self.usage.locked().commands += 1;
        Busy(self)
    }

    /// Wakes the session if it sleeps, and waits until it can take a command.
    async fn ready(&self, wish: &LaunchRequest, timeout: Duration) -> Result<Pages> {
        let failures = self.status.borrow().failures;
        if wish.idle_timeout_ms.is_some() {
            self.status.send_modify(|status| status.wish.idle_timeout_ms = wish.idle_timeout_ms);
        }
        if let Some(result) = self.verdict(&self.status.borrow(), wish, failures) {
            return result;
        }
        self.status.send_modify(|status| {
            if status.options.is_none() && status.waiters == 0 || status.order == Order::Sleep {
                status.wish = wish.clone().over(&status.wish);
            }
            status.waiters += 1;
        });
        let _waiter = Waiter(self);
        let (mut changes, started) = (self.status.subscribe(), Instant::now());
        // Launches and restores are bounded by themselves; this only ends a wait on endless crashes.
        let limit = timeout + self.host.settings().launch_timeout * 2;
        loop {
            let deadline = {
                let status = changes.borrow_and_update();
                if let Some(result) = self.verdict(&status, wish, failures) {
                    return result;
                }
                started + if status.awaits_slot || status.remote().is_some() { timeout } else { limit }
            };
            if timeout_at(deadline, changes.changed()).await.is_err() {
                return Err(self.not_ready(deadline - started));
            }
        }
    }

    /// `None` while a command has to wait.
    fn verdict(&self, status: &Status, wish: &LaunchRequest, failures: u64) -> Option<Result<Pages>> {
        if status.failures > failures {
            return status.failure.clone().map(Err);
        }
        match status.order {
            Order::None => {}
            Order::Sleep => return None,
            Order::Suspend => {
                return Some(Err(Error::new(Code::ServiceUnavailable, "the service is stopping")));
            }
            Order::End | Order::Remove => return Some(Err(ended())),
        }
        if let Some(running) = status.options.as_ref().and_then(|options| options.conflict(wish)) {
            return Some(Err(self.conflict(&running)));
        }
        // A killed browser takes a moment to close its pipe, and a command sent meanwhile would be lost.
        let is_doomed = status.pids.is_some_and(|pids| {
            crate::os::is_doomed(pids.browser)
                || pids.leader != pids.browser && crate::os::is_doomed(pids.leader)
        });
        let pages = status.pages.as_ref().filter(|pages| !is_doomed && !pages.bidi().is_closed())?;
        (status.state == State::Ready && pages.is_usable()).then(|| Ok(pages.clone()))
    }

    /// `running` is how the session differs from what was asked for.
    pub fn conflict(&self, running: &str) -> Error {
        let name = &self.name;
        let way_out = format!("end it with `vibium --session {name} stop`, or use another --session");
        Error::new(Code::OptionsConflict, format!("session {name:?} already runs {running}; {way_out}"))
    }

    fn not_ready(&self, waited: Duration) -> Error {
        let waited = humantime::format_duration(waited);
        let status = self.status.borrow();
        if status.awaits_slot {
            let limit = self.host.settings().max_browsers;
            let advice = "`vibium sessions` lists them; stop one, or raise pool.max_browsers";
            return Error::new(
                Code::PoolFull,
                format!("timeout after {waited}: the limit of {limit} browsers is in use; {advice}"),
            );
        }
        let state = status.state.name();
        let what = status.remote().map_or(format!("the session is still {state}"), |remote| {
            format!("no browser yet from {remote}, which is slow or has us in its queue; a longer --timeout waits on")
        });
        let timed_out = Error::new(Code::Timeout, format!("timeout after {waited}: {what}"));
        status.failure.clone().unwrap_or(timed_out)
    }
}

struct Dirty<'a>(&'a Pages);

impl Drop for Dirty<'_> {
    fn drop(&mut self) {
        self.0.mark_dirty();
    }
}

fn ended() -> Error {
    Error::new(Code::SessionEnded, "the session was ended during the command")
}

fn interrupted(cause: &str) -> Error {
    let consequence =
        "which may or may not have taken effect and is not repeated; the session comes back by itself";
    Error::new(Code::Crashed, format!("{cause} during the command, {consequence}"))
}
