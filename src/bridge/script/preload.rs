//! Scripts that run in every new document before its own.

use std::collections::HashMap;

use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::oneshot;

use super::channel;
use super::local_value::LocalValue;
use super::store::PreloadScript;
use crate::bridge::cdp::page::{AddScript, RemoveScript};
use crate::bridge::error::{Code, Result, invalid, not_found};
use crate::bridge::ids::{PreloadScriptId, SessionId, new_uuid};
use crate::bridge::json::{empty, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::scope::{Scope, wait_until_applied};
use crate::bridge::state::{Bridge, State};

/// Gives a new target its scripts, which also run at once there: the target has a document already,
/// and a same-origin popup keeps that document's realm for the page that it goes on to load.
pub fn set_up(state: &mut State, session: &SessionId) {
    for index in 0..state.preload_scripts.all.len() {
        install(state, session, index, true);
    }
}

/// Installs a script if its scope covers the session. The receiver resolves when Chrome has replied.
fn install(
    state: &mut State,
    session: &SessionId,
    index: usize,
    run_immediately: bool,
) -> Option<oneshot::Receiver<()>> {
    let script =
        state.preload_scripts.all.get(index).filter(|it| it.scope.covers(state.tab_of_session(session)))?;
    let command =
        AddScript { source: script.source.clone(), world_name: script.sandbox.clone(), run_immediately };
    let reply = state.cdp.send(session, command);
    let id = script.id.clone();
    let session = session.clone();
    let (done, receiver) = oneshot::channel();
    // A job of its own records the id, because a busy tab may reply after the command has returned.
    state.spawn(|bridge| async move {
        let Ok(added) = reply.await else { return };
        match bridge.state().preload_scripts.all.iter_mut().find(|script| script.id == id) {
            Some(script) => {
                script.installed.insert(session, added.identifier);
            }
            // The client has removed the script meanwhile.
            None => bridge.cdp.post(&session, RemoveScript { identifier: added.identifier }),
        }
        let _ = done.send(());
    });
    Some(receiver)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AddPreloadScript {
    function_declaration: String,
    #[serde(default)]
    arguments: Vec<LocalValue>,
    sandbox: Option<String>,
    #[serde(flatten)]
    scope: Scope,
}

outgoing! {
    struct AddPreloadScriptResult { script: PreloadScriptId }
}

pub async fn add(bridge: &Bridge, params: AddPreloadScript) -> Result<Value> {
    let AddPreloadScript { function_declaration, arguments, sandbox, scope } = params;
    let channels = arguments.iter().map(|argument| match argument {
        LocalValue::Channel(properties) => {
            Ok(channel::function_source(&properties.to_argument().to_string()))
        }
        _ => Err(invalid("a preload script takes only channels as arguments")),
    });
    let source = format!("({function_declaration}\n)({});", channels.collect::<Result<Vec<_>>>()?.join(", "));
    bridge.state().check_scope(&scope)?;
    let id: PreloadScriptId = new_uuid();
    let installations: Vec<_> = {
        let state = &mut *bridge.state();
        let index = state.preload_scripts.all.len();
        let script = PreloadScript { id: id.clone(), source, sandbox, scope, installed: HashMap::new() };
        state.preload_scripts.all.push(script);
        state.page_sessions().iter().filter_map(|session| install(state, session, index, false)).collect()
    };
    wait_until_applied(installations.into_iter().map(|done| done.map(Ok))).await?;
    Ok(to_json(AddPreloadScriptResult { script: id }))
}

#[derive(Deserialize)]
pub struct RemovePreloadScript {
    script: PreloadScriptId,
}

pub async fn remove(bridge: &Bridge, RemovePreloadScript { script }: RemovePreloadScript) -> Result<Value> {
    let removed = bridge.state().preload_scripts.all.extract_if(.., |known| known.id == script).next();
    let installed = removed.ok_or_else(|| not_found(Code::NoSuchScript, script))?.installed;
    let uninstall = |(session, identifier)| bridge.cdp.send(&session, RemoveScript { identifier });
    wait_until_applied(installed.into_iter().map(uninstall)).await?;
    empty()
}
