//! One attempt at an action: sending its input, and finding out what that caused.

use std::sync::Mutex;
use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::report::Report;
use crate::bidi::NavigationId;
use crate::bidi::protocol::input::{PerformActions, Source};
use crate::bidi::protocol::script::{CallFunction, EvaluateOptions};
use crate::driver::call::{Call, OnDialog};
use crate::driver::frame::Frame;
use crate::injected::REPORT_EFFECTS;
use crate::model::{Model, Phase};
use crate::sync::Locked;
use crate::wire::{Code, Error, Result};

/// How long the browser may take to announce a navigation that the page has asked for.
const ANNOUNCEMENT: Duration = Duration::from_secs(2);

/// How long a page that ignored an action is watched for a late answer before the next attempt.
const QUIET: Duration = Duration::from_millis(250);

/// A client library's route may hold a navigation until the action that started it has returned.
const ROUTE_PATIENCE: Duration = Duration::from_secs(1);

/// What the browser's events have told so far. Any difference between two is something that happened.
#[derive(Default)]
struct Counters {
    /// The latest navigation of each frame of [`Attempt::lineage`]; `None` once the frame is gone.
    navigations: Vec<Option<NavigationId>>,
    tabs: usize,
    /// Dialogs and downloads, and the page errors that are not just repeated.
    alerts: (u64, usize),
    moves: u64,
    requests: u64,
}

pub struct Attempt<'a> {
    pub call: &'a Call,
    /// Wait two animation frames to confirm that the element has stopped moving.
    pub careful: bool,
    /// Keep watching the page after the report, for [`Self::has_activity`].
    linger: bool,
    /// The frame that is acted in, then those around it.
    lineage: Vec<Frame>,
    before: Mutex<Counters>,
}

impl<'a> Attempt<'a> {
    pub fn new(call: &'a Call, frame: &Frame, careful: bool, linger: bool) -> Self {
        let attempt = Self { call, careful, linger, lineage: frame.lineage(), before: Mutex::default() };
        attempt.mark();
        attempt
    }

    pub fn frame(&self) -> &Frame {
        &self.lineage[0]
    }

    /// What has happened up to now is not the action's doing.
    pub async fn begin(&self) -> Result<()> {
        if self.linger {
            let options = EvaluateOptions::in_page(&self.frame().id);
            let reporter =
                CallFunction { function_declaration: REPORT_EFFECTS, arguments: Vec::new(), options };
            self.frame().send(self.call, reporter).await?;
            // A frame may answer by telling the page around it, which a retry must not overlook.
            for outer in &self.lineage[1..] {
                outer.script::<()>(self.call, "watchAround", Value::Null).await?;
            }
        }
        self.mark();
        Ok(())
    }

    fn mark(&self) {
        let now = self.now();
        *self.before.locked() = now;
    }

    fn now(&self) -> Counters {
        self.counters(&self.frame().shared.model())
    }

    fn counters(&self, model: &Model) -> Counters {
        let navigation = |frame: &Frame| {
            model
                .has(&frame.id)
                .then(|| model.navigation(&frame.id).map(|it| it.id.clone()).unwrap_or_default())
        };
        let tab = model.tab_of(&self.frame().id);
        Counters {
            navigations: self.lineage.iter().map(navigation).collect(),
            tabs: model.tabs().len(),
            alerts: (model.prompts, self.frame().shared.log.views(|views| views.unread_page_errors())),
            moves: tab.map_or(0, |tab| tab.moves),
            requests: tab.map_or(0, |tab| tab.requests),
        }
    }

    /// Returns once `differs` holds between the counters before the action and now.
    async fn until(&self, differs: impl Fn(&Counters, &Counters) -> bool) {
        self.frame().shared.wait_until(|model| differs(&self.before.locked(), &self.counters(model))).await;
    }

