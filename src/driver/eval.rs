//! Runs the user's scripts in the page's own realm, and reads their values as plain JSON.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::Value;
use tokio::time::{timeout, timeout_at};

use super::call::Call;
use super::frame::Frame;
use super::{eval_forms, remote_value};
use crate::bidi::json;
use crate::bidi::protocol::Command;
use crate::bidi::protocol::script::{
    CallFunction, Disown, Evaluate, EvaluateOptions, Evaluated, Exception, LocalValue, Ownership, RemoteType,
    RemoteValue, SerializationOptions,
};
use crate::injected::PLAIN_JSON;
use crate::wire::{Code, Error, NoticeKind, Outcome, Result};

/// A page that keeps silent this long after its script was given up on is still running it.
const BUSY_AFTER: Duration = Duration::from_millis(250);

/// A value, with a handle if it is no primitive, or what the script threw.
type Completion = Result<RemoteValue, Box<Exception>>;

impl Frame {
    /// The script's last value, as text and as JSON. Runs the script once at most.
    pub async fn evaluate(&self, call: &Call, source: &str) -> Result<Outcome> {
        let remote = self.interruptible(call, self.execute(call, source)).await?;
        self.interruptible(call, self.read_value(call, &remote)).await
    }

    /// Replaces the document's HTML.
    pub async fn set_content(&self, call: &Call, html: &str) -> Result<()> {
        self.usable(call).await?;
        match self.script_once(call, "setContent", &html.into()).await {
            // The content is in place, and greets us with a dialog.
            Err(error) if error.code == Code::DialogOpen => Ok(()),
            Err(error) if error.code == Code::Unsupported => {
                let written = async { self.shared.bidi().quirks().write_document(&self.id, html).await };
                self.unless_dialog(call, written).await?.map_err(|lack| Error::from(lack).context(error))?;
                self.script(call, "loaded", Value::Null).await
            }
            result => result,
        }
    }

    async fn execute(&self, call: &Call, source: &str) -> Result<RemoteValue> {
        let run = async |form: &str| self.run_script(call, form).await?.map_err(|it| thrown(&it.text));
        if eval_forms::is_ambiguous(source) {
            return run(&self.local_form(call, source).await?).await;
        }
        let failure = match self.run_script(call, source).await? {
            Ok(remote) => return Ok(remote),
            Err(failure) => failure,
        };
        // A script can throw a SyntaxError as it runs, as from JSON.parse. Only one that the browser
        // refuses to start in the same words has not run.
        if !self.shared.bidi().quirks().is_syntax_error(&failure)
            || self.syntax_error(call, source).await?.as_ref() != Some(&failure.text)
        {
            return Err(thrown(&failure.text));
        }
        let form = self.local_form(call, source).await?;
        if self.shared.bidi().quirks().is_redeclaration(&failure) {
            let message =
                "the page already has a name that this script declares; later scripts see the old one";
            call.notify(NoticeKind::Other, message);
        }
        run(&form).await
    }

    /// A form of `source` that compiles and keeps its `let` and `const` to itself, so it can run again.
    pub(super) async fn local_form(&self, call: &Call, source: &str) -> Result<String> {
        let awaits = match eval_forms::without_await(source) {
            Some(probe) => self.syntax_error(call, &probe).await?.is_some(),
            None => false,
        };
        let body = eval_forms::async_body(source);
        let plain = if awaits { Vec::new() } else { eval_forms::plain(source) };
        if let Some(form) = self.first_that_compiles(call, plain).await? {
            return Ok(form);
        }
        if let Some(text) = self.syntax_error(call, &body).await? {
            return Err(thrown(&text));
        }
        Ok(self.first_that_compiles(call, eval_forms::async_with_value(source)).await?.unwrap_or(body))
    }

    async fn first_that_compiles(&self, call: &Call, forms: Vec<String>) -> Result<Option<String>> {
        let errors = join_all(forms.iter().map(|form| self.syntax_error(call, form))).await;
        for (form, error) in forms.into_iter().zip(errors) {
            if error?.is_none() {
                return Ok(Some(form));
            }
        }
        Ok(None)
    }

    /// Why the browser would not start `source`, if it would not. Runs none of it.
    pub async fn syntax_error(&self, call: &Call, source: &str) -> Result<Option<String>> {
        let failure = self.run_script(call, &format!("throw 0;\n{source}")).await?.err();
        // A script that starts throws the number at once.
        Ok(failure.filter(|failure| failure.exception.kind != RemoteType::Number).map(|failure| failure.text))
    }

