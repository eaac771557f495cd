//! The commands that navigate.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;

use super::navigation::{Navigations, Progress, Stage};
use super::progress::{advance, wait_for_turn};
use crate::bridge::cdp::error::ChromeError;
use crate::bridge::cdp::{page, runtime};
use crate::bridge::error::{Code, Error, Result, failed, invalid, not_found};
use crate::bridge::ids::{FrameId, NavigationId, SessionId};
use crate::bridge::json::{empty, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::params::{JsInt, Whole};
use crate::bridge::script::realms::{self, ScriptTarget};
use crate::bridge::state::Bridge;

outgoing! {
    struct NavigateResult<'a> { navigation: &'a NavigationId, url: &'a str }
}

/// A navigation that a command asked for. It is withdrawn on drop, so that a later navigation is
/// not taken for it.
struct CommandedNavigation<'a> {
    bridge: &'a Bridge,
    context: &'a FrameId,
    session: SessionId,
    progress: watch::Receiver<Progress>,
}

impl<'a> CommandedNavigation<'a> {
    fn new(bridge: &'a Bridge, context: &'a FrameId, url: &str) -> Result<Self> {
        let mut state = bridge.state();
        let found = state.contexts.find_mut(context).ok_or_else(|| not_found(Code::NoSuchFrame, context))?;
        Ok(Self { bridge, context, session: found.session.clone(), progress: found.navigations.command(url) })
    }

    /// Waits until the navigation reaches `stage`, and returns the command's result.
    async fn wait_for(&mut self, stage: Stage) -> Result<Value> {
        let progress =
            self.progress.wait_for(|progress| progress.stage >= stage || progress.failure.is_some());
        match &*progress.await.map_err(|_| ChromeError::TargetClosed)? {
            Progress { failure: Some(reason), .. } => Err(failed(reason)),
            Progress { id, url, .. } => Ok(to_json(NavigateResult { navigation: id, url })),
        }
    }
}

impl Drop for CommandedNavigation<'_> {
    fn drop(&mut self) {
        let id = self.progress.borrow().id.clone();
        advance(&mut self.bridge.state(), self.context, |navigations| navigations.withdraw(&id));
    }
}

#[derive(Deserialize)]
pub struct Navigate {
    context: FrameId,
    url: String,
    #[serde(default)]
    wait: Stage,
}

pub async fn navigate(bridge: &Bridge, Navigate { context, url, wait }: Navigate) -> Result<Value> {
    let base = url::Url::parse(&bridge.state().contexts.get(&context)?.url).ok();
    let parsed = url::Url::options().base_url(base.as_ref()).parse(&url);
    let url = parsed.map_err(|reason| invalid(format!("{url} is not a valid URL: {reason}")))?;
    wait_for_turn(bridge, &context).await;
    let mut navigation = CommandedNavigation::new(bridge, &context, url.as_str())?;
    let command = page::Navigate { url: url.into(), frame_id: context.clone(), transition_type: None };
    let reply = match bridge.cdp.send(&navigation.session, command).await {
        // A frame that moves to another process leaves its session behind.
        Err(ChromeError::TargetClosed) => return navigation.wait_for(wait).await,
        reply => reply?,
    };
    if let Some(reason) = &reply.error_text {
        if let Some(loader) = &reply.loader_id {
            advance(&mut bridge.state(), &context, |navigations| navigations.fail_loader(loader, reason));
        }
        return Err(failed(navigation.progress.borrow().failure.as_ref().unwrap_or(reason)));
    }
    if reply.loader_id.is_none() {
        // The navigation stays in the document, where the page may have cancelled or rewritten it.
        bridge.cdp.round_trip(&navigation.session).await?;
        return navigation.wait_for(Stage::Started).await;
    }
    navigation.wait_for(wait).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reload {
    context: FrameId,
    ignore_cache: Option<bool>,
    #[serde(default)]
    wait: Stage,
}

pub async fn reload(bridge: &Bridge, Reload { context, ignore_cache, wait }: Reload) -> Result<Value> {
    wait_for_turn(bridge, &context).await;
    let (url, is_frame) =
        bridge.state().contexts.get(&context).map(|it| (it.url.clone(), it.parent.is_some()))?;
    // Chrome reloads only tabs, so a frame navigates to its own URL. If that URL has a fragment, this
    // would keep the document, and a script has to reload the frame instead.
    if is_frame && url.contains('#') {
        return reload_by_script(bridge, &context, &url, wait).await;
    }
    let mut navigation = CommandedNavigation::new(bridge, &context, &url)?;
    if is_frame {
        let command = page::Navigate { url, frame_id: context.clone(), transition_type: Some("reload") };
        bridge.cdp.send(&navigation.session, command).await?;
    } else {
        bridge.cdp.send(&navigation.session, page::Reload { ignore_cache }).await?;
    }
    navigation.wait_for(wait).await
}

async fn reload_by_script(bridge: &Bridge, context: &FrameId, url: &str, wait: Stage) -> Result<Value> {
    let sandbox = ScriptTarget::Context { context: context.clone(), sandbox: Some("vibium:reload".into()) };
    let realm = realms::resolve(bridge, &sandbox).await?;
    let mut navigation = CommandedNavigation::new(bridge, context, url)?;
    advance(&mut bridge.state(), context, Navigations::leave_to_the_page);
    let options = runtime::RunOptions { unique_context_id: realm.id.clone(), ..Default::default() };
    let expression = Arc::new("location.reload()".into());
    bridge.cdp.send(&navigation.session, runtime::Evaluate { expression, options }).await?;
    navigation.wait_for(wait).await
}

#[derive(Deserialize)]
pub struct TraverseHistory {
    context: FrameId,
    delta: JsInt,
}

pub async fn traverse_history(
    bridge: &Bridge,
    TraverseHistory { context, delta: Whole(delta) }: TraverseHistory,
) -> Result<Value> {
    wait_for_turn(bridge, &context).await;
    let session = bridge.state().contexts.tab(&context)?.session.clone();
    let history = bridge.cdp.send(&session, page::GetNavigationHistory {}).await?;
    let index = history.current_index.checked_add(delta).and_then(|index| usize::try_from(index).ok());
    let entry = index.and_then(|index| history.entries.get(index)).ok_or_else(|| {
        Error::new(Code::NoSuchHistoryEntry, format!("the history has no entry at a distance of {delta}"))
    })?;
    bridge.cdp.send(&session, page::NavigateToHistoryEntry { entry_id: entry.id.clone() }).await?;
    empty()
}
