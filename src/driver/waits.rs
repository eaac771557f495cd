//! Waits for a frame as a whole: for its URL, or for a script's value.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};

use super::call::Call;
use super::frame::Frame;
use super::remote_value::is_falsy;
use crate::bidi::protocol::script::RemoteType;
use crate::model::urls::{self, brief};
use crate::wire::{Code, Error, Outcome, Result};

/// No event tells that a script's value has changed, so it is asked, less often as time passes.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LAST_PAUSE: Duration = Duration::from_millis(50);

impl Frame {
    pub async fn wait_for_url(&self, call: &Call, pattern: &str) -> Result<String> {
        let arrival = self.shared.wait_for(|model| {
            if !model.has(&self.id) {
                return Some(Err(Error::new(Code::NoSuchPage, "the page closed during the wait")));
            }
            let url = model.url(&self.id);
            urls::matches(url, pattern).then(|| Ok(url.to_owned()))
        });
        let Ok(arrival) = timeout_at(call.deadline, self.unless_dialog(call, arrival)).await else {
            let now = brief(&self.known_url());
            return Err(
                call.timed_out(format!(" waiting for URL matching '{pattern}'; the page is at {now}"))
            );
        };
        let url = arrival??;
        // The wait has succeeded whatever this gives; it spares the next command a half-parsed page.
        let _ = timeout_at(call.deadline, self.usable(call)).await;
        Ok(url)
    }

    /// Runs `source` until its value, or that of the function it gives, is truthy. An exception or a
    /// navigation only means "not yet".
    pub async fn wait_for_truthy(&self, call: &Call, source: &str) -> Result<Outcome> {
        let (mut form, mut pause, mut last) = (None, FIRST_PAUSE, None);
        loop {
            let attempt = self.try_truthy(call, source, &mut form);
            let result = match last {
                None => self.interruptible(call, attempt).await.map(Some),
                // The script has ended before, so whatever keeps the page busy now is the page's own.
                Some(_) => timeout_at(call.deadline, attempt).await.ok().transpose(),
            };
            match result {
                Ok(None) => {}
                Ok(Some(Ok(value))) => return Ok(value),
                Ok(Some(Err(reason))) => last = Some(reason),
                Err(error) if error.code == Code::BrowserError => {}
                Err(error) if error.code == Code::Timeout => last = Some(error.message),
                Err(error) => return Err(error),
            }
            if Instant::now() + pause >= call.deadline {
                let last = last.map(|reason| format!(" ({reason})")).unwrap_or_default();
                let message = format!("timeout waiting for expression to return truthy: {source}{last}");
                return Err(Error::new(Code::Timeout, message));
            }
            sleep(pause).await;
            pause = LAST_PAUSE.min(pause * 2);
        }
    }

    /// The truthy value, or what came instead. `form` keeps the runnable form of `source` between tries.
    async fn try_truthy(
        &self,
        call: &Call,
        source: &str,
        form: &mut Option<String>,
    ) -> Result<Result<Outcome, String>> {
        let form = match form {
            Some(form) => form,
            None => form.insert(self.local_form(call, source).await?),
        };
        let completion = match self.run_script(call, form).await? {
            Ok(function) if function.kind == RemoteType::Function => self.call_value(call, &function).await?,
            completion => completion,
        };
        let remote = match completion {
            Ok(remote) => remote,
            Err(exception) => return Ok(Err(format!("it threw {}", exception.text))),
        };
        let value = self.read_value(call, &remote).await?;
        Ok(if is_falsy(&remote.kind, &value.text) {
            Err(format!("it gave {}", value.json()))
        } else {
            Ok(value)
        })
    }
}
