//! The `clock` commands.

use serde_json::json;

use crate::command::{Clock, Moment};
use crate::driver::Advance;
use crate::handlers::job::Job;
use crate::model::FakeClock;
use crate::time::epoch_ms;
use crate::wire::{Outcome, Result};

pub async fn run(job: &Job, command: Clock) -> Result<Outcome> {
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
    change(job, command).await.map_err(|error| error.context("failed to set the clock"))?;
    Ok(Outcome::text(text))
}

/// Any change but that of the zone installs the clock if it is not there yet.
async fn change(job: &Job, command: Clock) -> Result<()> {
    let now = epoch_ms();
    let real = FakeClock::real(now);
    let current = job.emulator.settings().clock.unwrap_or(real).at(now);
    let (clock, advance) = match command {
        Clock::SetTimezone { timezone } => return set_timezone(job, timezone).await,
        Clock::Install { time, timezone } => {
            if let Some(timezone) = timezone {
                set_timezone(job, timezone).await?;
            }
            (FakeClock { time: time.map_or(now, |time| time.0), paused: true, ..real }, None)
        }
        Clock::FastForward { ticks } => {
            let ticks = ticks.as_millis() as f64;
            (FakeClock { time: current.time + ticks, ..current }, Some(Advance::Jump(ticks)))
        }
        Clock::RunFor { ticks } => {
            let ticks = ticks.as_millis() as f64;
            (FakeClock { time: current.time + ticks, ..current }, Some(Advance::Run(ticks)))
        }
        Clock::PauseAt { time: Moment(time) } => {
            let jump = (time > current.time).then_some(Advance::Jump(time - current.time));
            (FakeClock { time, paused: true, ..real }, jump)
        }
        Clock::Resume {} => (FakeClock { paused: false, ..current }, None),
        Clock::SetFixedTime { time } => (FakeClock { fixed: Some(time.0), ..current }, None),
        Clock::SetSystemTime { time } => (FakeClock { time: time.0, fixed: None, ..current }, None),
    };
    job.emulator.set_clock(&job.call, &job.frame, clock, advance).await
}

async fn set_timezone(job: &Job, zone: String) -> Result<()> {
    let zone = Some(zone).filter(|zone| !zone.is_empty());
    if zone.is_some() {
        // While one zone is in force, a browser may ignore an unknown one in silence.
        job.frame.script::<()>(&job.call, "checkTimeZone", json!(zone)).await?;
    }
    job.emulator.change(|emulation| emulation.timezone = zone).await
}
