//! Calls the page scripts, installing them in a document's sandbox realm on first use.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::call::Call;
use super::frame::Frame;
use crate::bidi::json;
use crate::bidi::protocol::script::{CallFunction, EvaluateOptions, LocalValue, RemoteType, RemoteValue};
use crate::injected::{ENTER, INSTALL_AND_ENTER, SANDBOX};
use crate::wire::{Code, Error, Result};

/// How often a script is tried when the browser fails it and no navigation explains why.
const UNEXPLAINED_TRIES: u32 = 5;

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    value: Value,
    error: Option<Error>,
}

impl Frame {
    /// Calls the entry point `name`. If a navigation takes the document away, calls it again in the
    /// next one, so this is for entry points that change nothing.
    pub async fn script<T: DeserializeOwned>(&self, call: &Call, name: &str, args: Value) -> Result<T> {
        let mut unexplained = 0;
        loop {
            let before = self.moves();
            match self.script_once(call, name, &args).await {
                Err(error) if error.code == Code::BrowserError && unexplained < UNEXPLAINED_TRIES => {
                    self.usable(call).await?;
                    if self.moves() == before {
                        unexplained += 1;
                        self.shared.next_change(Duration::from_millis(50)).await;
                    }
                }
                result => return result,
            }
        }
    }

    /// Like [`Self::script`], but fails with [`Code::BrowserError`] if the document goes away.
    pub async fn script_once<T: DeserializeOwned>(&self, call: &Call, name: &str, args: &Value) -> Result<T> {
        let value = read_answer(self.enter(call, name, args, false).await?).await?;
        serde_json::from_value(value)
            .map_err(|error| Error::new(Code::Internal, format!("page script {name}: {error}")))
    }

    /// For an entry point that returns a node, a window or a list of them, which JSON cannot hold.
    pub(super) async fn script_remote(&self, call: &Call, name: &str, args: &Value) -> Result<RemoteValue> {
        let remote = self.enter(call, name, args, true).await?;
        if remote.kind == RemoteType::String {
            read_answer(remote.clone()).await?;
        }
        Ok(remote)
    }

    async fn enter(&self, call: &Call, name: &str, args: &Value, is_raw: bool) -> Result<RemoteValue> {
        let arguments = Self::entry_arguments(name, args, is_raw);
        let entered = Box::pin(self.unless_other_dialog(self.call_function(ENTER, arguments.clone())));
        let remote = self.unless_dialog(call, entered).await??;
        // `false` says that this document does not have the scripts yet.
        if remote.kind != RemoteType::Boolean {
            return Ok(remote);
        }
        self.unless_dialog(call, self.call_function(INSTALL_AND_ENTER, arguments)).await?
    }

    /// Calls a function of `injected` in the sandbox realm.
    pub async fn call_function(
        &self,
        function: &'static str,
        arguments: Vec<LocalValue>,
    ) -> Result<RemoteValue> {
        self.call_in(Some(SANDBOX), function, arguments).await
    }

    /// The same for a function that takes the page's own objects apart: in the page's realm if a sandbox cannot.
    pub async fn call_on_page_objects(
        &self,
        function: &'static str,
        arguments: Vec<LocalValue>,
    ) -> Result<RemoteValue> {
        let sandbox = (!self.shared.bidi().quirks().has_xray_wrappers()).then_some(SANDBOX);
        self.call_in(sandbox, function, arguments).await
    }

    async fn call_in(
        &self,
        sandbox: Option<&'static str>,
        function: &'static str,
        arguments: Vec<LocalValue>,
    ) -> Result<RemoteValue> {
        let mut options = EvaluateOptions::in_page(&self.id);
        options.target.sandbox = sandbox;
        let command = CallFunction { function_declaration: function, arguments, options };
        let result = self.shared.bidi().send(command).await?.into_result();
        result.map_err(|exception| Error::new(Code::ScriptError, exception.text))
    }

    /// The arguments of `enter` in `sandbox/main.js`.
    pub(super) fn entry_arguments(name: &str, args: &Value, is_raw: bool) -> Vec<LocalValue> {
        vec![
            LocalValue::String(name.into()),
            LocalValue::String(args.to_string()),
            LocalValue::Boolean(is_raw),
        ]
    }
}

async fn read_answer(remote: RemoteValue) -> Result<Value> {
    let answer = json::parse_aside(remote.into_string().unwrap_or_default())
        .await
        .and_then(serde_json::from_value::<Answer>)
        .map_err(|error| {
            Error::new(Code::BrowserError, format!("the page's answer makes no sense: {error}"))
        })?;
    answer.error.map_or(Ok(answer.value), Err)
}
