//! Takes tabs of somebody else's browser, and lets go of them.

use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::timeout;

use super::store::Source;
use crate::bidi::Presence;
use crate::bridge::browsing_context::navigation::BLANK;
use crate::bridge::browsing_context::store::ContextParams;
use crate::bridge::cdp::connection::Cdp;
use crate::bridge::cdp::target::{
    AttachToTarget, CloseTarget, DetachFromTarget, DisposeBrowserContext, FilterEntry, GetTargets,
    SetDiscoverTargets, TargetInfo, TargetType,
};
use crate::bridge::error::{Code, Result, failed, invalid, refused_as};
use crate::bridge::ids::{BROWSER, FrameId, SessionId, TargetId};
use crate::bridge::json::{empty, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::state::{Bridge, State};

/// How long a claimed tab gets to answer.
const CLAIM_TIMEOUT: Duration = Duration::from_secs(10);
/// Pages that are parts of the browser's own window, and no tabs.
const INTERNAL_PAGES: [&str; 2] = ["devtools://", "chrome-untrusted://"];

/// Attaching automatically would attach to the owner's tabs too, and hold up each one that the owner opens.
pub fn watch_for_popups(cdp: &Cdp) {
    cdp.post(
        &BROWSER,
        SetDiscoverTargets { discover: true, filter: vec![FilterEntry { r#type: TargetType::Page }] },
    );
}

/// Takes a new tab if one of ours has opened it.
pub fn created(state: &mut State, info: TargetInfo) {
    let source = info.opener_id.as_ref().and_then(|opener| state.held_tabs.source_of(opener));
    if source.is_some_and(|source| is_tab(&info) && state.held_tabs.take(&info.target_id, source)) {
        state.spawn(|bridge| async move { drop(attach(&bridge, info.target_id).await) });
    }
}

pub async fn take_opened(bridge: &Bridge, tab: TargetId) -> Result<()> {
    bridge.state().held_tabs.take(&tab, Source::Opened);
    attach(bridge, tab).await.map(drop)
}

async fn attach(bridge: &Bridge, tab: TargetId) -> Result<SessionId> {
    let attached = bridge.cdp.send(&BROWSER, AttachToTarget { target_id: tab.clone(), flatten: true }).await;
    let attached = attached.inspect_err(|_| bridge.state().held_tabs.release(&tab));
    Ok(attached.map_err(refused_as(Code::NoSuchFrame))?.session_id)
}

pub async fn claim(bridge: &Bridge, ContextParams { context }: ContextParams) -> Result<Value> {
    if bridge.state().presence != Presence::Attached {
        return Err(invalid("every tab of this browser is ours already"));
    }
    let info = bridge
        .cdp
        .send(&BROWSER, GetTargets {})
        .await?
        .target_infos
        .into_iter()
        .find(|it| it.target_id == context.target());
    if info
        .zip(bridge.state().held_tabs.profile.clone())
        .is_some_and(|(info, own)| info.browser_context_id != own)
    {
        return Err(invalid(
            "that tab is in a private window or another profile, whose login this session does not have",
        ));
    }
    if !bridge.state().held_tabs.take(&context.target(), Source::Claimed) {
        return Err(invalid("another session works in that tab"));
    }
    let session_id = attach(bridge, context.target()).await?;
    let Ok(ready) = timeout(CLAIM_TIMEOUT, bridge.wait_for(|state| state.ready_session(&context))).await
    else {
        bridge.cdp.send(&BROWSER, DetachFromTarget { session_id }).await?;
        return Err(failed(
            "the tab does not answer: it sleeps, is busy or shows a dialog; open it in the browser first",
        ));
    };
    ready.and_then(|_| empty())
}

fn is_tab(info: &TargetInfo) -> bool {
    info.r#type == TargetType::Page
        && info.subtype.is_none()
        && !INTERNAL_PAGES.iter().any(|scheme| info.url.starts_with(scheme))
}

outgoing! {
    struct OtherTabs { tabs: Vec<OtherTab> }
    struct OtherTab { context: FrameId, url: String, title: String, is_held: bool }
}

pub async fn get_others(bridge: &Bridge) -> Result<Value> {
    let all = bridge.cdp.send(&BROWSER, GetTargets {}).await?.target_infos;
    let state = bridge.state();
    let others = all
        .into_iter()
        .filter(|info| is_tab(info) && state.contexts.find(&info.target_id.root_frame()).is_none());
    let describe = |TargetInfo { target_id, url, title, .. }| OtherTab {
        context: target_id.root_frame(),
        url,
        title,
        is_held: state.held_tabs.is_held_by_anyone(&target_id),
    };
    Ok(to_json(OtherTabs { tabs: others.map(describe).collect() }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Leave {
    closes_all: bool,
}

pub async fn leave(bridge: &Bridge, Leave { closes_all }: Leave) -> Result<Value> {
    let has_others = !bridge.cdp.send(&BROWSER, GetTargets {}).await?.target_infos.iter().all(|info| {
        !is_tab(info) || bridge.state().held_tabs.source_of(&info.target_id) == Some(Source::Opened)
    });
    let (mut closing, mut replies) = (Vec::new(), Vec::new());
    {
        let state = bridge.state();
        // The browser would quit with its last tab.
        for tab in state.contexts.tabs().filter(|tab| has_others && (closes_all || tab.url == BLANK)) {
            if state.held_tabs.source_of(&tab.id.target()) == Some(Source::Opened) {
                closing.push(tab.id.clone());
                replies.push(bridge.cdp.send(&BROWSER, CloseTarget { target_id: tab.id.target() }));
            }
        }
        let own = state.user_contexts.all().filter_map(|id| state.user_contexts.browser_context(&id).ok()?);
        replies.extend(own.map(|browser_context_id| {
            bridge.cdp.send(&BROWSER, DisposeBrowserContext { browser_context_id })
        }));
    }
    join_all(replies).await;
    bridge.wait_until(|state| closing.iter().all(|tab| state.contexts.find(tab).is_none())).await;
    empty()
}
