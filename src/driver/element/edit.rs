//! Focus, text and keys.

use serde::Deserialize;
use serde_json::{Value, json};

use super::attempt::Attempt;
use super::handle::Element;
use super::keyboard::{Keys, is_typable};
use super::locator::Node;
use super::pointer::{self, aim};
use super::report::Report;
use crate::wire::{Code, Error, Result};

#[derive(Deserialize)]
struct Typing {
    /// What the field should hold afterwards.
    wanted: String,
    /// The final line break is a press of Enter, not text.
    submits: bool,
}

pub async fn focus(attempt: &Attempt<'_>, target: &Element) -> Result<Report> {
    aim(attempt, target, "focus").await?;
    attempt.carry_out("focus", json!({})).await
}

pub async fn fill(attempt: &Attempt<'_>, target: &Element, text: &str) -> Result<Report> {
    let secret = aim(attempt, target, "edit").await?.secret;
    Ok(Report { secret, ..attempt.carry_out("fill", json!({"text": one_line_ending(text)})).await? })
}

pub async fn type_text(attempt: &Attempt<'_>, target: &Element, text: &str) -> Result<Report> {
    let text = one_line_ending(text);
    let aimed = aim(attempt, target, "type").await?;
    let field = attempt.frame().node(aimed.handle);
    if aimed.keyed {
        let mut report = press(attempt, &field, &Keys::typing(&text)).await?;
        if aimed.native && report.is_done() {
            let asked = field.script::<Option<String>>(attempt.call, "whyNotTypedTo", json!({"text": text}));
            report.failure = attempt.unless_interrupted(asked).await?.flatten();
        }
        return Ok(report);
    }
    // A field of one line holds no tab: that key goes on to the next.
    let Some((own, rest)) = text.split_once('\t').filter(|_| aimed.one_line) else {
        return type_into(attempt, &field, &text).await;
    };
    let mut report = type_into(attempt, &field, own).await?;
    for part in rest.split('\t') {
        if report.is_done() {
            report = report.then(type_into_next(attempt, part).await?);
        }
    }
    Ok(report)
}

/// Presses Tab, and types `text` where that leads.
async fn type_into_next(attempt: &Attempt<'_>, text: &str) -> Result<Report> {
    let focused = || attempt.frame().script::<Node>(attempt.call, "focused", Value::Null);
    let before = focused().await?;
    let tabbed = attempt.untargeted(Keys::typing("\t").source()).await?;
    if text.is_empty() {
        return Ok(tabbed);
    }
    attempt.refuse_if_interrupted().await.map_err(|error| error.context("only a part was typed"))?;
    let next = focused().await?;
    if next == before {
        return Err(Error::new(
            Code::NoEffect,
            "only a part was typed: the page kept Tab from moving the focus",
        ));
    }
    let next = attempt.frame().node(next);
    Ok(tabbed.then(match text {
        "\n" | " " => attempt.untargeted(Keys::typing(text).source()).await?,
        _ => Box::pin(type_text(attempt, &next, text)).await?,
    }))
}

/// Types into the field that is being watched.
async fn type_into(attempt: &Attempt<'_>, field: &Element, text: &str) -> Result<Report> {
    let call = attempt.call;
    let typing = attempt.frame().script_once(call, "startTyping", &json!({"text": text})).await?;
    let Some(Typing { wanted, submits }) = typing else {
        return Ok(Report::blocked("element left the page"));
    };
    let chars: Vec<_> = text.strip_suffix('\n').filter(|_| submits).unwrap_or(text).chars().collect();
    let runs = chars.chunk_by(|one, next| is_typable(*one) == is_typable(*next));
    let at_once = attempt.frame().shared.bidi().quirks().keys_at_once();
    for run in runs.flat_map(|run| run.chunks(if is_typable(run[0]) { at_once } else { run.len() })) {
        attempt.refuse_if_interrupted().await.map_err(|error| error.context("only a part was typed"))?;
        let run: String = run.iter().collect();
        if run.starts_with(is_typable) {
            attempt.perform(Keys::typing(&run).source()).await?;
        } else {
            attempt
                .unless_interrupted(attempt.frame().script_once::<()>(call, "insert", &json!({"text": run})))
                .await?;
        }
    }
    let report = attempt.read_back("typed", json!({"wanted": wanted})).await?;
    if !submits || report.failure.is_some() {
        return Ok(report);
    }
    Ok(report.then(press(attempt, field, &Keys::typing("\n")).await?))
}

pub async fn press(attempt: &Attempt<'_>, target: &Element, keys: &Keys) -> Result<Report> {
    aim(attempt, target, "focus").await?;
    let mut click = None;
    if !attempt.frame().script_once(attempt.call, "focusForKeys", &Value::Null).await? {
        // What takes no focus by itself, such as a game's canvas, gets its keys after a click.
        let clicked = pointer::click(attempt, target, 1).await?;
        if !clicked.is_done() {
            return Ok(clicked);
        }
        attempt.watch_document().await?;
        click = Some(clicked);
    }
    attempt.perform(keys.source()).await?;
    let pressed = attempt.conclude("report", json!({})).await?;
    Ok(match click {
        Some(click) => click.then(pressed),
        None => pressed,
    })
}

/// Fields store every kind of line ending as a line feed.
fn one_line_ending(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
