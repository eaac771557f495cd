//! The commands that act, and how their answers are worded.

use super::job::Job;
use crate::command::{Acting, Until};
use crate::driver::Element;
use crate::driver::element::{Action, HIGHLIGHT_TIME, Keys, Mouse, Report, Selection, modifiers};
use crate::model::Point;
use crate::wire::{Args, Error, NoticeKind, Outcome, Result};

/// Pixels for one notch of a wheel.
const NOTCH: i64 = 120;

pub async fn run(job: &Job, mut command: Acting, args: &Args) -> Result<Outcome> {
    let verb = verb(&command);
    let text = async {
        let with_secret = take_secret(job, &mut command).await?;
        carry_out(with_secret.as_ref().unwrap_or(job), command, &Until::parse(args)?).await
    };
    text.await.map(Outcome::text).map_err(|error| error.context(format_args!("failed to {verb}")))
}

/// Puts the secret that `command` names in the place of its text, and gives the job that is bound to the secret's origins.
async fn take_secret(job: &Job, command: &mut Acting) -> Result<Option<Job>> {
    // A one-time code must not grow old while its field is waited for.
    if let Acting::Fill { selector, secret: Some(_), totp: true, .. }
    | Acting::Type { selector: Some(selector), secret: Some(_), totp: true, .. } = command
    {
        job.guard(job.frame.select(selector)?.describe(&job.call, false)).await?;
    }
    let (Acting::Fill { text, secret, totp, .. } | Acting::Type { text, secret, totp, .. }) = command else {
        return Ok(None);
    };
    let revealed = match secret {
        None if *totp => return Err(Error::invalid("--totp needs --secret")),
        None => return Ok(None),
        Some(_) if text.as_ref().is_some_and(|text| !text.is_empty()) => {
            return Err(Error::invalid("give a text or --secret, not both"));
        }
        Some(name) => job.network.vault.reveal(name, *totp).await?,
    };
    let mut bound = job.clone();
    bound.call.secret_origins = Some(revealed.origins);
    *text = Some(revealed.text);
    Ok(Some(bound))
}

fn verb(command: &Acting) -> &'static str {
    match command {
        Acting::Click { .. } | Acting::MouseClick { .. } => "click",
        Acting::DoubleClick { .. } => "double-click",
        Acting::Hover { .. } => "hover",
        Acting::Focus { .. } => "focus",
        Acting::Fill { .. } => "fill",
        Acting::Type { .. } => "type",
        Acting::Select { .. } => "select",
        Acting::Check { .. } | Acting::Set { value: true, .. } => "check",
        Acting::Uncheck { .. } | Acting::Unset { .. } | Acting::Set { value: false, .. } => "uncheck",
        Acting::Press { .. } => "press key",
        Acting::Keys { .. } => "press keys",
        Acting::Drag { .. } => "drag",
        Acting::Upload { .. } => "set files",
        Acting::MouseMove { .. } => "move mouse",
        Acting::MouseDown { .. } => "press mouse button",
        Acting::MouseUp { .. } => "release mouse button",
        Acting::Scroll { .. } => "scroll",
        Acting::ScrollIntoView { .. } => "scroll into view",
        Acting::Highlight { .. } => "highlight",
    }
}

