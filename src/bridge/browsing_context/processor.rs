//! The commands that open, list, raise and close tabs.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tokio::time::timeout;

use super::navigation::BLANK;
use super::progress::wait_for_turn;
use super::store::{ContextInfo, ContextParams};
use crate::bidi::Presence;
use crate::bridge::attached;
use crate::bridge::cdp::browser::GetVersion;
use crate::bridge::cdp::connection::Cdp;
use crate::bridge::cdp::error::{ChromeError, Refusal};
use crate::bridge::cdp::page;
use crate::bridge::cdp::target::{CloseTarget, CreateTarget};
use crate::bridge::error::{Code, Error, Result};
use crate::bridge::ids::{BROWSER, FrameId, SessionId, UserContextId};
use crate::bridge::json::{empty, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::params::JsUint;
use crate::bridge::state::{Bridge, State};
use crate::os::focus::FocusGuard;

/// How soon the command to close a tab is repeated. Chrome forgets it if a navigation commits just then.
const CLOSE_RETRY_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GetTree {
    root: Option<FrameId>,
    max_depth: Option<JsUint>,
}

outgoing! {
    struct GetTreeResult { contexts: Vec<ContextInfo> }
}

pub async fn get_tree(bridge: &Bridge, GetTree { root, max_depth }: GetTree) -> Result<Value> {
    // Clients take an answer as a sign of life, so it has to come from the browser.
    bridge.cdp.send(&BROWSER, GetVersion {}).await?;
    let contexts = &bridge.state().contexts;
    let roots = match root {
        Some(root) => vec![contexts.get(&root)?],
        None => contexts.tabs().collect(),
    };
    let max_depth = max_depth.map(|depth| depth.0 as u64);
    let trees = roots.iter().map(|root| contexts.describe(root, max_depth)).collect();
    Ok(to_json(GetTreeResult { contexts: trees }))
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum CreateType {
    Tab,
    Window,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Create {
    r#type: CreateType,
    reference_context: Option<FrameId>,
    user_context: Option<UserContextId>,
    background: Option<bool>,
}

outgoing! {
    struct CreateResult { context: FrameId }
}

pub async fn create(bridge: &Bridge, params: Create) -> Result<Value> {
    let presence = bridge.state().presence;
    let command = {
        let state = bridge.state();
        let reference = params.reference_context.map(|id| state.contexts.tab(&id)).transpose()?;
        let inherited = reference.map(|tab| tab.user_context.clone());
        let user_context = params.user_context.or(inherited).unwrap_or_default();
        let browser_context_id = state.user_contexts.browser_context(&user_context)?;
        let has_window = state.contexts.tabs().any(|tab| tab.user_context == user_context)
            || presence == Presence::Attached && browser_context_id.is_none();
        CreateTarget {
            url: BLANK,
            browser_context_id,
            new_window: params.r#type == CreateType::Window || !has_window,
            // Chrome brings no tab to the front without activating its window.
            background: if presence == Presence::Unseen { params.background } else { Some(true) },
        }
    };
    let target = match bridge.cdp.send(&BROWSER, command).await {
        Err(ChromeError::Refused { reason: Refusal::NotSupported, .. }) => {
            return Err(Error::new(Code::UnsupportedOperation, "this application opens no tabs"));
        }
        created => created?.target_id,
    };
    let id = target.root_frame();
    if presence == Presence::Attached {
        attached::tabs::take_opened(bridge, target).await?;
    }
    let session = bridge.wait_for(|state| state.ready_session(&id)).await?;
    if params.background != Some(true) && presence == Presence::Unseen {
        focus(&bridge.cdp, &session);
    }
    Ok(to_json(CreateResult { context: id }))
}

/// Moves the focus into a new tab. A blank tab leaves it in the address bar, so its pages would get
/// no focus events, and the first click would race with its frames for the focus.
pub fn focus(cdp: &Cdp, session: &SessionId) {
    cdp.post(session, page::BringToFront {});
}

pub async fn activate(bridge: &Bridge, ContextParams { context }: ContextParams) -> Result<Value> {
    let session = bridge.state().contexts.tab(&context)?.session.clone();
    bridge.state().focus_guard.iter().for_each(FocusGuard::allow_raise);
    bridge.cdp.send(&session, page::BringToFront {}).await?;
    empty()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Close {
    context: FrameId,
    #[serde(default)]
    prompt_unload: bool,
}

pub async fn close(bridge: &Bridge, Close { context, prompt_unload }: Close) -> Result<Value> {
    if prompt_unload {
        wait_for_turn(bridge, &context).await;
    }
    let (session, refusals) =
        bridge.state().contexts.tab(&context).map(|tab| (tab.session.clone(), tab.unload_refusals))?;
    // The tab has closed, or its page was asked and has refused.
    let is_decided = |state: &State| match state.contexts.find(&context) {
        Some(tab) => prompt_unload && tab.unload_refusals != refusals,
        None => true,
    };
    loop {
        let (reply, retry_after) = if prompt_unload {
            (bridge.cdp.send(&session, page::Close {}), Duration::MAX)
        } else {
            (bridge.cdp.send(&BROWSER, CloseTarget { target_id: context.target() }), CLOSE_RETRY_INTERVAL)
        };
        if let Err(error) = reply.await
            && !error.is_target_gone()
            && bridge.state().contexts.find(&context).is_some()
        {
            return Err(error.into());
        }
        if timeout(retry_after, bridge.wait_until(is_decided)).await.is_ok() {
            return empty();
        }
    }
}
