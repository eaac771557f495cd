//! A clock for pages that the user sets and moves. The service holds the time, so that it carries
//! over to new documents, tabs and browsers; each document holds its own timers.

use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Call, eval};
use crate::bidi::types::Evaluated;
use crate::command::{Clock, Moment};
use crate::injected::CLOCK;
use crate::time::epoch_ms;
use crate::wire::{Outcome, Result};

/// Another tab may be stuck or show a dialog; it catches up when it can.
const OTHER_TABS: Duration = Duration::from_secs(1);

/// All times are milliseconds since the epoch. Checkpoints store this shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FakeClock {
    /// What it showed at the real time `since`.
    time: f64,
    since: f64,
    paused: bool,
    /// What `Date` shows instead, while timers go on.
    fixed: Option<f64>,
}

/// How timers are moved along with a change of the clock.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
enum Advance {
    /// As after a laptop's sleep: each due timer fires once.
    Jump(f64),
    Run(f64),
}

impl FakeClock {
    /// Preload scripts take no values as arguments, and this JSON holds only numbers and booleans.
    pub(super) fn preload(&self) -> String {
        format!("() => {{ ({CLOCK})({}) }}", json!(json!({"clock": self}).to_string()))
    }
}

pub async fn run(call: &Call, command: Clock) -> Result<Outcome> {
    let text = match &command {
        Clock::Install { .. } => "Clock installed".into(),
        Clock::FastForward { ticks } => format!("Fast-forwarded {} ms", ticks.as_millis()),
        Clock::RunFor { ticks } => format!("Ran for {} ms", ticks.as_millis()),
        Clock::PauseAt { time } => format!("Paused at {}", time.0),
        Clock::Resume {} => "Clock resumed".into(),
        Clock::SetFixedTime { time } => format!("Fixed time set to {}", time.0),
        Clock::SetSystemTime { time } => format!("System time set to {}", time.0),
        Clock::SetTimezone { timezone } if timezone.is_empty() => "Timezone reset to system default".into(),
        Clock::SetTimezone { timezone } => format!("Timezone set to {timezone}"),
    };
    change(call, command).await.map_err(|error| error.context("failed to set the clock"))?;
    Ok(Outcome::text(text))
}

/// Any change but that of the zone installs the clock if it is not there yet.
pub async fn change(call: &Call, command: Clock) -> Result<()> {
    let now = epoch_ms();
    let real = FakeClock { time: now, since: now, ..FakeClock::default() };
    let old = call.pages.settings().clock.unwrap_or(real);
    let time = if old.paused { old.time } else { old.time + now - old.since };
    let current = FakeClock { time, since: now, ..old };
    let (clock, advance) = match command {
        Clock::SetTimezone { timezone } => return set_timezone(call, timezone).await,
        Clock::Install { time, timezone } => {
            if let Some(timezone) = timezone {
                set_timezone(call, timezone).await?;
            }
            (FakeClock { time: time.map_or(now, |time| time.0), paused: true, ..real }, None)
        }
        Clock::FastForward { ticks } => {
            let ticks = ticks.as_millis() as f64;
            (FakeClock { time: time + ticks, ..current }, Some(Advance::Jump(ticks)))
        }
        Clock::RunFor { ticks } => {
            let ticks = ticks.as_millis() as f64;
            (FakeClock { time: time + ticks, ..current }, Some(Advance::Run(ticks)))
        }
        Clock::PauseAt { time: Moment(at) } => {
            (FakeClock { time: at, paused: true, ..real }, (at > time).then_some(Advance::Jump(at - time)))
        }
        Clock::Resume {} => (FakeClock { paused: false, ..current }, None),
        Clock::SetFixedTime { time } => (FakeClock { fixed: Some(time.0), ..current }, None),
        Clock::SetSystemTime { time } => (FakeClock { time: time.0, fixed: None, ..current }, None),
    };
    call.pages.emulate(|emulation| emulation.clock = Some(clock)).await?;
    tell_documents(call, &json!({"clock": clock, "advance": advance})).await
}

async fn set_timezone(call: &Call, zone: String) -> Result<()> {
    let zone = Some(zone).filter(|zone| !zone.is_empty());
    if zone.is_some() {
        // While one zone is in force, a browser may ignore an unknown one in silence.
        call.script::<()>(call.context(), "checkTimeZone", json!(zone)).await?;
    }
    call.pages.emulate(|emulation| emulation.timezone = zone).await
}

async fn tell_documents(call: &Call, request: &Value) -> Result<()> {
    let tell = |context: String| {
        let params = json!({
            "functionDeclaration": CLOCK,
            "arguments": [{"type": "string", "value": request.to_string()}],
            "target": {"context": context},
            "awaitPromise": true,
        });
        call.pages.bidi().call::<Evaluated>("script.callFunction", params)
    };
    let mut others: Vec<_> = call.pages.state().contexts.keys().cloned().collect();
    let shares_clock = |context: &str| {
        call.pages.only_tab().is_none_or(|tab| call.pages.tab_of(context).as_deref() == Some(tab))
    };
    others.retain(|context| context != call.context() && shares_clock(context));
    let others = tokio::time::timeout(OTHER_TABS, join_all(others.into_iter().map(tell)));
    // A timer may open a dialog or leave the page, which is no failure of the clock.
    let (own, _) = tokio::join!(call.unless_dialog(tell(call.context().into())), others);
    match own {
        Ok(Ok(Evaluated::Exception { exception_details })) => Err(eval::thrown(exception_details)),
        Ok(Err(error @ crate::bidi::Error::Closed)) => Err(error.into()),
        _ => Ok(()),
    }
}
