//! Asks a document about all that is in it, after telling its scripts what only the browser knows.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::locator::Locator;
use crate::bidi::protocol::ids::SharedId;
use crate::bidi::protocol::script::LocalValue;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::injected::ENTER;
use crate::model::urls::brief;
use crate::wire::{Code, NoticeKind, Result};

/// A frame that is still loading or is stuck must not cost the answer about the rest.
const FRAME_PATIENCE: Duration = Duration::from_secs(5);

/// Each round may uncover closed shadow roots inside those of the last.
const MAX_ROUNDS: usize = 8;

/// Each listener costs the browser a lookup, the first time that it is seen.
const MAX_LISTENERS: usize = 2000;

/// What an entry point built on `afterDiscovery` answers.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer<T> {
    Done(T),
    Needs { listeners: Vec<SharedId>, hosts: bool },
}

/// Whether an entry point cares which elements listen for clicks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Listeners {
    Wanted,
    Ignored,
}

impl Frame {
    /// The frame in which `scope` is looked for, once a navigation there has arrived.
    pub(super) async fn holder_of(&self, call: &Call, scope: Option<&Locator>) -> Result<Self> {
        let frame = scope.map_or_else(|| self.clone(), |scope| self.element(scope.clone()).frame);
        frame.settle(call).await?;
        Ok(frame)
    }

    /// Calls an entry point built on `afterDiscovery`, about the document or about `scope`.
    pub(super) async fn survey<T: DeserializeOwned>(
        &self,
        call: &Call,
        scope: Option<&Locator>,
        name: &str,
        mut args: Value,
        listeners: Listeners,
    ) -> Result<T> {
        let listeners =
            if listeners == Listeners::Wanted { self.click_listeners(call).await? } else { vec![] };
        args["listeners"] = json!(listeners);
        let mut rounds = 0;
        loop {
            rounds += 1;
            args["insist"] = (rounds >= MAX_ROUNDS).into();
            let answer = match scope {
                Some(scope) => self.element(scope.clone()).script(call, name, args.clone()).await?,
                None => self.script(call, name, args.clone()).await?,
            };
            match answer {
                Answer::Done(value) => return Ok(value),
                Answer::Needs { listeners, hosts } => {
                    // Most likely the document has gone. The answer is worth having without the rest.
                    if self.until_dialog(self.discover(call, &listeners, hosts)).await?.is_err() {
                        rounds = MAX_ROUNDS;
                    }
                }
            }
        }
    }

    /// The answer of `work` about this child frame, or a notice if it gives none in time.
    pub(super) async fn unless_silent<T>(
        &self,
        call: &Call,
        work: impl Future<Output = Result<T>>,
    ) -> Option<T> {
        match tokio::time::timeout(FRAME_PATIENCE.min(call.remaining()), work).await {
            Ok(Ok(answer)) => return Some(answer),
            Ok(Err(error)) if error.code == Code::NoSuchPage => {}
            _ => {
                let url = brief(&self.known_url());
                call.notify(
                    NoticeKind::Truncated,
                    format!("the frame at {url} did not answer, and is left out"),
                );
            }
        }
        None
    }

    async fn click_listeners(&self, call: &Call) -> Result<Vec<SharedId>> {
        let (bidi, has_frames) = (self.shared.bidi(), self.subtree().len() > 1);
        let asked =
            async { Ok(bidi.quirks().click_listeners(&self.id, has_frames).await.unwrap_or_default()) };
        let mut nodes = self.unless_dialog(call, Box::pin(self.unless_other_dialog(asked))).await??;
        if nodes.len() > MAX_LISTENERS {
            let message = format!(
                "only the first {MAX_LISTENERS} click listeners were looked at; a later element that has no other \
                sign of being a control gets no ref"
            );
            call.notify(NoticeKind::Truncated, message);
            nodes.truncate(MAX_LISTENERS);
        }
        Ok(nodes)
    }

    async fn discover(&self, call: &Call, listeners: &[SharedId], has_hosts: bool) -> Result<()> {
        let mut nodes = listeners.to_vec();
        if has_hosts {
            let hosts = self.script_remote(call, "unexaminedHosts", &Value::Null).await?.into_items();
            nodes.extend(hosts.iter().filter_map(|host| host.shadow_root()));
        }
        if nodes.is_empty() {
            return Ok(());
        }
        let mut arguments = Self::entry_arguments("learnNodes", &json!(listeners), false);
        arguments.extend(nodes.into_iter().map(|shared_id| LocalValue::Node { shared_id }));
        self.call_function(ENTER, arguments).await.map(drop)
    }
}
