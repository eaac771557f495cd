//! Finding, reading and acting on elements, and the input that names none.

use serde_json::{Value, json};

use crate::command::Until;
use crate::command::library::{ActionMethod, ElementMethod, Params};
use crate::driver::element::{Action, Keys, Locator, Selection, tap_at, wheel_at};
use crate::handlers::job::Job;
use crate::model::Point;
use crate::wire::{Error, Result};

pub async fn run(Job { call, frame, .. }: &Job, method: ElementMethod, params: &Params) -> Result<Value> {
    let element = frame.element(locator(params)?);
    Ok(match method {
        ElementMethod::Find => element.describe(call, false).await?.pop().unwrap_or_default(),
        ElementMethod::FindAll => {
            let elements = element.describe(call, true).await?;
            json!({"count": elements.len(), "elements": elements})
        }
        ElementMethod::Read(what, answer) => {
            answer.into_result(element.read(call, what, params.json("name")).await?)
        }
        ElementMethod::IsVisible => json!({"visible": element.is_visible(call).await?}),
        ElementMethod::IsHidden => json!({"hidden": !element.is_visible(call).await?}),
        ElementMethod::Screenshot => {
            json!({"data": frame.tab().screenshot_of(call, element.reveal(call).await?).await?})
        }
        ElementMethod::ScrollIntoView => element.reveal(call).await.map(|_| json!({}))?,
        ElementMethod::Highlight => element.highlight(call).await.map(|()| json!({}))?,
        ElementMethod::DispatchEvent => {
            element.dispatch_event(call, params.text("eventType")?, params.json("eventInit")).await?;
            json!({})
        }
        ElementMethod::WaitFor => {
            let state = params.text("state").unwrap_or("visible");
            if !["visible", "hidden", "attached", "detached"].contains(&state) {
                let choices = "use visible, hidden, attached or detached";
                return Err(Error::invalid(format!("invalid state value: {state} ({choices})")));
            }
            element.wait_for_state(call, state).await?;
            json!({"state": state})
        }
    })
}

pub async fn act(job: &Job, method: ActionMethod, params: &Params) -> Result<Value> {
    job.frame.act(&job.call, &action(job, method, params)?, &Until::default()).await?;
    Ok(json!({}))
}

fn action(job: &Job, method: ActionMethod, params: &Params) -> Result<Action> {
    let element = |params: &Params| locator(params).map(|locator| job.frame.element(locator));
    let target = || element(params);
    let point = || Ok::<_, Error>(Point { x: params.required("x")?, y: params.required("y")? });
    Ok(match method {
        ActionMethod::Click => Action::Click(target()?),
        ActionMethod::DoubleClick => Action::DoubleClick(target()?),
        ActionMethod::Tap => Action::Tap(target()?),
        ActionMethod::Hover => Action::Hover(target()?),
        ActionMethod::Focus => Action::Focus(target()?),
        ActionMethod::Fill => Action::Fill(target()?, params.required("value")?),
        ActionMethod::Clear => Action::Fill(target()?, String::new()),
        // Here `text` is what to type. It has taken the place of a `text` that found the element.
        ActionMethod::Type => {
            let mut naming = Params(params.0.clone());
            naming.0.remove("text");
            Action::Type(element(&naming)?, params.required("text")?)
        }
        ActionMethod::Press => Action::Press(Some(target()?), Keys::parse(params.text("key")?)?),
        ActionMethod::Check(wanted) => Action::Check(target()?, wanted),
        ActionMethod::Set => Action::Check(target()?, params.optional("value")?.unwrap_or(true)),
        ActionMethod::Select => {
            Action::Select(target()?, Selection { values: vec![params.required("value")?], add: false })
        }
        ActionMethod::Drag => Action::Drag(target()?, element(&params.json("target").clone().into())?.into()),
        ActionMethod::SetFiles => {
            let files: Vec<String> = params.required("files")?;
            Action::Upload(target()?, files.iter().map(|file| job.path(file)).collect::<Result<_>>()?)
        }
        ActionMethod::TypeKeys => {
            Action::Press(None, Keys::typing(&params.text("text")?.replace("\r\n", "\n")))
        }
        ActionMethod::HalfKey(is_down) => Action::Press(None, Keys::half(params.text("key")?, is_down)?),
        ActionMethod::TapAt => Action::Input(tap_at(point()?)),
        ActionMethod::Wheel => {
            let delta = |key| params.optional(key).map(|delta: Option<f64>| delta.unwrap_or(0.0) as i64);
            Action::Input(wheel_at(point()?, delta("deltaX")?, delta("deltaY")?))
        }
    })
}

/// The libraries send an empty `selector` or `scope` for an element that was found without CSS.
fn locator(params: &Params) -> Result<Locator> {
    let part = |key| params.text(key).ok().filter(|part| !part.is_empty()).map(String::from);
    let locator = Locator {
        css: part("selector"),
        xpath: part("xpath"),
        role: part("role"),
        text: part("text"),
        placeholder: part("placeholder"),
        alt: part("alt"),
        title: part("title"),
        testid: part("testid"),
        ..Locator::default()
    }
    .labelled(part("label"));
    if locator == Locator::default() {
        return Err(Error::invalid("selector is required, or a role, text, label or the like"));
    }
    let scope = part("scope").map(|css| Box::new(Locator::css(css)));
    Ok(Locator { nth: params.optional("index")?, scope, ..locator })
}
