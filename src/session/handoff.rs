//! `handoff`: asks for a person, and waits for their answer.

use std::time::Duration;

use serde_json::json;
use tokio::time::{sleep, timeout};

use super::handle::Session;
use super::progress;
use super::readiness::{Need, ended};
use super::status::{Handoff, Order};
use crate::driver::{Call, OnDialog};
use crate::time::epoch_ms;
use crate::wire::{Code, Error, Outcome, Progress, Request, Result};

const MAX_MESSAGE_CHARS: usize = 2000;

/// How long the last viewer may be gone, as while its page reloads, before another view is asked for.
const VIEWER_PATIENCE: Duration = Duration::from_secs(2);

/// How long a page that the person has just sent on its way gets to arrive.
const SETTLE_TIME: Duration = Duration::from_secs(5);

/// Withdraws the question, however its command ends.
struct Asking<'a>(&'a Session);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        self.0.handoff.send_replace(None);
    }
}

impl Session {
    /// The question that awaits a person.
    pub fn open_handoff(&self) -> Option<Handoff> {
        self.handoff.borrow().clone().filter(|handoff| handoff.is_done.is_none())
    }

    pub fn answer_handoff(&self, since: f64, is_done: bool) {
        self.handoff.send_modify(|handoff| {
            if let Some(handoff) = handoff.as_mut().filter(|handoff| handoff.since == since) {
                handoff.is_done.get_or_insert(is_done);
            }
        });
    }

    pub(super) async fn hand_off(&self, request: &Request, message: String) -> Result<Outcome> {
        if message.trim().is_empty() || message.chars().count() > MAX_MESSAGE_CHARS {
            return Err(Error::invalid(format!(
                "say what the person is to do, in 1 to {MAX_MESSAGE_CHARS} characters"
            )));
        }
        let storage = self.ready(&request.launch, request.timeout(), Need::Tabs).await?;
        if self.handoff.borrow().is_some() {
            return Err(Error::new(Code::InvalidState, "this session is already waiting for a person"));
        }
        if let Some(page) = &request.page {
            storage.workspace().page(page)?.activate().await?;
        }
        drop(storage);
        let (since, _asking) = (epoch_ms(), Asking(self));
        let until = since + request.timeout().as_millis() as f64;
        self.handoff.send_replace(Some(Handoff { since, until, message, is_done: None }));
        let is_done = self.await_answer(request.timeout()).await?;
        self.takeover.end().await;
        if !is_done {
            return Err(Error::new(Code::Cancelled, "the person cancelled the handoff"));
        }
        self.take_back(request).await
    }

    async fn await_answer(&self, patience: Duration) -> Result<bool> {
        let mut handoff = self.handoff.subscribe();
        let answer = async {
            let answered = handoff.wait_for(|it| it.as_ref().is_some_and(|it| it.is_done.is_some())).await;
            answered.is_ok_and(|it| it.as_ref().and_then(|it| it.is_done) == Some(true))
        };
        tokio::select! {
            is_done = answer => Ok(is_done),
            never = self.keep_a_viewer() => never,
            () = self.until(|status| status.order >= Order::Suspend) => Err(match self.ordered() {
                Order::Suspend => Error::new(Code::ServiceUnavailable, "the service was stopped before a person answered"),
                _ => ended(),
            }),
            () = sleep(patience) => {
                let waited = humantime::format_duration(patience);
                Err(Error::new(Code::Timeout, format!("timeout after {waited} waiting for a person")))
            }
        }
    }

    /// Asks the client for a view if nobody looks now, or once the last viewer has gone. Never returns.
    async fn keep_a_viewer<T>(&self) -> T {
        let mut viewers = self.host.viewers.subscribe();
        if viewers.borrow().looking > 0 {
            progress::tell("waiting for the person who is watching");
            loop {
                let _ = viewers.wait_for(|viewers| viewers.connected == 0).await;
                sleep(VIEWER_PATIENCE).await;
                if viewers.borrow().connected == 0 {
                    break;
                }
            }
        }
        progress::send(Progress::Unwatched { unwatched: true });
        std::future::pending().await
    }

    /// Saves what the person has achieved, and tells where they have left the page.
    async fn take_back(&self, request: &Request) -> Result<Outcome> {
        let storage = self.ready(&request.launch, request.timeout(), Need::Tabs).await?;
        let tab = storage.workspace().current_tab();
        let call = Call::new(SETTLE_TIME, OnDialog::Fail);
        let read_title = async {
            tab.main_frame().settle(&call).await?;
            tab.main_frame().title(&call).await
        };
        let title = timeout(SETTLE_TIME, read_title).await.ok().and_then(Result::ok).unwrap_or_default();
        if self.is_checkpointed() {
            let save = async {
                self.checkpoint(storage.snapshot()).await;
                // The cookies of a joined session are in its host's checkpoint.
                if let Some((host, storage)) =
                    self.terms.joined.as_ref().and_then(|host| Some((host, host.work()?)))
                {
                    host.checkpoint(storage.snapshot()).await;
                }
                Ok(())
            };
            self.while_running(&storage, save).await?;
        }
        let url = tab.url();
        Ok(Outcome::new(
            format!("The person is done, at {url} ({title:?})"),
            json!({"url": url, "title": title}),
        ))
    }
}
