//! Choosing options, in a `<select>` or in an ARIA combobox or listbox.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::attempt::Attempt;
use super::handle::Element;
use super::keyboard::{ESCAPE, Keys};
use super::locator::Node;
use super::pointer::{self, aim};
use super::report::Report;
use super::wait::{WIDGET_PATIENCE, Waited};
use super::{edit, fill};
use crate::model::Point;
use crate::wire::{Code, Error, Notice, NoticeKind, Result};

/// How long a combobox that can be typed in may take to show the option without that.
const UNFILTERED_PATIENCE: Duration = Duration::from_millis(300);

/// What `select` is to leave chosen.
pub struct Selection {
    /// The value or the label of each option.
    pub values: Vec<String>,
    /// What is chosen already stays so.
    pub add: bool,
}

#[derive(Deserialize)]
struct Inspection {
    open: bool,
    /// The text of the `<datalist>` option that was asked for.
    suggestion: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Choice {
    handle: Node,
    label: String,
    /// It is chosen already, and a click might undo that.
    is_chosen: bool,
    notices: Vec<Notice>,
}

#[derive(Deserialize)]
struct SearchField {
    handle: Node,
    text: String,
}

/// What a dropdown shows as chosen, compared with what was asked for.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Review {
    /// All the text in and around it.
    text: String,
    shown: Vec<String>,
    missing: Vec<String>,
    others: Vec<String>,
    open: bool,
}

pub async fn select(attempt: &Attempt<'_>, target: &Element, selection: &Selection) -> Result<Report> {
    let Selection { values, add } = selection;
    let aimed = aim(attempt, target, "choose").await?;
    if aimed.native {
        return attempt.carry_out("select", json!({"values": values, "add": add})).await;
    }
    let element = attempt.frame().node(aimed.handle);
    let inspection: Inspection = element.script(attempt.call, "chooser", json!({"value": values[0]})).await?;
    match inspection.suggestion {
        Some(_) if values.len() > 1 => {
            Err(Error::new(Code::NotActionable, "the field holds one option at a time"))
        }
        Some(text) => fill::fill(attempt, &element, &text, false).await,
        None => {
            let dropdown = Dropdown { attempt, element };
            if !inspection.open {
                dropdown.open_at(aimed.point).await?;
            }
            let chosen = dropdown.choose_all(selection).await;
            match chosen {
                Ok((_, report)) if inspection.open => Ok(report),
                Ok((labels, report)) => Ok(Report {
                    failure: dropdown.close(&labels).await?.or(report.failure.clone()),
                    ..report
                }),
                Err(error) if inspection.open => Err(error),
                Err(error) => dropdown.escape().await.and(Err(error)),
            }
        }
    }
}

/// An ARIA combobox or listbox.
struct Dropdown<'a> {
    attempt: &'a Attempt<'a>,
    element: Element,
}

