//! Runs one command, by itself or in a batch, and gathers what it has to tell. It is never sent twice.

use tokio::time::Instant;

use super::handle::Session;
use super::narration::Narration;
use super::readiness::{Need, ended};
use super::status::Order;
use super::usage::InFlight;
use crate::command::{Command, Effect, Group, Spec, Whole};
use crate::driver::{Call, Tab};
use crate::events::{EventLog, Inbox, Reader};
use crate::handlers::{self, Job};
use crate::model::{Model, SessionEvent};
use crate::persist::StorageTracker;
use crate::record::StepInfo;
use crate::wire::{Args, Code, Error, Notice, Outcome, Request, Result};

/// Marks the checkpoint stale on drop, so that a cancelled command counts too.
pub struct ChangeMarker<'a>(pub &'a EventLog);

impl Drop for ChangeMarker<'_> {
    fn drop(&mut self) {
        self.0.append(SessionEvent::StateChanged);
    }
}

pub fn not_a_step(spec: &Spec) -> Error {
    Error::invalid(format!("`{}` cannot be a step of a batch", spec.name))
}

impl Session {
    /// The time of `call` starts anew once there is a browser.
    pub(super) async fn step(
        &self,
        request: &Request,
        call: &Call,
        spec: &Spec,
        command: Command,
        args: &Args,
    ) -> Result<Outcome> {
        let narration = self.narrate(spec, args);
        let result = self.recorded_step(request, call, spec, command, args).await;
        narration.end(call, &result);
        result
    }

    pub(super) fn narrate(&self, spec: &Spec, args: &Args) -> Narration<'_> {
        Narration::begin(&self.log, spec.name, args, &StepInfo::of_command(spec, &Args::new()))
    }

    async fn recorded_step(
        &self,
        request: &Request,
        call: &Call,
        spec: &Spec,
        command: Command,
        args: &Args,
    ) -> Result<Outcome> {
        let storage = self.ready(&request.launch, call.timeout, Need::Tabs).await?;
        let is_recorded = !matches!(command, Command::Record(_));
        let page = call.page.as_deref().map(|id| storage.workspace().page(id)).transpose()?;
        let work = async {
            let job =
                Job::new(call.restarted(), &storage, &self.recorder, &self.network, request.cwd.as_deref())
                    .for_page(page.clone());
            self.carry_out(&job, spec, command, args).await
        };
        let info = || is_recorded.then(|| StepInfo::of_command(spec, args));
        let frame = || page.as_ref().map_or_else(|| storage.workspace().current_frame(), Tab::chosen_frame);
        self.recorder.step(info, frame, &call.aim, work).await
    }

    async fn carry_out(&self, job: &Job, spec: &Spec, command: Command, args: &Args) -> Result<Outcome> {
        // `wait response` looks back as far as this.
        if spec.effect == Effect::Changes
            && (matches!(spec.group, Group::Navigate | Group::Act | Group::Pages) || spec.name == "eval")
        {
            self.log.views(|views| views.requests.actions += 1);
        }
        let _marker = (spec.effect == Effect::Changes).then(|| ChangeMarker(&self.log));
        // It may replace its own browser.
        if let Command::Whole(Whole::Reset {}) = command {
            return Box::pin(self.reset(job)).await;
        }
        let work = async {
            match command {
                Command::Page(command) if spec.queued && job.page.is_some() => {
                    Box::pin(in_front(job, handlers::run(job, spec, command, args))).await
                }
                Command::Page(command) => handlers::run(job, spec, command, args).await,
                Command::Record(command) => Box::pin(handlers::recording::run(job, command, args)).await,
                _ => Err(not_a_step(spec)),
            }
        };
        self.while_running(&job.storage, work).await
    }

    /// Runs `work` until it ends or its browser does, and then says which it was.
    pub(super) async fn while_running<T>(
        &self,
        storage: &StorageTracker,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let browser = storage.workspace().browser();
        let result = tokio::select! {
            biased;
            result = work => result,
            () = browser.disconnected() => Err(crate::bidi::Error::Closed.into()),
            () = self.until(|status| status.order >= Order::Suspend) => Err(crate::bidi::Error::Closed.into()),
        };
        match result {
            Err(_) if self.ordered() >= Order::End => Err(ended()),
            Err(_) if self.is_orphaned() => Err(self.orphaned_error()),
            Err(_) if self.ordered() == Order::Suspend => Err(interrupted("the service was stopped")),
            Err(_)
                if browser.is_disconnected()
                    && self.terms.joined.is_some()
                    && self.ordered() != Order::None =>
            {
                Err(interrupted("the session that this one joined was reset or went to sleep"))
            }
            Err(_) if browser.is_disconnected() && browser.is_attached() => Err(Error::new(
                Code::Crashed,
                "the attached browser was closed during the command, which may or may not have taken effect",
            )),
            Err(_) if browser.is_disconnected() => Err(match self.status.borrow().remote() {
                Some(remote) => interrupted(&format!("the remote browser at {remote} was lost")),
                None => interrupted("the browser crashed"),
            }),
            result => result.inspect(|_| self.usage.note_success()),
        }
    }

    /// The notices of `call`, among those that `reader` has not had yet. The agent's are left to a
    /// command that is still running, if that has the stronger claim to them.
    pub(super) fn notices(
        &self,
        in_flight: &InFlight<'_>,
        reader: Reader,
        call: Option<&Call>,
    ) -> Vec<Notice> {
        let may_take = reader == Reader::Observer || in_flight.has_strongest_claim();
        let mut inbox =
            if may_take { self.log.views(|views| views.take_notices(reader)) } else { Inbox::default() };
        call.into_iter().flat_map(Call::take_notices).for_each(|notice| inbox.add(notice));
        let page = call.and_then(|call| call.page.as_deref());
        match self.status.borrow().lifecycle.work() {
            Some(storage) => inbox.into_notices(&storage.workspace().model(), page),
            None => inbox.into_notices(&Model::default(), page),
        }
    }

    pub(super) fn measure(&self, name: &'static str, started: Instant, error: Option<&Error>) {
        let (label, metrics, elapsed) = ([("command", name)], &self.host.metrics, started.elapsed());
        metrics.command_duration.get_or_create(&label).observe(elapsed.as_secs_f64());
        if error.is_some() {
            metrics.command_errors.get_or_create(&label).inc();
        }
        // Only the name and the code: arguments and messages may hold typed text or a URL's query.
        let code = error.map(|error| error.code);
        tracing::debug!(session = self.name, ?code, ms = elapsed.as_millis() as u64, "{name}");
    }
}

/// Runs `work` with the page that the command names in front, where it draws frames, and then gives the front back.
async fn in_front<T>(job: &Job, work: impl Future<Output = Result<T>>) -> Result<T> {
    job.guard(job.frame.tab().reveal()).await?;
    let result = work.await;
    let _ = tokio::time::timeout_at(job.call.deadline, job.workspace.current_tab().reveal()).await;
    result
}

fn interrupted(cause: &str) -> Error {
    let consequence =
        "which may or may not have taken effect and is not repeated; the session comes back by itself";
    Error::new(Code::Crashed, format!("{cause} during the command, {consequence}"))
}
