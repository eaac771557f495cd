//! Focus, typing and keys.

use serde::Serialize;
use serde_json::{Value, json};

use super::attempt::Attempt;
use super::fill::read_code_back;
use super::handle::Element;
use super::keyboard::{Keys, is_typable, one_line_ending};
use super::locator::Node;
use super::pointer::{self, Aimed, Entry, aim};
use super::report::Report;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::model::urls::origin_of;
use crate::wire::{Code, Error, Result};

/// Where typing begins.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Caret {
    End,
    Kept,
    /// At the end of a code editor, where only its own key can put the caret.
    EndOfCode,
}

impl Frame {
    /// The element that keys go to, in this frame or one below it.
    pub async fn caret_holder(&self, call: &Call) -> Result<Element> {
        let mut frame = self.clone();
        loop {
            let node: Node = frame.script(call, "caretHolder", Value::Null).await?;
            match frame.children_by_slot(call).await?.remove(&node.slot) {
                Some(child) => frame = child,
                None => return Ok(frame.node(node)),
            }
        }
    }
}

pub async fn focus(attempt: &Attempt<'_>, target: &Element) -> Result<Report> {
    aim(attempt, target, "focus").await?;
    attempt.carry_out("focus", json!({})).await
}

pub async fn type_text(attempt: &Attempt<'_>, target: &Element, text: &str) -> Result<Report> {
    let aimed = aim(attempt, target, "type").await?;
    if aimed.wants_click {
        pointer::click_at(attempt, aimed.point, 1).await?;
        attempt.refuse_if_interrupted().await.map_err(|error| error.context("nothing was typed"))?;
    }
    let caret = if aimed.entry == Entry::Code { Caret::EndOfCode } else { Caret::End };
    type_aimed(attempt, aimed, text, caret).await
}

pub async fn type_at_caret(attempt: &Attempt<'_>, focused: &Element, text: &str) -> Result<Report> {
    type_aimed(attempt, aim(attempt, focused, "caret").await?, text, Caret::Kept).await
}

async fn type_aimed(attempt: &Attempt<'_>, aimed: Aimed, text: &str, caret: Caret) -> Result<Report> {
    let text = one_line_ending(text);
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
        return type_into(attempt, &field, &text, caret).await;
    };
    let mut report = type_into(attempt, &field, own, caret).await?;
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

/// Whether a secret is being typed in a tab with a frame of another origin. That could take the focus, and the keys with it.
fn could_overhear(attempt: &Attempt<'_>) -> bool {
    let frames = attempt.frame().tab().main_frame().subtree();
    attempt
        .call
        .secret_origins
        .as_ref()
        .is_some_and(|origins| frames.iter().any(|frame| !origins.contains(&origin_of(&frame.known_url()))))
}

/// Types into the field that is being watched.
async fn type_into(attempt: &Attempt<'_>, field: &Element, text: &str, caret: Caret) -> Result<Report> {
    let call = attempt.call;
    let args = json!({"text": text, "caret": caret});
    let Some(submits) = attempt.frame().script_once::<Option<bool>>(call, "startTyping", &args).await? else {
        return Ok(Report::blocked("the field left the page, or something took the click on it"));
    };
    if caret == Caret::EndOfCode {
        let to_the_end = if cfg!(target_os = "macos") { "Meta+ArrowDown" } else { "Control+End" };
        attempt.perform(Keys::parse(to_the_end)?.source()).await?;
    }
    let chars: Vec<_> = text.strip_suffix('\n').filter(|_| submits).unwrap_or(text).chars().collect();
    let runs = chars.chunk_by(|one, next| is_typable(*one) == is_typable(*next));
    let at_once = attempt.frame().shared.bidi().quirks().keys_at_once();
    for run in runs.flat_map(|run| run.chunks(if is_typable(run[0]) { at_once } else { run.len() })) {
        attempt.refuse_if_interrupted().await.map_err(|error| error.context("only a part was typed"))?;
        let run: String = run.iter().collect();
        if run.starts_with(is_typable) && !could_overhear(attempt) {
            attempt.perform(Keys::typing(&run).source()).await?;
        } else {
            attempt
                .unless_interrupted(attempt.frame().script_once::<()>(call, "insert", &json!({"text": run})))
                .await?;
        }
    }
    if caret == Caret::EndOfCode {
        // Selecting all closes an editor's suggestions, so it is left for text that is not plain to see.
        let shows = attempt.frame().script_once::<bool>(call, "showsTyped", &Value::Null);
        return match attempt.unless_interrupted(shows).await? {
            Some(false) => read_code_back(attempt, "typed", json!({"selectedAll": true})).await,
            _ => attempt.read_back("report", json!({})).await,
        };
    }
    let report = attempt.read_back("typed", json!({"selectedAll": false})).await?;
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