    /// Runs `work`, unless the action opens a dialog or takes its document away: scripts and input
    /// stall then. Both are effects, not failures, and give `None`.
    pub async fn unless_interrupted<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let navigated = || self.until(|before, now| before.navigations != now.navigations);
        let result = tokio::select! {
            biased;
            result = self.frame().until_dialog(work) => result.flatten(),
            () = navigated() => return Ok(None),
        };
        match result {
            Err(error) if error.code == Code::DialogOpen => Ok(None),
            // The failure may arrive before the event that explains it.
            Err(error) if matches!(error.code, Code::BrowserError | Code::NoSuchPage) => {
                timeout(ANNOUNCEMENT, navigated()).await.map(|()| None).map_err(|_| error)
            }
            other => other.map(Some),
        }
    }

    /// Sends the actions of one input source.
    pub async fn perform(&self, source: Source) -> Result<()> {
        self.perform_in(self.frame(), vec![source]).await
    }

    /// The sources act side by side, one action of each to a tick.
    pub async fn perform_in(&self, frame: &Frame, actions: Vec<Source>) -> Result<()> {
        let sent = frame.send(self.call, PerformActions { context: frame.id.clone(), actions });
        self.unless_interrupted(sent).await.map(drop)
    }

    /// Has the page scripts watch the whole document for what follows.
    pub async fn watch_document(&self) -> Result<()> {
        self.frame().script(self.call, "watch", self.careful.into()).await
    }

    /// Sends input that is aimed at no element, and reports what it caused.
    pub async fn untargeted(&self, source: Source) -> Result<Report> {
        self.watch_document().await?;
        self.begin().await?;
        self.perform(source).await?;
        self.conclude("report", json!({})).await
    }

    /// Calls an entry point that ends the watch, and waits for the page that the action leads to.
    pub async fn conclude(&self, name: &str, args: Value) -> Result<Report> {
        let answer = self.ask(name, args).await?;
        Ok(self.follow(answer.flatten()).await)
    }

    /// [`Self::conclude`], for an entry point that is itself the action: without it, nothing is done.
    pub async fn carry_out(&self, name: &str, args: Value) -> Result<Report> {
        self.frame().refuse_if_dialog()?;
        let answer = if self.has_navigated() { Some(None) } else { self.ask(name, args).await? };
        if matches!(answer, Some(None)) {
            return Ok(Report::blocked("element left the page"));
        }
        Ok(self.follow(answer.flatten()).await)
    }

    /// [`Self::conclude`], for a result that the answer to a dialog may yet decide.
    pub async fn read_back(&self, name: &str, args: Value) -> Result<Report> {
        let mut answer = self.ask(name, args.clone()).await?;
        if answer.is_none() && !self.has_navigated() {
            self.past_dialog().await.map_err(|error| error.context("the result cannot be read"))?;
            answer = self.ask(name, args).await?;
        }
        Ok(self.follow(answer.flatten()).await)
    }

    async fn past_dialog(&self) -> Result<()> {
        if self.call.on_dialog == OnDialog::Wait {
            self.frame().dialog_answered().await;
        }
        self.frame().refuse_if_dialog()
    }

    /// For an action with more input to send, which would wait behind a dialog or reach the next page.
    pub async fn refuse_if_interrupted(&self) -> Result<()> {
        self.past_dialog().await?;
        if self.has_navigated() { Err(Error::new(Code::NoEffect, "the page navigated")) } else { Ok(()) }
    }

    /// `None` if it was interrupted, and `Some(None)` if the document is not being watched.
    async fn ask(&self, name: &str, mut args: Value) -> Result<Option<Option<Report>>> {
        args["linger"] = self.linger.into();
        let asked = async {
            self.frame().refuse_if_dialog()?;
            self.frame().script_once(self.call, name, &args).await
        };
        self.unless_interrupted(asked).await
    }

    fn has_navigated(&self) -> bool {
        self.now().navigations != self.before.locked().navigations
    }

    /// Adds what the browser's events tell to the page's report, if it could give one.
    async fn follow(&self, report: Option<Report>) -> Report {
        let mut report = report.unwrap_or_else(Report::alive);
        if report.leaving {
            let announced = self.until(|before, now| now.differs_from(before) || before.moves != now.moves);
            let _ = timeout(ANNOUNCEMENT.min(self.call.remaining()), announced).await;
        }
        if report.blocked.is_none() && self.has_navigated() {
            self.call.on_timeout(self.call.timed_out(", after the action was carried out"));
        }
        self.arrive().await;
        if self.has_effects() {
            report.alive = true;
            report.unchanged = false;
        }
        // A frame's script cannot see what changed in the page around it.
        report.unchanged &= self.lineage.len() == 1;
        report
    }

    /// Waits until the navigations that the action started have ended, or a dialog or a route holds them up.
    async fn arrive(&self) {
        let shared = &self.frame().shared;
        let arrived = shared.wait_until(|model| {
            let before = self.before.locked();
            self.lineage.iter().zip(&before.navigations).all(|(frame, earlier)| {
                let now = model.navigation(&frame.id);
                now.is_none_or(|now| Some(&now.id) == earlier.as_ref() || now.phase >= Phase::Parsed)
            })
        });
        let is_held = |model: &Model| {
            let mut navigations = self.lineage.iter().filter_map(|frame| model.navigation(&frame.id));
            navigations.any(|it| it.is_intercepted && it.is_unanswered())
        };
        let held = async {
            loop {
                shared.wait_until(is_held).await;
                tokio::time::sleep(ROUTE_PATIENCE).await;
                if is_held(&shared.model()) {
                    return;
                }
            }
        };
        tokio::select! {
            biased;
            _ = self.frame().unless_dialog(self.call, arrived) => {}
            () = held => {}
        }
    }

    /// Moves within the document are left to the script, which knows a mere `#` from a real one.
    fn has_effects(&self) -> bool {
        let now = self.now();
        let before = self.before.locked();
        now.differs_from(&before) || before.requests != now.requests
    }

    /// Whether a page that has shown no sign of life shows one after all.
    pub async fn has_activity(&self) -> Result<bool> {
        let args = json!({"ms": QUIET.min(self.call.remaining()).as_millis()});
        let looks =
            self.lineage.iter().map(|frame| frame.script_once::<bool>(self.call, "lateActivity", &args));
        let answers = self.unless_interrupted(try_join_all(looks)).await?;
        self.arrive().await;
        Ok(answers.is_none_or(|answers| answers.contains(&true)) || self.has_effects())
    }
}

impl Counters {
    /// Whether a navigation, a popup, a dialog, a download or an error has come since `earlier`.
    fn differs_from(&self, earlier: &Self) -> bool {
        self.navigations != earlier.navigations || self.tabs != earlier.tabs || self.alerts != earlier.alerts
    }
}