async fn carry_out(job: &Job, command: Acting, until: &Until) -> Result<String> {
    let Job { call, frame, .. } = job;
    let at = |selector: &str| frame.select(selector);
    let mouse = |mouse: Mouse| Action::Input(mouse.source());
    let with = |button| if button == 0 { String::new() } else { format!(" with button {button}") };
    let (action, text) = match command {
        Acting::Click { selector, button: None, modifiers: None } => {
            (Action::Click(at(&selector)?), format!("Clicked element: {selector}"))
        }
        Acting::Click { selector, button, modifiers: held } => {
            let (button, held) = (named(button.as_deref())?, modifiers(&held.unwrap_or_default())?);
            (Action::ClickWith(at(&selector)?, button, held), format!("Clicked element: {selector}"))
        }
        Acting::DoubleClick { selector } => {
            (Action::DoubleClick(at(&selector)?), format!("Double-clicked element: {selector}"))
        }
        Acting::Hover { selector } => {
            (Action::Hover(at(&selector)?), format!("Hovered over element: {selector}"))
        }
        Acting::Focus { selector } => (Action::Focus(at(&selector)?), format!("Focused element: {selector}")),
        Acting::Type { selector: None, text, .. } => (
            Action::TypeAtCaret(frame.caret_holder(call).await?, text.unwrap_or_default()),
            "Typed at the caret".into(),
        ),
        Acting::Type { selector: Some(selector), text, .. } => (
            Action::Type(at(&selector)?, text.unwrap_or_default()),
            format!("Typed into element: {selector}"),
        ),
        Acting::Select { selector, value, more, add } => {
            let values: Vec<_> = [value].into_iter().chain(more.into_iter().flatten()).collect();
            let listed = values.iter().map(|value| quoted(value)).collect::<Vec<_>>().join(", ");
            let text =
                format!("Selected value{} {listed} in {selector}", if values.len() > 1 { "s" } else { "" });
            (Action::Select(at(&selector)?, Selection { values, add }), text)
        }
        Acting::Press { key, selector } => (
            Action::Press(selector.as_deref().map(at).transpose()?, Keys::parse(&key)?),
            format!("Pressed {key}"),
        ),
        Acting::Keys { keys } => (Action::Press(None, Keys::parse(&keys)?), format!("Pressed keys: {keys}")),
        Acting::Drag { source, target } => {
            (Action::Drag(at(&source)?, at(&target)?.into()), format!("Dragged {source:?} to {target:?}"))
        }
        Acting::Upload { selector, files } => {
            if files.is_empty() {
                return Err(Error::invalid("files is required"));
            }
            let paths = files.iter().map(|file| job.path(file)).collect::<Result<_>>()?;
            (Action::Upload(at(&selector)?, paths), format!("Set {} file(s) on {selector}", files.len()))
        }
        Acting::MouseMove { x, y } => {
            (mouse(frame.mouse().move_to(Point { x, y })), format!("Mouse moved to ({x}, {y})"))
        }
        Acting::MouseClick { x, y, button } => match (x, y) {
            (Some(x), Some(y)) => (
                Action::ClickAt(Point { x, y }, known(button)?),
                format!("Clicked at ({x}, {y}){}", with(button)),
            ),
            (None, None) => (
                mouse(frame.mouse().down(known(button)?).up(button)),
                format!("Clicked at current position{}", with(button)),
            ),
            _ => return Err(Error::invalid("give both x and y, or neither")),
        },
        Acting::MouseDown { button } => {
            (mouse(frame.mouse().down(known(button)?)), format!("Mouse button {button} pressed"))
        }
        Acting::MouseUp { button } => {
            (mouse(frame.mouse().up(known(button)?)), format!("Mouse button {button} released"))
        }
        Acting::Fill { selector, text, commit, .. } => {
            let text = text.unwrap_or_default();
            let fill = if commit { Action::FillAndCommit } else { Action::Fill };
            let Report { secret, .. } = frame.act(call, &fill(at(&selector)?, text.clone()), until).await?;
            return Ok(format!("Filled {} into {selector}", quoted(if secret { "********" } else { &text })));
        }
        Acting::Check { selector } | Acting::Set { selector, value: true } => {
            let Report { already, .. } = frame.act(call, &Action::Check(at(&selector)?, true), until).await?;
            return Ok(format!("{} {selector}", if already { "Already checked:" } else { "Checked" }));
        }
        Acting::Uncheck { selector }
        | Acting::Unset { selector }
        | Acting::Set { selector, value: false } => {
            let Report { already, .. } =
                frame.act(call, &Action::Check(at(&selector)?, false), until).await?;
            return Ok(format!("{} {selector}", if already { "Already unchecked:" } else { "Unchecked" }));
        }
        Acting::Scroll { direction, amount, selector } => {
            scroll(job, &direction, amount, selector.as_deref().map(at).transpose()?).await?;
            return Ok(format!("Scrolled {direction} by {amount}"));
        }
        Acting::ScrollIntoView { selector } => {
            at(&selector)?.scroll_into_view(call).await?;
            return Ok(format!("Scrolled {selector} into view"));
        }
        Acting::Highlight { selector } => {
            at(&selector)?.highlight(call).await?;
            return Ok(format!("Highlighted {selector} ({} seconds)", HIGHLIGHT_TIME.as_secs()));
        }
    };
    frame.act(call, &action, until).await?;
    Ok(text)
}

/// As a JSON string: Rust's own quoting would spell out combining marks and joiners.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A button by its name, or by its number as `mouse click` takes it.
fn named(button: Option<&str>) -> Result<usize> {
    let name = button.unwrap_or("left").to_lowercase();
    let number =
        ["left", "middle", "right"].iter().position(|known| *known == name).or_else(|| name.parse().ok());
    known(
        number.ok_or_else(|| {
            Error::invalid(format!("invalid button value: {name} (use left, middle or right)"))
        })?,
    )
}

fn known(button: usize) -> Result<usize> {
    let message = || format!("invalid button value: {button} (use 0 for left, 1 for middle, 2 for right)");
    if button <= 4 { Ok(button) } else { Err(Error::invalid(message())) }
}

async fn scroll(
    Job { call, frame, .. }: &Job,
    direction: &str,
    amount: usize,
    within: Option<Element>,
) -> Result<()> {
    let distance = NOTCH * amount.min(1_000_000) as i64;
    let (left, top) = match direction {
        "up" => (0, -distance),
        "left" => (-distance, 0),
        "right" => (distance, 0),
        _ => (0, distance),
    };
    if !frame.scroll(call, within.as_ref(), left, top).await? {
        call.notify(NoticeKind::NoChange, format!("nothing moved: it cannot scroll further {direction}"));
    }
    Ok(())
}
