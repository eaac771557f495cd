//! Sets the fake clock in the documents that are open, and for those to come.

use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;
use serde_json::json;

use super::call::Call;
use super::emulation::Emulator;
use super::eval::thrown;
use super::frame::Frame;
use crate::bidi::protocol::script::{CallFunction, EvaluateOptions, Evaluated, LocalValue};
use crate::bidi::{self, ContextId};
use crate::injected::CLOCK;
use crate::model::FakeClock;
use crate::wire::{Code, Error, Result};

/// How long other documents are waited for. One may be stuck or show a dialog; it catches up when it can.
const OTHERS_PATIENCE: Duration = Duration::from_secs(1);

/// How timers move along with a change of the clock, in milliseconds.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Advance {
    /// As after a laptop's sleep: each due timer fires once.
    Jump(f64),
    Run(f64),
}

impl Emulator {
    /// Fails if a timer of `frame` throws.
    pub async fn set_clock(
        &self,
        call: &Call,
        frame: &Frame,
        clock: FakeClock,
        advance: Option<Advance>,
    ) -> Result<()> {
        if self.shared.browser.is_attached() {
            let message = "this session only attached to its browser, where a fake clock would stay in the pages when it lets go";
            return Err(Error::new(Code::Unsupported, message));
        }
        self.change(|emulation| emulation.clock = Some(clock)).await?;
        let request = json!({"clock": clock, "advance": advance}).to_string();
        let tell = |context: &ContextId| {
            self.shared.bidi().send(CallFunction {
                function_declaration: CLOCK,
                arguments: vec![LocalValue::String(request.clone())],
                options: EvaluateOptions::in_page(context),
            })
        };
        let mut others = match &self.only_tab {
            Some(tab) => self.shared.model().subtree(tab),
            None => self.shared.model().contexts().cloned().collect(),
        };
        others.retain(|context| context != frame.id());
        let others = tokio::time::timeout(OTHERS_PATIENCE, join_all(others.iter().map(tell)));
        // A timer may open a dialog or leave the page, which is no failure of the clock.
        let (own, _) = tokio::join!(frame.unless_dialog(call, tell(frame.id())), others);
        match own {
            Ok(Ok(Evaluated::Exception { exception_details })) => Err(thrown(&exception_details.text)),
            Ok(Err(error @ bidi::Error::Closed)) => Err(error.into()),
            _ => Ok(()),
        }
    }
}
