//! The viewport and the window.

use serde_json::{Value, json};

use crate::bidi::protocol::browser::{ClientWindow, WindowRect, WindowState};
use crate::command::{Screen, WindowChange};
use crate::driver::Metrics;
use crate::handlers::job::Job;
use crate::model::Viewport;
use crate::wire::{Args, Error, Outcome, Result};

/// The largest surface that Chrome can paint.
const MAX_SIDE: usize = 16_384;

pub async fn run(job: &Job, command: Screen, args: &Args) -> Result<Outcome> {
    match command {
        Screen::GetViewport {} | Screen::Viewport { width: None, dpr: None, .. } => get_viewport(job).await,
        Screen::SetViewport { width, height, dpr }
        | Screen::Viewport { width: Some(width), height: Some(height), dpr } => {
            set_viewport(job, width, height, dpr.filter(|ratio| *ratio != 0.0)).await
        }
        Screen::Viewport { .. } => Err(half_a_size()),
        Screen::GetWindow {} | Screen::Window {} | Screen::SetWindow {} => {
            let WindowChange { width, height, x, y, state } = WindowChange::parse(args)?;
            let rect = WindowRect { width, height, x, y };
            if rect == WindowRect::default() && state.is_none() {
                return Ok(as_json(json!(job.frame.tab().window().await?)));
            }
            if width.is_some() && height.is_none() && matches!(command, Screen::Window {}) {
                return Err(half_a_size());
            }
            let state = state.map_or(WindowState::Normal, WindowState::from);
            set_window(job, state, rect).await.map_err(|error| error.context("failed to set window"))
        }
    }
}

async fn get_viewport(job: &Job) -> Result<Outcome> {
    let Metrics { viewport, ratio, .. } = job.frame.tab().metrics(&job.call).await?;
    let ratio = if ratio.fract() == 0.0 { json!(ratio as u64) } else { json!(ratio) };
    Ok(as_json(
        json!({"width": viewport.width as u64, "height": viewport.height as u64, "devicePixelRatio": ratio}),
    ))
}

/// Without `new_ratio`, the one in force stays.
async fn set_viewport(job: &Job, width: usize, height: usize, new_ratio: Option<f64>) -> Result<Outcome> {
    check_sides([Some(width), Some(height)])?;
    if new_ratio.is_some_and(|ratio| !(0.1..=10.0).contains(&ratio)) {
        return Err(Error::invalid("invalid device pixel ratio: use 0.1 to 10"));
    }
    let ratio = new_ratio.or(job.emulator.settings().viewport.and_then(|old| old.ratio));
    job.emulator.change(|emulation| emulation.viewport = Some(Viewport { width, height, ratio })).await?;
    let detail = new_ratio.map(|ratio| format!(" (DPR: {ratio:?})")).unwrap_or_default();
    Ok(Outcome::text(format!("Viewport set to {width}x{height}{detail}")))
}

async fn set_window(job: &Job, state: WindowState, rect: WindowRect) -> Result<Outcome> {
    check_sides([rect.width, rect.height])?;
    let has_rect = rect != WindowRect::default();
    if has_rect && state != WindowState::Normal {
        return Err(Error::invalid(format!("a {state} window has no size or place to set")));
    }
    let window = job.frame.tab().set_window(state, rect).await?;
    let ClientWindow { state, width, height, x, y, .. } = &window;
    let place = rect.x.or(rect.y).map(|_| format!(" at ({x}, {y})")).unwrap_or_default();
    let text = if has_rect {
        format!("Window set to {width}x{height}{place}")
    } else {
        format!("Window state set to {state}")
    };
    Ok(Outcome::new(text, json!(window)))
}

fn check_sides(sides: [Option<usize>; 2]) -> Result<()> {
    match sides.into_iter().flatten().find(|side| !(1..=MAX_SIDE).contains(side)) {
        Some(side) => Err(Error::invalid(format!("invalid width or height {side}: use 1 to {MAX_SIDE}"))),
        None => Ok(()),
    }
}

fn half_a_size() -> Error {
    Error::invalid("provide both width and height")
}

fn as_json(value: Value) -> Outcome {
    Outcome::new(value.to_string(), value)
}
