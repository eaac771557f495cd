//! `batch`: several commands in one turn.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::handle::Session;
use super::step::not_a_step;
use super::usage::InFlight;
use crate::command::{self, Command, Spec, Whole};
use crate::driver::{Call, OnDialog};
use crate::events::Reader;
use crate::wire::{Args, Code, Error, Notice, NoticeKind, Outcome, Reply, Request, Result, Step};

type Checked = (Step, &'static Spec, Command);

pub async fn run(session: &Session, request: &Request, in_flight: &InFlight<'_>, steps: Vec<Args>) -> Reply {
    let checked = match check_all(steps) {
        Ok(checked) => checked,
        Err(error) => return Reply::new(Err(error), session.notices(in_flight, Reader::Agent, None)),
    };
    let (mut reply, mut lines, mut data, count) = (Reply::default(), Vec::new(), Vec::new(), checked.len());
    for ((step, spec, command), number) in checked.into_iter().zip(1..) {
        let call =
            Call::new(step.timeout_ms.map_or(request.timeout(), Duration::from_millis), OnDialog::Fail)
                .for_page(step.page.clone().or_else(|| request.page.clone()));
        let started = Instant::now();
        let result = session.step(request, &call, spec, command, &step.args).await;
        session.measure(spec.name, started, result.as_ref().err());
        reply.notices.extend(session.notices(in_flight, Reader::Agent, Some(&call)));
        match result.and_then(refuse_negative) {
            Ok(mut outcome) => {
                data.push(json!({"command": spec.name, "result": outcome.text, "data": outcome.json()}));
                if outcome.image.is_some() && reply.outcome.image.is_some() {
                    let message =
                        format!("a batch gives one image: that of step {number} replaces an earlier one");
                    reply.notices.push(Notice::new(NoticeKind::Truncated, message));
                }
                reply.outcome.image = outcome.image.take().or(reply.outcome.image);
                lines.push(outcome.text);
            }
            Err(error) => {
                reply.error = Some(error.context(format!("step {number} of {count} ({})", spec.name)));
                break;
            }
        }
    }
    reply.outcome.text = lines.join("\n");
    reply.outcome.data = Some(data.into());
    reply
}

/// Every step is checked before the first one runs.
fn check_all(steps: Vec<Args>) -> Result<Vec<Checked>> {
    if steps.is_empty() {
        return Err(Error::invalid("the batch has no steps"));
    }
    let numbered = steps.into_iter().zip(1..);
    numbered
        .map(|(step, number)| check(step).map_err(|error| error.context(format!("step {number}"))))
        .collect()
}

fn check(step: Args) -> Result<Checked> {
    let step: Step =
        serde_json::from_value(Value::Object(step)).map_err(|error| Error::invalid(error.to_string()))?;
    match command::check(&step.command, &step.args)? {
        (spec, command @ (Command::Page(_) | Command::Record(_) | Command::Whole(Whole::Reset {}))) => {
            Ok((step, spec, command))
        }
        (spec, _) => Err(not_a_step(spec)),
    }
}

/// A step that would exit 1 by itself stops the batch.
fn refuse_negative(outcome: Outcome) -> Result<Outcome> {
    if outcome.negative {
        return Err(Error::new(Code::NoEffect, format!("the answer is {}", outcome.text)));
    }
    Ok(outcome)
}
