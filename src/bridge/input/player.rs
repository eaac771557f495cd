//! Plays actions as Chrome's input events. Those that cannot overtake each other are written
//! together: Chrome takes a frame to acknowledge a mouse move, unless a press follows it.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::Value;
use tokio::time::Instant;

use super::actions::{Action, Contact, Device, Motion, Origin, Source};
use super::keys::Key;
use super::pointer::Pointer;
use super::store::InputState;
use crate::bridge::browsing_context::geometry::{Point, Rect};
use crate::bridge::browsing_context::measure::{self, FrameTransform};
use crate::bridge::cdp::connection::Reply;
use crate::bridge::cdp::error::ChromeError;
use crate::bridge::cdp::input::{InputCommand, WheelEvent};
use crate::bridge::cdp::page::GetLayoutMetrics;
use crate::bridge::error::{Code, Error, Result, not_found};
use crate::bridge::ids::{FrameId, InputSourceId, SessionId};
use crate::bridge::json::empty;
use crate::bridge::script::shared_reference::SharedReference;
use crate::bridge::state::Bridge;

/// The time between two steps of a motion that has a duration.
const STEP: Duration = Duration::from_millis(16);

/// How long a drop waits for the renderer. Chrome holds back the question while a navigation is under way.
/// It is well within the time after which a person's input counts as stalled.
const DRAG_START_PATIENCE: Duration = Duration::from_secs(1);

/// Plays the actions of one command.
pub struct Player<'a> {
    bridge: &'a Bridge,
    context: FrameId,
    /// Keys go to this session, which passes them on to whichever frame has the focus.
    tab_session: SessionId,
    input: &'a mut InputState,
    /// The commands that Chrome has yet to acknowledge, each with its method.
    in_flight: Vec<(&'static str, Reply)>,
}

impl<'a> Player<'a> {
    pub fn new(
        bridge: &'a Bridge,
        context: FrameId,
        tab_session: SessionId,
        input: &'a mut InputState,
    ) -> Self {
        Self { bridge, context, tab_session, input, in_flight: Vec::new() }
    }

    /// Releases every key and button, and goes on after a failure.
    pub async fn release_all(&mut self) -> Result<()> {
        let mut outcome = Ok(());
        while let Some((id, action)) = self.input.releases.pop() {
            outcome = outcome.and(self.perform(&id, &action).await);
        }
        *self.input = InputState::default();
        outcome
    }

    /// If `needs_context`, the actions after a pause fail once their context is gone.
    pub async fn play(&mut self, sources: &[Source], needs_context: bool) -> Result<()> {
        let ticks = sources.iter().map(|source| source.actions.len()).max().unwrap_or_default();
        for tick in 0..ticks {
            let start = Instant::now();
            let mut duration = Duration::ZERO;
            for source in sources {
                let Some(action) = source.actions.get(tick) else { continue };
                duration = duration.max(action.duration());
                self.perform(&source.id, action).await?;
            }
            if !duration.is_zero() {
                let flushed = self.flush().await;
                if flushed.is_ok() {
                    tokio::time::sleep(duration.saturating_sub(start.elapsed())).await;
                }
                if needs_context && tick + 1 < ticks {
                    if matches!(flushed, Err(Error::Chrome(ChromeError::TargetClosed))) {
                        return Err(not_found(Code::NoSuchFrame, &self.context));
                    }
                    self.bridge.state().contexts.get(&self.context)?;
                }
                flushed?;
            }
        }
        Ok(())
    }

    /// Waits for the last events, and returns the command's result.
    pub async fn finish(mut self, outcome: Result<()>) -> Result<Value> {
        match outcome.and(self.flush().await) {
            // Input that has closed its own tab or frame has arrived.
            Ok(()) | Err(Error::Chrome(ChromeError::TargetClosed)) => empty(),
            Err(error) => Err(error),
        }
    }

    /// Waits until the page has handled all that was sent.
    async fn flush(&mut self) -> Result<()> {
        for reply in join_all(self.in_flight.drain(..).map(|(_, reply)| reply)).await {
            reply?;
        }
        Ok(())
    }

