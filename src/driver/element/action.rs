//! Carries out an action until it has happened, and sees to what has to follow it.

use std::path::PathBuf;

use super::attempt::Attempt;
use super::goal::Goal;
use super::handle::Element;
use super::keyboard::Keys;
use super::report::Report;
use super::select::{self, Selection};
use super::touch::Stroke;
use super::{check, drag, edit, fill, pointer, upload};
use crate::bidi::protocol::input::Source;
use crate::command::Until;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::model::Point;
use crate::wire::{Cause, Code, Error, NoticeKind, Result};

pub enum Action {
    Click(Element),
    /// With this button, and these keys held down.
    ClickWith(Element, usize, Vec<char>),
    DoubleClick(Element),
    Tap(Element),
    Touch(Stroke),
    Hover(Element),
    Focus(Element),
    Fill(Element, String),
    /// A fill after which the field is left.
    FillAndCommit(Element, String),
    /// After the text that is there.
    Type(Element, String),
    /// Into the element that has the focus, in the place of its selection.
    TypeAtCaret(Element, String),
    Select(Element, Selection),
    Check(Element, bool),
    /// On an element, or wherever the focus is.
    Press(Option<Element>, Keys),
    Drag(Element, Box<Element>),
    Upload(Element, Vec<PathBuf>),
    /// At a point, with this button.
    ClickAt(Point, usize),
    /// An input source, sent as it is.
    Input(Source),
}

impl Action {
    fn target(&self) -> Option<&Element> {
        match self {
            Self::Click(target)
            | Self::ClickWith(target, ..)
            | Self::DoubleClick(target)
            | Self::Tap(target)
            | Self::Hover(target)
            | Self::Focus(target)
            | Self::Fill(target, _)
            | Self::FillAndCommit(target, _)
            | Self::Type(target, _)
            | Self::TypeAtCaret(target, _)
            | Self::Select(target, _)
            | Self::Check(target, _)
            | Self::Drag(target, _)
            | Self::Upload(target, _) => Some(target),
            Self::Press(target, _) => target.as_ref(),
            Self::Touch(stroke) => stroke.target(),
            Self::ClickAt(..) | Self::Input(_) => None,
        }
    }

    /// Whether it is worth a notice if nothing comes of it.
    fn expects_change(&self) -> bool {
        matches!(
            self,
            Self::Click(_)
                | Self::ClickWith(..)
                | Self::DoubleClick(_)
                | Self::ClickAt(..)
                | Self::Touch(Stroke { travel: None, .. })
                | Self::Drag(..)
                | Self::Press(_, Keys { enters: true, .. })
        )
    }

    async fn run(&self, attempt: &Attempt<'_>) -> Result<Report> {
        match self {
            Self::Click(target) => pointer::click(attempt, target, 1).await,
            Self::ClickWith(target, button, modifiers) => {
                pointer::click_with(attempt, target, *button, modifiers).await
            }
            Self::DoubleClick(target) => pointer::click(attempt, target, 2).await,
            Self::Tap(target) => pointer::tap(attempt, target).await,
            Self::Touch(stroke) => Box::pin(stroke.make(attempt)).await,
            Self::Hover(target) => pointer::click(attempt, target, 0).await,
            Self::Drag(source, target) => Box::pin(drag::drag(attempt, source, target)).await,
            Self::Focus(target) => edit::focus(attempt, target).await,
            Self::Fill(target, text) => fill::fill(attempt, target, text, false).await,
            Self::FillAndCommit(target, text) => fill::fill(attempt, target, text, true).await,
            Self::Type(target, text) => edit::type_text(attempt, target, text).await,
            Self::TypeAtCaret(target, text) => edit::type_at_caret(attempt, target, text).await,
            Self::Press(Some(target), keys) => edit::press(attempt, target, keys).await,
            Self::Select(target, selection) => Box::pin(select::select(attempt, target, selection)).await,
            Self::Check(target, wanted) => check::check(attempt, target, *wanted).await,
            Self::Upload(target, files) => Box::pin(upload::upload(attempt, target, files)).await,
            Self::Press(None, keys) => attempt.untargeted(keys.source()).await,
            // Each attempt has a mouse of its own, or the second would be a double click.
            Self::ClickAt(point, button) => {
                let mouse = attempt.frame().new_mouse().move_to(*point).down(*button).up(*button);
                attempt.untargeted(mouse.source()).await
            }
            Self::Input(source) => attempt.untargeted(source.clone()).await,
        }
    }
}

impl Frame {
    /// Input that reached the page is sent again only for `--retry`, and only if nothing came of it.
    pub async fn act(&self, call: &Call, action: &Action, until: &Until) -> Result<Report> {
        let goal = Goal::new(call, self, until).await?;
        let frame = action.target().map_or(self, |target| &target.frame);
        let report = repeat_until_taken(call, frame, action, &goal, until.retry).await?;
        for notice in &report.notices {
            call.notify(notice.kind, &notice.message);
        }
        if let Some(missing) = goal.unmet(call.deadline).await? {
            let how = match (report.unchanged, until.retry) {
                (true, false) => "nothing changed; --retry repeats an action that the page ignores",
                (_, true) => "the page reacted, so the action was not repeated",
                (false, false) => "the action itself was carried out",
            };
            return Err(call.timed_out(format!(" waiting for {missing}: {how}")));
        }
        if report.unchanged && action.expects_change() && !goal.is_set() && report.notices.is_empty() {
            let message = "nothing changed: no change of the document, request or navigation followed";
            call.notify(NoticeKind::NoChange, message);
        }
        Ok(report)
    }
}

/// Makes attempts until one has reached the page and, where that matters, the page has reacted.
async fn repeat_until_taken(
    call: &Call,
    frame: &Frame,
    action: &Action,
    goal: &Goal<'_>,
    may_retry: bool,
) -> Result<Report> {
    // A goal that holds already says nothing about the action. A hover needs no answer from the page.
    let held_before = goal.holds_now().await?;
    let needs_life = may_retry || held_before && !matches!(action, Action::Hover(_));
    let mut careful = needs_life;
    let mut tries = 1;
    let report = loop {
        let attempt = Attempt::new(call, frame, careful, needs_life);
        let mut report = action.run(&attempt).await?;
        if let Some(reason) = &report.blocked {
            if call.remaining().is_zero() {
                let message = format!("{}: {reason}", call.timeout_words());
                return Err(Error::new(Code::NotActionable, message).caused_by(Cause::Deadline));
            }
            careful = true;
            continue;
        }
        if !needs_life || report.alive || !may_retry && report.failure.is_some() {
            break report;
        }
        if attempt.has_activity().await? || !held_before && goal.holds_now().await? {
            report.unchanged = false;
            break report;
        }
        if !may_retry {
            let message = "what had to follow was there before, and the page showed no sign of life";
            return Err(Error::new(Code::NoEffect, message));
        }
        if call.remaining().is_zero() {
            let message =
                format!("{}: the page showed no sign of life after {tries} tries", call.timeout_words());
            return Err(Error::new(Code::NoEffect, message));
        }
        tries += 1;
    };
    if let Some(failure) = report.failure {
        return Err(Error::new(Code::NoEffect, failure));
    }
    if tries > 1 {
        call.notify(NoticeKind::Retried, format!("the page ignored it at first; it took {tries} tries"));
    }
    Ok(report)
}
