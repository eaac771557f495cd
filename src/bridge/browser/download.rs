//! Where downloads go, and their events.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::store::{Download, DownloadBehavior};
use crate::bridge::cdp::browser::{self, DownloadProgress, DownloadState, DownloadWillBegin};
use crate::bridge::cdp::connection::Cdp;
use crate::bridge::error::Result;
use crate::bridge::events;
use crate::bridge::ids::{BROWSER, BrowserContextId, UserContextId};
use crate::bridge::json::{empty, present, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::scope::{Scope, wait_until_applied};
use crate::bridge::state::{Bridge, State};

/// Asks for the download events of the default user context.
pub fn enable_events(cdp: &Cdp) {
    cdp.post(&BROWSER, behavior_command(None, None));
}

/// Gives a new user context the global behavior, and asks for its download events.
pub fn set_up(state: &State, id: &BrowserContextId) {
    state.cdp.post(&BROWSER, behavior_command(Some(id.clone()), state.downloads.global_behavior.as_ref()));
}

fn behavior_command(
    browser_context_id: Option<BrowserContextId>,
    behavior: Option<&DownloadBehavior>,
) -> browser::SetDownloadBehavior {
    let (behavior, download_path) = match behavior {
        Some(DownloadBehavior::Allowed { destination_folder }) => {
            (browser::DownloadBehavior::Allow, Some(destination_folder.clone()))
        }
        Some(DownloadBehavior::Denied) => (browser::DownloadBehavior::Deny, None),
        None => (browser::DownloadBehavior::Default, None),
    };
    browser::SetDownloadBehavior { behavior, download_path, browser_context_id, events_enabled: true }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetBehavior {
    download_behavior: Option<DownloadBehavior>,
    #[serde(default, deserialize_with = "present")]
    user_contexts: Option<Vec<UserContextId>>,
}

pub async fn set_behavior(bridge: &Bridge, params: SetBehavior) -> Result<Value> {
    let replies: Vec<_> = {
        let state = &mut *bridge.state();
        let scope = Scope { contexts: None, user_contexts: params.user_contexts };
        state.check_scope(&scope)?;
        let downloads = &mut state.downloads;
        let affected = match scope.user_contexts {
            Some(ids) if params.download_behavior.is_some() => {
                downloads.own_behavior.extend(ids.iter().cloned());
                ids
            }
            Some(ids) => {
                downloads.own_behavior.retain(|id| !ids.contains(id));
                ids
            }
            None => {
                downloads.global_behavior.clone_from(&params.download_behavior);
                state.user_contexts.all().filter(|id| !downloads.own_behavior.contains(id)).collect()
            }
        };
        let behavior = params.download_behavior.as_ref().or(downloads.global_behavior.as_ref());
        let browser_contexts = affected.iter().flat_map(|id| state.user_contexts.browser_context(id));
        browser_contexts.map(|id| bridge.cdp.send(&BROWSER, behavior_command(id, behavior))).collect()
    };
    wait_until_applied(replies).await?;
    empty()
}

outgoing! {
    struct DownloadEvent<'a> {
        #[serde(flatten)]
        download: &'a Download,
        timestamp: u64,
        #[serde(flatten)]
        detail: Detail,
    }
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Detail {
    Complete {
        filepath: Option<String>,
    },
    Canceled,
    #[serde(untagged)]
    Began {
        suggested_filename: String,
    },
}

fn emit(state: &State, method: &str, download: &Download, detail: Detail) {
    let event = DownloadEvent { download, timestamp: events::timestamp(), detail };
    state.emit(method, &download.tab, || to_json(event));
}

pub fn began(state: &mut State, event: DownloadWillBegin) {
    let Some(context) = state.contexts.find(&event.frame_id) else { return };
    let download = Download {
        tab: context.tab.clone(),
        context: event.frame_id,
        navigation: context.navigations.without_document(&event.url),
        url: event.url,
        download: event.guid.clone(),
    };
    let detail = Detail::Began { suggested_filename: event.suggested_filename };
    emit(state, events::DOWNLOAD_WILL_BEGIN, &download, detail);
    state.downloads.running.insert(event.guid, download);
}

pub fn progressed(state: &mut State, event: DownloadProgress) {
    let detail = match event.state {
        DownloadState::InProgress => return,
        DownloadState::Completed => Detail::Complete { filepath: event.file_path },
        DownloadState::Other => Detail::Canceled,
    };
    if let Some(download) = state.downloads.running.remove(&event.guid) {
        emit(state, events::DOWNLOAD_END, &download, detail);
    }
}
