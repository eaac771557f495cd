//! Dialogs. Each stays open until the client or the user answers it.

use serde::Deserialize;
use serde_json::Value;

use super::progress::{advance, wait_for_renderer};
use super::store::Prompt;
use crate::bridge::cdp::error::ABORTED;
use crate::bridge::cdp::page::{DialogClosed, DialogOpening, DialogType, HandleDialog};
use crate::bridge::error::{Code, Error, Result, refused_as};
use crate::bridge::events;
use crate::bridge::ids::{FrameId, SessionId};
use crate::bridge::json::{empty, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::state::{Bridge, State};

outgoing! {
    struct PromptOpened<'a> {
        context: &'a FrameId,
        handler: &'static str,
        r#type: DialogType,
        message: &'a str,
    }
        optional { default_value: &'a str }
    struct PromptClosed<'a> { context: &'a FrameId, accepted: bool, r#type: DialogType }
        optional { user_text: String }
}

pub fn opened(state: &mut State, session: &SessionId, event: DialogOpening) {
    let Some(tab) = state.tab_of_session(session).map(|tab| tab.id.clone()) else { return };
    let context = if state.contexts.find(&event.frame_id).is_some() { event.frame_id } else { tab.clone() };
    let prompt =
        Prompt { context, kind: event.r#type, message: event.message, default_value: event.default_prompt };
    let params = PromptOpened {
        context: &prompt.context,
        handler: "ignore",
        r#type: prompt.kind,
        message: &prompt.message,
        default_value: (prompt.kind == DialogType::Prompt).then_some(&prompt.default_value),
    };
    state.emit(events::USER_PROMPT_OPENED, &tab, || to_json(params));
    if let Some(tab) = state.contexts.find_mut(&tab) {
        tab.prompts.retain(|earlier| earlier.context != prompt.context);
        tab.prompts.push(prompt);
    }
}

pub fn closed(state: &mut State, session: &SessionId, event: DialogClosed) {
    let Some(tab) = state.tab_of_session(session).map(|tab| tab.id.clone()) else { return };
    let prompts = state.contexts.find_mut(&tab).map(|tab| &mut tab.prompts);
    let Some(prompts) = prompts.filter(|prompts| !prompts.is_empty()) else { return };
    let prompt = prompts.remove(prompts.iter().position(|it| it.context == event.frame_id).unwrap_or(0));
    let accepted = event.result;
    let user_text = (accepted && prompt.kind == DialogType::Prompt)
        .then_some(event.user_input)
        .filter(|text| !text.is_empty());
    let params = PromptClosed { context: &prompt.context, accepted, r#type: prompt.kind, user_text };
    state.emit(events::USER_PROMPT_CLOSED, &tab, || to_json(params));
    if prompt.kind == DialogType::BeforeUnload && !accepted {
        unload_refused(state, prompt.context, tab);
    }
}

/// Fails the navigation that a `beforeunload` prompt has stopped, and holds later ones back until
/// the renderer has reported the refusal.
fn unload_refused(state: &mut State, context: FrameId, tab: FrameId) {
    if let Some(tab) = state.contexts.find_mut(&tab) {
        tab.unload_refusals += 1;
        tab.is_refusing_unload = true;
    }
    for id in [&context, &tab] {
        advance(state, id, |navigations| navigations.fail_pending(ABORTED));
    }
    state.spawn(|bridge| async move {
        wait_for_renderer(&bridge, &context).await;
        if let Some(tab) = bridge.state().contexts.find_mut(&tab) {
            tab.is_refusing_unload = false;
        }
        bridge.notify_changed();
    });
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HandlePrompt {
    context: FrameId,
    accept: Option<bool>,
    user_text: Option<String>,
}

pub async fn handle(
    bridge: &Bridge,
    HandlePrompt { context, accept, user_text }: HandlePrompt,
) -> Result<Value> {
    let reply = {
        let contexts = &bridge.state().contexts;
        let tab = contexts.get(&contexts.get(&context)?.tab)?;
        let prompt =
            tab.prompts.last().ok_or_else(|| Error::new(Code::NoSuchAlert, "no dialog is showing"))?;
        let prompt_text = user_text.unwrap_or_else(|| prompt.default_value.clone());
        bridge.cdp.send(&tab.session, HandleDialog { accept: accept.unwrap_or(true), prompt_text })
    };
    reply.await.map_err(refused_as(Code::NoSuchAlert))?;
    empty()
}