    async fn send(&mut self, session: &SessionId, command: InputCommand) -> Result<()> {
        // Each kind of event takes its own way through Chrome, so one kind could overtake another.
        if self.in_flight.last().is_some_and(|(method, _)| *method != command.name()) {
            self.flush().await?;
        }
        self.in_flight.push((command.name(), self.bridge.cdp.send(session, command)));
        Ok(())
    }

    async fn perform(&mut self, id: &InputSourceId, action: &Action) -> Result<()> {
        self.track_release(id, action);
        let modifiers = self.input.keyboard.modifiers();
        match action {
            Action::Pause { .. } => Ok(()),
            Action::KeyDown { value } => self.press_key(Key::of(value)?).await,
            Action::KeyUp { value } => self.release_key(Key::of(value)?).await,
            Action::PointerDown { button, contact } => {
                self.change_pointer(id, |pointer| pointer.press(*button, contact, modifiers)).await
            }
            Action::PointerUp { button } => {
                self.await_drag_start(id).await;
                self.change_pointer(id, |pointer| pointer.release(*button, modifiers)).await
            }
            Action::PointerMove { motion, contact } => {
                self.move_pointer(id, motion, contact, action.duration()).await
            }
            Action::Scroll { motion, delta_x, delta_y } => {
                self.scroll(motion, Point { x: delta_x.0 as f64, y: delta_y.0 as f64 }, action.duration())
                    .await
            }
        }
    }

    /// Notes the release that a press makes necessary, or forgets the one that `action` is.
    fn track_release(&mut self, id: &InputSourceId, action: &Action) {
        let release = action.release();
        let replaced = release.as_ref().unwrap_or(action);
        self.input.releases.retain(|(source, due)| source != id || due != replaced);
        if let Some(release) = release {
            self.input.releases.push((id.clone(), release));
        }
    }

    async fn press_key(&mut self, key: Key) -> Result<()> {
        let session = self.tab_session.clone();
        if key.name == "Escape" && self.input.pointers.values().any(Pointer::is_down) {
            self.send(&session, InputCommand::CancelDragging {}).await?;
        }
        for command in self.input.keyboard.press(key) {
            self.send(&session, command).await?;
        }
        Ok(())
    }

    async fn release_key(&mut self, key: Key) -> Result<()> {
        if let Some(command) = self.input.keyboard.release(key) {
            self.send(&self.tab_session.clone(), command).await?;
        }
        // The page's timers get their turn between keys, as they do under a person's fingers.
        self.flush().await
    }