impl Dropdown<'_> {
    async fn open_at(&self, point: Point) -> Result<()> {
        pointer::click_at(self.attempt, point, 1).await
    }

    /// Opens it again if the last choice has closed it.
    async fn reopen(&self) -> Result<()> {
        let args = json!({"value": ""});
        let Inspection { open, .. } = self.element.script(self.attempt.call, "chooser", args).await?;
        if open {
            Ok(())
        } else {
            self.open_at(aim(self.attempt, &self.element, "choose").await?.point).await
        }
    }

    async fn escape(&self) -> Result<()> {
        self.attempt.perform(Keys::default().chord(&[ESCAPE]).source()).await
    }

    /// Closes the list if it is surely open, since Escape may also close a dialog around it. Returns a
    /// failure if the page takes that to undo the choice.
    async fn close(&self, labels: &[String]) -> Result<Option<String>> {
        let before = self.review(labels).await?;
        if !before.open {
            return Ok(None);
        }
        self.escape().await?;
        let after = self.review(labels).await?;
        let is_undone = !after.missing.is_empty() && !before.text.contains(&after.text);
        Ok(is_undone.then(|| format!("closing the list has undone the choice of {}", listed(&after.missing))))
    }

    async fn review(&self, labels: &[String]) -> Result<Review> {
        let review = self.element.script(self.attempt.call, "reviewChoices", json!({"labels": labels}));
        Ok(self.attempt.unless_interrupted(review).await?.unwrap_or_default())
    }

    /// One value adds to a multiple choice, as a click on its option does. Several replace it.
    /// Gives the options' labels too.
    async fn choose_all(&self, Selection { values, add }: &Selection) -> Result<(Vec<String>, Report)> {
        let mut earlier = if *add { self.review(&[]).await?.shown } else { Vec::new() };
        let mut labels = Vec::new();
        let mut report: Option<Report> = None;
        for value in values {
            if report.is_some() {
                self.reopen().await?;
            }
            let (label, next) = self.set(value, true).await?;
            labels.push(label);
            let so_far = match report {
                Some(earlier) => earlier.then(next),
                None => next,
            };
            if !so_far.is_done() {
                return Ok((labels, so_far));
            }
            report = Some(so_far);
        }
        let mut report = report.unwrap_or_default();
        let mut review = self.review(&labels).await?;
        if values.len() > 1 && !add && !review.others.is_empty() {
            for other in &review.others {
                self.reopen().await?;
                self.set(other, false).await?;
            }
            let message = format!("unselected {}; --add keeps what is selected", listed(&review.others));
            report.notices.push(Notice::new(NoticeKind::Selection, message));
            review = self.review(&labels).await?;
            if !review.others.is_empty() {
                report.failure = Some(format!("the page keeps {} chosen too", listed(&review.others)));
            }
        } else if !add && !review.others.is_empty() {
            let message = format!("still chosen too: {}", listed(&review.others));
            report.notices.push(Notice::new(NoticeKind::Selection, message));
        }
        if !earlier.is_empty() {
            earlier = self.review(&earlier).await?.missing;
            report.failure = earlier
                .first()
                .map(|_| format!("the list holds one option at a time, and has lost {}", listed(&earlier)));
        }
        if values.len() > 1 && !review.missing.is_empty() {
            report.failure = Some(format!("the page does not keep {} chosen", listed(&review.missing)));
        }
        Ok((labels, report))
    }

    /// Clicks the option unless it is as `wanted`, and gives its label. Looks again if it is redrawn.
    async fn set(&self, value: &str, wanted: bool) -> Result<(String, Report)> {
        let Self { attempt, element } = self;
        let mut choice = self.find(value).await?;
        let mut report = loop {
            if choice.is_chosen == wanted {
                return Ok((choice.label, Report::already()));
            }
            match pointer::click(attempt, &attempt.frame().node(choice.handle.clone()), 1).await {
                Ok(report) if report.blocked.is_none() => break report,
                Err(error) if error.code != Code::StaleRef => return Err(error),
                unclicked if attempt.call.remaining().is_zero() => return Ok((choice.label, unclicked?)),
                _ => {
                    choice = self.look(value, true, WIDGET_PATIENCE).await?.ok().flatten().ok_or_else(gone)?
                }
            }
        };
        if wanted {
            let args = json!({"option": choice.handle, "label": choice.label});
            let chosen = element.poll_for::<bool>(attempt.call, "chosen", args, WIDGET_PATIENCE);
            report.failure =
                attempt.unless_interrupted(chosen).await?.and_then(|chosen| Some(chosen.err()?.reason));
        }
        report.notices.extend(choice.notices);
        Ok((choice.label, report))
    }

    /// Unless `patient`, gives `None` as soon as it shows that the option must be searched for.
    async fn look(&self, value: &str, patient: bool, patience: Duration) -> Result<Waited<Option<Choice>>> {
        let args = json!({"value": value, "patient": patient});
        self.element.poll_for(self.attempt.call, "option", args, patience).await
    }

    /// Looks among the options that show, then types into the search field, or else scrolls the list.
    async fn find(&self, value: &str) -> Result<Choice> {
        let Self { attempt, element } = self;
        let search_field = || element.script::<Option<SearchField>>(attempt.call, "searchField", json!({}));
        let mut seen = self.look(value, false, UNFILTERED_PATIENCE).await?;
        let is_silent = seen.is_err() && search_field().await?.is_none();
        if is_silent {
            seen = self.look(value, false, WIDGET_PATIENCE).await?;
        }
        if let Ok(Some(choice)) = seen {
            return Ok(choice);
        }
        let obstacle = match self.look(value, true, Duration::ZERO).await? {
            Ok(choice) => return choice.ok_or_else(gone),
            Err(obstacle) => obstacle,
        };
        let found = match search_field().await? {
            Some(field) => self.search(field, value).await?,
            None => element.require(attempt.call, "scrollToOption", json!({"value": value})).await?,
        };
        found.ok_or_else(|| Error::new(obstacle.code, obstacle.reason))
    }

    async fn search(&self, SearchField { handle, text }: SearchField, value: &str) -> Result<Option<Choice>> {
        let field = self.attempt.frame().node(handle);
        if !text.is_empty() {
            fill::fill(self.attempt, &field, "", false).await?;
        }
        edit::type_text(self.attempt, &field, value).await?;
        let found = self.look(value, true, WIDGET_PATIENCE).await?.ok().flatten();
        if found.is_none() {
            fill::fill(self.attempt, &field, &text, false).await?;
        }
        Ok(found)
    }
}

fn gone() -> Error {
    Error::new(Code::ElementNotFound, "the option has left the list")
}

fn listed(labels: &[String]) -> String {
    labels.iter().map(|label| Value::from(label.as_str()).to_string()).collect::<Vec<_>>().join(", ")
}