    pub(super) async fn run_script(&self, call: &Call, source: &str) -> Result<Completion> {
        let options = self.options(Some(Ownership::Root));
        self.send_script(call, Evaluate { expression: source.into(), user_activation: Some(true), options })
            .await
    }

    /// Calls a function that a script gave, and lets go of it.
    pub(super) async fn call_value(&self, call: &Call, function: &RemoteValue) -> Result<Completion> {
        self.pass_value(call, "(f) => f()", function, Some(Ownership::Root)).await
    }

    /// Reads a value and lets go of it. A primitive needs no further round trip.
    pub(super) async fn read_value(&self, call: &Call, remote: &RemoteValue) -> Result<Outcome> {
        if let Some(outcome) = remote_value::primitive(remote) {
            self.release(remote);
            return Ok(outcome);
        }
        let written = self.pass_value(call, PLAIN_JSON, remote, None).await;
        let unreadable = |error: Error| error.context("the script ran, but its value could not be read");
        let written = written.and_then(|written| written.map_err(|exception| thrown(&exception.text)));
        let text = written.map_err(unreadable)?.into_string().unwrap_or_default();
        let broken = |_| unreadable(Error::new(Code::ScriptError, "the page has broken a built-in function"));
        Ok(match json::parse_aside(text.clone()).await.map_err(broken)? {
            Value::String(bare) => Outcome::text(bare),
            data => Outcome::new(text, data),
        })
    }

    /// Calls `function` with `value`, and lets go of the value.
    async fn pass_value(
        &self,
        call: &Call,
        function: &'static str,
        value: &RemoteValue,
        ownership: Option<Ownership>,
    ) -> Result<Completion> {
        let command = CallFunction {
            function_declaration: function,
            arguments: vec![LocalValue::Reference { handle: value.handle.clone() }],
            options: self.options(ownership),
        };
        let result = self.send_script(call, command).await;
        self.release(value);
        result
    }

    fn options(&self, result_ownership: Option<Ownership>) -> EvaluateOptions {
        let serialization_options = Some(SerializationOptions { max_object_depth: 0, max_dom_depth: 0 });
        EvaluateOptions { result_ownership, serialization_options, ..EvaluateOptions::in_page(&self.id) }
    }

    async fn send_script(&self, call: &Call, command: impl Command<Reply = Evaluated>) -> Result<Completion> {
        Ok(Box::pin(self.unless_other_dialog(self.send(call, command)))
            .await?
            .into_result()
            .inspect_err(|thrown| self.release(&thrown.exception)))
    }

    fn release(&self, remote: &RemoteValue) {
        if let Some(handle) = &remote.handle {
            let target = EvaluateOptions::in_page(&self.id).target;
            drop(self.shared.bidi().send(Disown { handles: vec![handle.clone()], target }));
        }
    }

    /// Runs `work`, which waits on a script of the user's. If it is given up on, at the deadline or
    /// because the client went, the script is interrupted so that it cannot hold up the next command.
    pub(super) async fn interruptible<T>(
        &self,
        call: &Call,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut on_cancel = InterruptOnDrop(Some(self));
        let finished = timeout_at(call.deadline, work).await;
        on_cancel.0 = None;
        if let Ok(result) = finished {
            return result;
        }
        let reason = match self.unanswered_advice() {
            Some(advice) => advice,
            None => match self.interrupt_if_busy().await {
                Some(sequel) => {
                    format!("the page was not responding, as with a script in an endless loop{sequel}")
                }
                None => "the script's promise has not settled".into(),
            },
        };
        Err(call.timed_out(format!(": {reason}")))
    }

    /// Says what came of interrupting a busy page. An idle page is left alone, because there the
    /// interruption would hit its next script instead.
    async fn interrupt_if_busy(&self) -> Option<String> {
        if timeout(BUSY_AFTER, self.responds()).await.is_ok() || self.awaited_url().is_some() {
            return None;
        }
        Some(match self.stop_script(BUSY_AFTER).await {
            Some(Err(error)) => format!(" ({error}); `go` or `page close` gets rid of it"),
            _ => ", so the script was interrupted".into(),
        })
    }
}

struct InterruptOnDrop<'a>(Option<&'a Frame>);

impl Drop for InterruptOnDrop<'_> {
    fn drop(&mut self) {
        if let (Some(frame), Ok(runtime)) = (self.0.cloned(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(async move { frame.interrupt_if_busy().await });
        }
    }
}

pub(super) fn thrown(text: &str) -> Error {
    Error::new(Code::ScriptError, format!("script exception: {text}"))
}
