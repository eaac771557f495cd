//! Puts a script's steps in order. A recording names pages by ids that mean nothing later, and a ref reaches into
//! any frame, so the moves between pages and frames are worked out from where each step took place.

use serde_json::json;

use super::step::{Reason, Step};
use super::trace::Call;
use crate::command::{Group, LEADING_URL};
use crate::secrets::MASK;

/// A step that no command stands for: waiting until the page with this index has opened.
pub const AWAIT_POPUP: &str = "await popup";

pub enum Item {
    Group(String),
    Step(Step),
    Skipped(Step, String),
}

#[derive(Default)]
struct Plan {
    items: Vec<Item>,
    /// The recorded index of the page that is the script's first.
    first_page: Option<usize>,
    /// The ids of the pages that steps have used. Where a recording has no indices, their order stands in.
    seen: Vec<String>,
    /// The index of the script's last page.
    last_page: usize,
    /// The script's current page, unless it has to be chosen again.
    page: Option<usize>,
    /// The way to the script's current frame.
    frames: Vec<String>,
    /// The way that the recorded `frame` commands took, for a step that does not have its own.
    chosen_frames: Vec<String>,
}

pub fn make(calls: Vec<Call>) -> Vec<Item> {
    let mut plan = Plan { page: Some(0), ..Plan::default() };
    for mut call in calls {
        call.params.values_mut().for_each(|value| {
            if let Some(masked) = value.as_str().and_then(mask_login) {
                *value = masked.into();
            }
        });
        if call.method == "tracingGroup" {
            let name = call.params.get("name").and_then(|name| name.as_str());
            plan.items.push(Item::Group(name.unwrap_or_default().into()));
        } else {
            plan.add(&call);
        }
    }
    plan.items
}

/// A recording masks a URL's password only if that is long enough to look for.
fn mask_login(text: &str) -> Option<String> {
    let mut url = url::Url::parse(text).ok().filter(|url| url.password().is_some())?;
    url.set_password(Some(MASK)).ok().map(|()| url.into())
}

impl Plan {
    fn add(&mut self, call: &Call) {
        let mut step = Step::of(call);
        let page = self.page_of(call);
        let has_failed = !call.error.is_null() && !step.opens_dialog;
        let leaves = !has_failed && (step.name == "go" || step.args.contains_key(LEADING_URL));
        if let Some(url) = call.replay.start_url.as_ref().filter(|url| !leaves && *url != "about:blank") {
            self.push("go", json!({"url": mask_login(url).as_ref().unwrap_or(url)}));
        }
        if has_failed {
            let reason = format!("it failed ({})", call.error["name"].as_str().unwrap_or("error"));
            return self.items.push(Item::Skipped(step, reason));
        }
        if let Err(reason) = self.prepare(call, &mut step, page) {
            return self.items.push(Item::Skipped(step, reason.into()));
        }
        if step.name != "page switch" && step.name != "frame" {
            self.drop_find_for(call, &step);
            self.items.push(Item::Step(step));
        }
    }

    fn push(&mut self, name: &str, args: serde_json::Value) {
        self.items.push(Item::Step(Step::new(name, args)));
    }

    /// The script's index for the page of `call`.
    fn page_of(&mut self, call: &Call) -> Option<usize> {
        if !self.seen.contains(&call.page_id) {
            self.seen.push(call.page_id.clone());
        }
        match call.replay.page {
            Some(index) => index.checked_sub(*self.first_page.get_or_insert(index)),
            None => self.seen.iter().position(|id| *id == call.page_id),
        }
    }

    /// Adds what has to come before `step`, and follows what that does to the pages.
    fn prepare(&mut self, call: &Call, step: &mut Step, page: Option<usize>) -> Result<(), Reason> {
        const EARLIER_PAGE: Reason = "its page was open before the recording began";
        match step.name.as_str() {
            "page switch" => self.chosen_frames.clear(),
            "frame" => self
                .chosen_frames
                .extend(step.args.get("name_or_url").and_then(|it| it.as_str()).map(String::from)),
            "page new" => {
                step.check()?;
                self.chosen_frames.clear();
                self.opened(self.last_page.saturating_add(1));
            }
            "page close" => {
                // The arguments may name the page by its id. The answer has its index.
                let index = call.result["value"].as_str().and_then(|it| it.rsplit(' ').next()?.parse().ok());
                let index = index
                    .and_then(|it: usize| it.checked_sub(self.first_page.unwrap_or(0)))
                    .ok_or(EARLIER_PAGE)?;
                *step = Step::new("page close", json!({"page": index}));
                if index < self.seen.len() {
                    self.seen.remove(index);
                }
                self.await_popup(index);
                self.last_page = self.last_page.saturating_sub(1);
                self.page = None;
            }
            _ => {
                let url = step.args.remove(LEADING_URL);
                if url.is_some() || step.check().is_ok() {
                    self.move_for(call, step, page.ok_or(EARLIER_PAGE)?);
                }
                url.into_iter().for_each(|url| self.push("go", json!({"url": url})));
                step.check()?;
            }
        }
        Ok(())
    }

    fn opened(&mut self, page: usize) {
        self.last_page = page;
        self.page = Some(page);
        self.frames.clear();
    }

    /// A page that the script has not opened is a popup, which may come some time after the step that causes it.
    fn await_popup(&mut self, page: usize) {
        if page > self.last_page {
            self.push(AWAIT_POPUP, json!({"page": page}));
            self.last_page = page;
        }
    }

    fn move_for(&mut self, call: &Call, step: &Step, page: usize) {
        // A library's `newPage` is not recorded.
        if page > self.last_page && step.name == "go" {
            for _ in (self.last_page..page).take(100) {
                self.push("page new", json!({}));
            }
            self.opened(page);
        }
        // No frame can be chosen while a dialog is open, and these commands need none.
        let needs_no_frame = step.spec().is_some_and(|spec| spec.despite_dialog);
        let frames = call.replay.frames.as_ref().unwrap_or(&self.chosen_frames).clone();
        if self.page != Some(page) || !needs_no_frame && !frames.starts_with(&self.frames) {
            self.await_popup(page);
            self.push("page switch", json!({"page": page}));
            self.page = Some(page);
            self.frames.clear();
        }
        if !needs_no_frame {
            for name in &frames[self.frames.len()..] {
                self.push("frame", json!({"name_or_url": name}));
            }
            self.frames = frames;
        }
    }

    /// Drops the `find` just before `step` if that only got its element. Unlike a read, an action waits for its own.
    fn drop_find_for(&mut self, call: &Call, step: &Step) {
        let Some(Item::Step(last)) = self.items.last() else { return };
        let is_same = last.element("selector") == step.element("selector")
            && last.args.get("selector") == step.args.get("selector");
        let is_action = step.spec().is_some_and(|spec| spec.group == Group::Act);
        if last.name == "find" && is_action && (is_same || !call.replay.elements.is_empty()) {
            self.items.pop();
        }
    }
}
