//! Puts a session's commands on its timeline.

use std::time::Instant;

use serde_json::{Value, json};

use crate::driver::Call;
use crate::events::{End, EventLog, ItemKind};
use crate::model::Point;
use crate::record::StepInfo;
use crate::secrets::MASK;
use crate::text::cut;
use crate::wire::{Args, Outcome, Result};

/// Of each argument, and of the answer.
const MAX_CHARS: usize = 300;

/// A command on the timeline. It ends there on drop, so that a cancelled one does too.
pub struct Narration<'a> {
    log: &'a EventLog,
    id: u64,
    began: Instant,
    hides_result: bool,
    handbacks: u64,
    end: End,
}

impl<'a> Narration<'a> {
    /// `info` says what is secret. Typed text always is, since it is not known yet where it will go.
    pub fn begin(log: &'a EventLog, name: &str, args: &Args, info: &StepInfo) -> Self {
        let mut text = name.to_owned();
        for (key, value) in args.iter().filter(|(key, _)| *key != "context") {
            let word = match value {
                _ if info.may_be_secret(key, value) => MASK.into(),
                Value::String(word) => cut(word, MAX_CHARS),
                Value::Bool(true) => format!("--{key}"),
                Value::Number(number) => number.to_string(),
                _ => continue,
            };
            text = format!("{text} {word}");
        }
        let (id, handbacks) =
            log.views(|views| (views.timeline.add(ItemKind::Command, &text), views.handbacks()));
        let number = |key| args.get(key).and_then(|it| it.as_f64().or_else(|| it.as_str()?.parse().ok()));
        let point =
            number("x").zip(number("y")).filter(|_| name.ends_with("click")).map(|(x, y)| Point { x, y });
        let end = End { ok: false, text: "cancelled".into(), ms: 0, point };
        let hides_result =
            info.hides_result || args.iter().any(|(key, value)| info.may_be_secret(key, value));
        Self { log, id, began: Instant::now(), hides_result, handbacks, end }
    }

    pub fn end(mut self, call: &Call, result: &Result<Outcome>) {
        self.end.ok = result.is_ok();
        self.end.point = call.aim.get().and_then(|aim| aim.in_tab).or(self.end.point);
        // An answer, an error and a notice may each quote what was typed, by the agent or by a person.
        let is_private = self.log.views(|views| views.was_private_since(self.handbacks));
        let is_hidden = self.hides_result || is_private;
        self.end.text = match result {
            Ok(_) if is_hidden => String::new(),
            Err(error) if is_hidden => json!(error.code).as_str().unwrap_or_default().replace('_', " "),
            Ok(outcome) => cut(&outcome.text, MAX_CHARS),
            Err(error) => cut(&error.message, MAX_CHARS),
        };
        for notice in call.notices().into_iter().filter(|_| !is_hidden) {
            self.log.views(|views| views.timeline.add(ItemKind::Notice, &notice.message));
        }
    }
}

impl Drop for Narration<'_> {
    fn drop(&mut self) {
        let end = End { ms: self.began.elapsed().as_millis() as u64, ..self.end.clone() };
        self.log.views(|views| views.timeline.end(self.id, end));
    }
}
