//! One step of a recording: what was asked, how it ended, and the page before and after.

use std::time::Instant;

use serde_json::json;

use super::pictures::{self, DomSnapshot};
use super::recorder::{Recorder, Recording};
use super::replay::Replay;
use super::step_info::StepInfo;
use super::trace::{capitalized, page_id};
use super::writer::Write;
use crate::bidi::ContextId;
use crate::driver::{Aim, AimSlot, Frame, Tab};
use crate::secrets::MASK;
use crate::wire::{Code, Error, Outcome, Result};

/// Of a parameter or a result.
const MAX_CHARS: usize = 2000;

/// Of a parameter that is kept whole for `codegen`. Linux takes little more as one word on a command line.
const MAX_UNCUT_BYTES: usize = 100_000;

/// A step under way. All its lines are written when it is dropped, so that a cancelled one is on
/// record too, and no chunk holds half of one.
struct Step<'a> {
    recorder: &'a Recorder,
    aim: AimSlot,
    info: StepInfo,
    replay: Replay,
    tab: ContextId,
    group: Option<String>,
    began: Instant,
    ended: Option<(Instant, Result<String>)>,
    before: Vec<DomSnapshot>,
    after: Vec<DomSnapshot>,
}

impl Recorder {
    /// Runs `work`, as a step if a recording is on and `info` gives one. `frame` gives the frame that the step
    /// is about, before and after it. `work` should set its deadline when first polled, and note its aim
    /// in `aim`.
    pub async fn step(
        &self,
        info: impl FnOnce() -> Option<StepInfo>,
        frame: impl Fn() -> Frame,
        aim: &AimSlot,
        work: impl Future<Output = Result<Outcome>>,
    ) -> Result<Outcome> {
        let on = self
            .with(|on| Some((info()?, on.groups.last().cloned(), on.options.snapshots, on.spool.steps == 0)));
        let Ok(Some((info, group, has_snapshots, is_first))) = on else { return work.await };
        let dom =
            async |tab: &Tab| if has_snapshots { Box::pin(pictures::dom(tab)).await } else { Vec::new() };
        let (shows, first_tab) = (info.shows, frame().tab());
        let replay = Box::pin(Replay::before(&info, &frame(), is_first)).await;
        let before = if shows { dom(&first_tab).await } else { Vec::new() };
        let mut step = Step {
            recorder: self,
            aim: aim.clone(),
            info,
            replay,
            tab: first_tab.id().clone(),
            group,
            began: Instant::now(),
            ended: None,
            before,
            after: Vec::new(),
        };
        let was_private = first_tab.main_frame().privacy_check();
        let result = work.await;
        let answer = match &result {
            // A wait goes on beside a person, and may quote what they have typed.
            Ok(_) if was_private() => Ok(MASK.into()),
            Err(error) if was_private() => Err(Error::new(error.code, MASK)),
            result => result.as_ref().map(|outcome| clipped(&outcome.text)).map_err(Error::clone),
        };
        step.ended = Some((Instant::now(), answer));
        if shows || result.is_err() {
            let tab = frame().tab();
            (step.after, ()) = tokio::join!(dom(&tab), Box::pin(self.take_frame(&tab)));
        }
        result
    }
}

impl Drop for Step<'_> {
    fn drop(&mut self) {
        let aim = self.aim.get();
        let _ = self.recorder.with(|recording| {
            let known = recording.secrets.len();
            self.write(recording, aim);
            if recording.secrets.len() > known {
                recording.write_manifest();
            }
        });
    }
}

impl Step<'_> {
    fn write(&mut self, recording: &mut Recording, aim: Option<Aim>) {
        let cancelled = || (Instant::now(), Err(Error::new(Code::SessionEnded, "the command was cancelled")));
        let (ended, mut result) = self.ended.take().unwrap_or_else(cancelled);
        let is_masked = self.mask(recording, aim.as_ref(), result.is_err());
        if is_masked || self.info.hides_result {
            result = result.map(|_| MASK.into());
        }
        let call = recording.next_call();
        let Recording { spool, secrets, .. } = recording;
        let (class, name) = self.info.method.split_once('.').unwrap_or(("page", &self.info.method));
        let class = capitalized(class);
        let (before, after) = (format!("before@{call}"), format!("after@{call}"));
        spool.steps += 1;
        spool.trace(json!({
            "type": "before", "title": format!("{class}.{name}"), "callId": call, "parentId": self.group,
            "startTime": spool.time_of(self.began), "class": class, "method": format!("vibium:{}", self.info.method),
            "pageId": page_id(Some(&self.tab)), "params": self.info.params, "replay": self.replay,
            "beforeSnapshot": (!self.before.is_empty()).then_some(&before),
        }));
        if let Some(Aim { place: Some((point, bounds)), .. }) = aim {
            spool.trace(json!({"type": "input", "callId": call, "point": point, "box": bounds}));
        }
        spool.trace(json!({
            "type": "after", "callId": call, "endTime": spool.time_of(ended),
            "result": result.as_ref().ok().map(|text| json!({"value": text})),
            "error": result.as_ref().err().map(|error| json!({"name": error.code, "message": error.message})),
            "afterSnapshot": (!self.after.is_empty()).then_some(&after),
        }));
        for (name, snapshots) in [(before, &mut self.before), (after, &mut self.after)] {
            for snapshot in snapshots.drain(..) {
                snapshot.passwords.iter().for_each(|password| secrets.add_from_page(password));
                let time = spool.time_of(snapshot.taken);
                spool.write(Write::Detail(snapshot.into_line(&call, &name, time)));
            }
        }
    }

    /// Makes the parameters fit to be kept. Returns whether the step typed something secret.
    fn mask(&mut self, recording: &mut Recording, aim: Option<&Aim>, has_failed: bool) -> bool {
        let mut params = std::mem::take(&mut self.info.params);
        let mut is_masked = false;
        for (key, value) in params.iter_mut() {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            let is_typed = self.info.types_text(key, &text);
            // Text that reached no field may have been meant for a password's.
            let is_astray = aim.is_none() || has_failed && text.contains('\t');
            let is_secret = aim.is_some_and(|aim| aim.is_secret);
            if is_typed && (is_astray || is_secret) {
                // Tabs spread a text over several fields.
                text.split('\t').filter(|_| is_secret).for_each(|part| recording.secrets.add(part));
                *value = MASK.into();
                is_masked = true;
            } else if self.info.hidden.contains(&key.as_str()) {
                *value = MASK.into();
            } else if value.is_string() {
                if let Some(password) = url::Url::parse(&text).ok().as_ref().and_then(url::Url::password) {
                    recording.secrets.add(password);
                }
                let short = clipped(&text);
                if short != text && text.len() <= MAX_UNCUT_BYTES {
                    self.replay.uncut.insert(key.clone(), text);
                }
                *value = short.into();
            }
        }
        self.info.params = params;
        is_masked
    }
}

fn clipped(text: &str) -> String {
    crate::text::cut(text, MAX_CHARS)
}

/// Whether `text` looks like what is kept of a longer one. A masked password changes its length a little.
pub fn is_cut(text: &str) -> bool {
    let length = text.chars().count();
    text.ends_with("...") && (length == MAX_CHARS + 3 || text.contains(MASK) && length > MAX_CHARS / 2)
}