    async fn move_pointer(
        &mut self,
        id: &InputSourceId,
        motion: &Motion,
        contact: &Contact,
        duration: Duration,
    ) -> Result<()> {
        let session = self.bridge.state().session_of(&self.context)?;
        let modifiers = self.input.keyboard.modifiers();
        let from = self.pointer(id).position_in(&session);
        let last_move = from.filter(|_| self.pointer(id).has_moved());
        let to = self.destination(motion, last_move).await?;
        let from = from.unwrap_or(to);
        let mut steps = Steps::new(duration);
        while let Some(part) = steps.next().await {
            // Chrome would merge moves that wait together.
            self.flush().await?;
            let at = Point { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
            self.change_pointer(id, |pointer| pointer.move_to(&session, at, contact, modifiers)).await?;
        }
        // A drag begins only once the page has seen the move.
        if self.pointer(id).is_down() {
            self.flush().await?;
        }
        Ok(())
    }

    /// The renderer tells Chrome of a drag that a move has begun, but the move's acknowledgement may get there
    /// first. A release in between would cancel the drag. The answer to a command takes the same way as that news.
    async fn await_drag_start(&mut self, id: &InputSourceId) {
        let cdp = &self.bridge.cdp;
        let pointer = self.pointer(id);
        if pointer.is_dragging() {
            let _ = tokio::time::timeout(DRAG_START_PATIENCE, cdp.round_trip(&pointer.session)).await;
        }
    }

    async fn scroll(&mut self, motion: &Motion, delta: Point, duration: Duration) -> Result<()> {
        let session = self.bridge.state().session_of(&self.context)?;
        let modifiers = self.input.keyboard.modifiers();
        let Point { x, y } = self.destination(motion, None).await?;
        let mut steps = Steps::new(duration);
        let mut part_done = 0.0;
        while let Some(part) = steps.next().await {
            let share = |delta: f64| (delta * part).round() - (delta * part_done).round();
            let wheel = WheelEvent { x, y, delta_x: share(delta.x), delta_y: share(delta.y), modifiers };
            self.flush().await?;
            self.send(&session, InputCommand::Wheel(wheel)).await?;
            part_done = part;
        }
        Ok(())
    }

    fn pointer(&mut self, id: &InputSourceId) -> &mut Pointer {
        let device = self.input.devices.get(id).copied().unwrap_or(Device::Mouse);
        let number = self.input.pointers.len();
        self.input
            .pointers
            .entry(id.clone())
            .or_insert_with(|| Pointer::new(device, number, &self.tab_session))
    }

    /// Applies `change` to a pointer, and sends the resulting event to the session that the pointer is in.
    async fn change_pointer(
        &mut self,
        id: &InputSourceId,
        change: impl FnOnce(&mut Pointer) -> Option<InputCommand>,
    ) -> Result<()> {
        let Some(command) = change(self.pointer(id)) else { return Ok(()) };
        let mut session = self.pointer(id).session.clone();
        // The frame that the pointer was last moved in may be gone.
        if !self.bridge.state().targets.contains_key(&session) {
            session = self.tab_session.clone();
        }
        self.send(&session, command).await?;
        if self.input.devices.get(id) == Some(&Device::Touch) {
            self.flush().await?;
        }
        Ok(())
    }

    /// Where a motion ends, in the coordinates of the context's session. A pointer that has not been moved
    /// there starts at the corner of the context's viewport.
    async fn destination(&mut self, motion: &Motion, pointer: Option<Point>) -> Result<Point> {
        let offset_from = |origin: Point| {
            let point = Point { x: origin.x + motion.x, y: origin.y + motion.y };
            if point.x < 0.0 || point.y < 0.0 {
                return Err(out_of_bounds("the point is outside the viewport"));
            }
            Ok(point)
        };
        match (&motion.origin, pointer) {
            (Origin::Viewport, _) | (Origin::Pointer, None) => {
                let in_frame = offset_from(Point::default())?;
                Ok(FrameTransform::of(self.bridge, &self.context).await?.apply(in_frame))
            }
            (Origin::Pointer, Some(pointer)) => offset_from(pointer),
            (Origin::Element { element }, _) => offset_from(self.visible_center(element).await?),
        }
    }

    /// The center of the part of an element's first box that is in view.
    async fn visible_center(&mut self, element: &SharedReference) -> Result<Point> {
        self.flush().await?;
        let session = self.bridge.state().session_of(&self.context)?;
        let metrics = self.bridge.cdp.send(&session, GetLayoutMetrics {});
        let boxes = measure::element_boxes(self.bridge, &self.context, element).await?;
        let first = Rect::around(*boxes.first().ok_or_else(|| out_of_bounds("the element has no box"))?);
        let in_frame = measure::frame_area(self.bridge, &self.context)
            .await?
            .map_or(first, |area| first.intersection(area));
        let visible = match metrics.await {
            Ok(metrics) => in_frame.intersection(Rect { x: 0.0, y: 0.0, ..measure::viewport(&metrics) }),
            // An out-of-process frame has no layout metrics.
            Err(_) => in_frame,
        };
        if visible.is_empty() && !first.is_empty() {
            return Err(out_of_bounds("the element is outside the viewport"));
        }
        Ok(visible.center())
    }
}

fn out_of_bounds(reason: &str) -> Error {
    Error::new(Code::MoveTargetOutOfBounds, reason)
}

/// Cuts a duration into steps.
struct Steps {
    start: Instant,
    duration: Duration,
    finished: bool,
}

impl Steps {
    fn new(duration: Duration) -> Self {
        Self { start: Instant::now(), duration, finished: false }
    }

    /// Waits for the next step, and returns the part of the duration that has passed by then.
    async fn next(&mut self) -> Option<f64> {
        if self.finished {
            return None;
        }
        let left = self.duration.saturating_sub(self.start.elapsed());
        if !left.is_zero() {
            tokio::time::sleep(left.min(STEP)).await;
        }
        let elapsed = self.start.elapsed();
        self.finished = elapsed >= self.duration;
        Some(if self.finished { 1.0 } else { elapsed.div_duration_f64(self.duration) })
    }
}
