//! Calls the page scripts, installing them in a document's sandbox realm on first use.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Call, Pages};
use crate::bidi::json;
use crate::bidi::types::Evaluated;
use crate::injected::{ENTER, INSTALL_AND_ENTER};
use crate::wire::{Code, Error, Result};

pub const SANDBOX: &str = "vibium";

/// How long a page may keep silent before it counts as stuck.
const PATIENCE: Duration = Duration::from_secs(1);

/// How often a script is tried when the browser fails it and no navigation explains why.
const UNEXPLAINED_TRIES: u32 = 5;

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    value: Value,
    error: Option<Error>,
}

impl Call {
    /// Calls `api[name](args)` in `context`. If a navigation takes the document away, calls it
    /// again in the next one, so this is for entry points that change nothing.
    pub async fn script<T: DeserializeOwned>(&self, context: &str, name: &str, args: Value) -> Result<T> {
        let moves = || self.pages.state().tab_of(context).map(|tab| tab.moves);
        let mut unexplained = 0;
        loop {
            let before = moves();
            match self.script_once(context, name, &args).await {
                Err(error) if error.code == Code::BrowserError && unexplained < UNEXPLAINED_TRIES => {
                    self.usable(context).await?;
                    if moves() == before {
                        unexplained += 1;
                        self.pages.next_change(Duration::from_millis(50)).await;
                    }
                }
                result => return result,
            }
        }
    }

    /// Like [`Self::script`], but fails with [`Code::BrowserError`] if the document goes away.
    pub async fn script_once<T: DeserializeOwned>(
        &self,
        context: &str,
        name: &str,
        args: &Value,
    ) -> Result<T> {
        let value = read_answer(&self.enter(context, name, args, false).await?)?;
        serde_json::from_value(value)
            .map_err(|error| Error::new(Code::Internal, format!("page script {name}: {error}")))
    }

    /// For an entry point that returns a node, a window or a list of them: its BiDi remote value.
    pub async fn script_remote(&self, context: &str, name: &str, args: &Value) -> Result<Value> {
        let remote = self.enter(context, name, args, true).await?;
        if remote["type"] == "string" {
            read_answer(&remote)?;
        }
        Ok(remote)
    }

    async fn enter(&self, context: &str, name: &str, args: &Value, raw: bool) -> Result<Value> {
        let arguments = json!([
            {"type": "string", "value": name},
            {"type": "string", "value": args.to_string()},
            {"type": "boolean", "value": raw},
        ]);
        let remote =
            self.unless_dialog(self.pages.call_function(context, ENTER, arguments.clone())).await??;
        if remote["type"] != "boolean" {
            return Ok(remote);
        }
        self.unless_dialog(self.pages.call_function(context, &INSTALL_AND_ENTER, arguments)).await?
    }
}

fn read_answer(remote: &Value) -> Result<Value> {
    let answer = json::parse(remote["value"].as_str().unwrap_or_default().as_bytes())
        .and_then(serde_json::from_value::<Answer>)
        .map_err(|error| {
            Error::new(Code::BrowserError, format!("the page's answer makes no sense: {error}"))
        })?;
    answer.error.map_or(Ok(answer.value), Err)
}

impl Pages {
    /// Calls a function in the sandbox realm of `context`, and returns its result as a remote value.
    pub async fn call_function(&self, context: &str, function: &str, arguments: Value) -> Result<Value> {
        let mut params = json!({
            "functionDeclaration": function,
            "target": {"context": context, "sandbox": SANDBOX},
            "awaitPromise": true,
        });
        params["arguments"] = arguments;
        match self.bidi().call("script.callFunction", params).await? {
            Evaluated::Success { result } => Ok(result),
            Evaluated::Exception { exception_details } => {
                Err(Error::new(Code::ScriptError, exception_details.text))
            }
        }
    }

    /// Whether the page's main thread gets to a script in reasonable time.
    pub(super) async fn responds(&self, context: &str) -> bool {
        let probe = json!({"expression": "0", "target": {"context": context}, "awaitPromise": false});
        tokio::time::timeout(PATIENCE, self.bidi().send("script.evaluate", probe)).await.is_ok()
    }

    /// Interrupts a script that keeps the page from responding. Returns whether it responds now.
    pub(super) async fn unstick(&self, context: &str) -> bool {
        let _ = tokio::time::timeout(PATIENCE, self.bidi().stop_script(context)).await;
        self.responds(context).await
    }
}
