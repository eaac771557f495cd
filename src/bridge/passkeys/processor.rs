//! Gives tabs their authenticators, and copies what one of them learns to the others.

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::oneshot;

use crate::bidi::protocol::ids::CredentialId;
use crate::bidi::protocol::passkeys::Passkey;
use crate::bridge::cdp::web_authn::{
    AddCredential, AddVirtualAuthenticator, Disable, Enable, Options, RemoveCredential,
};
use crate::bridge::error::Result;
use crate::bridge::ids::{AuthenticatorId, SessionId, UserContextId};
use crate::bridge::json::{empty, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::state::{Bridge, State};

/// As one that is built into a laptop, whose owner always agrees.
const PLATFORM: Options = Options {
    protocol: "ctap2",
    ctap2_version: "ctap2_1",
    transport: "internal",
    has_resident_key: true,
    has_user_verification: true,
    is_user_verified: true,
    automatic_presence_simulation: true,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    user_context: UserContextId,
    credentials: Option<Vec<Passkey>>,
}

outgoing! {
    struct GetResult<'a> { credentials: Option<&'a Vec<Passkey>> }
}

pub fn get(bridge: &Bridge, Params { user_context, .. }: Params) -> Result<Value> {
    Ok(to_json(GetResult { credentials: bridge.state().passkeys.by_user_context.get(&user_context) }))
}

pub async fn set(bridge: &Bridge, Params { user_context, credentials }: Params) -> Result<Value> {
    let mut installations = Vec::new();
    {
        let state = &mut *bridge.state();
        state.user_contexts.browser_context(&user_context)?;
        state.passkeys.by_user_context.remove(&user_context);
        state
            .passkeys
            .by_user_context
            .extend(credentials.map(|credentials| (user_context.clone(), credentials)));
        for session in tab_sessions(state, &user_context) {
            if state.passkeys.authenticators.remove(&session).is_some() {
                state.cdp.post(&session, Disable {});
            }
            installations.extend(set_up(state, &session));
        }
    }
    join_all(installations).await.into_iter().flatten().collect::<Result<()>>().and_then(|()| empty())
}

fn tab_sessions(state: &State, user_context: &UserContextId) -> Vec<SessionId> {
    state
        .contexts
        .tabs()
        .filter(|tab| tab.user_context == *user_context)
        .map(|tab| tab.session.clone())
        .collect()
}

fn credentials_of<'a>(state: &'a mut State, session: &SessionId) -> Option<&'a mut Vec<Passkey>> {
    let user_context = state.tab_of_session(session)?.user_context.clone();
    state.passkeys.by_user_context.get_mut(&user_context)
}

/// Gives a tab an authenticator if its user context has one. The receiver tells how that went.
pub fn set_up(state: &mut State, session: &SessionId) -> Option<oneshot::Receiver<Result<()>>> {
    credentials_of(state, session)?;
    state.cdp.post(session, Enable {});
    let added = state.cdp.send(session, AddVirtualAuthenticator { options: PLATFORM });
    let (session, (done, receiver)) = (session.clone(), oneshot::channel());
    state.spawn(|bridge| async move {
        let added = added.await.map(|added| {
            let state = &mut *bridge.state();
            for credential in credentials_of(state, &session).cloned().unwrap_or_default() {
                state.cdp.post(
                    &session,
                    AddCredential { authenticator_id: added.authenticator_id.clone(), credential },
                );
            }
            state.passkeys.authenticators.insert(session, added.authenticator_id);
        });
        let _ =
            done.send(added.or_else(|error| if error.is_target_gone() { Ok(()) } else { Err(error.into()) }));
    });
    Some(receiver)
}

/// A passkey has been made or used, which raises its counter.
pub fn changed(state: &mut State, session: &SessionId, credential: Passkey) {
    // An authenticator keeps one discoverable passkey for each account.
    let is_replaced = |old: &&Passkey| {
        let is_same_account =
            old.rp_id == credential.rp_id && old.rest.get("userHandle") == credential.rest.get("userHandle");
        old.credential_id == credential.credential_id
            || is_same_account && old.rest.get("isResidentCredential") == Some(&true.into())
    };
    let known = credentials_of(state, session).cloned().unwrap_or_default();
    known.iter().filter(is_replaced).for_each(|old| remove_elsewhere(state, session, &old.credential_id));
    for (other, authenticator_id) in others(state, session) {
        state.cdp.post(&other, AddCredential { authenticator_id, credential: credential.clone() });
    }
    if let Some(credentials) = credentials_of(state, session) {
        credentials.push(credential);
    }
}

pub fn deleted(state: &mut State, session: &SessionId, id: &CredentialId) {
    if state
        .passkeys
        .removals
        .extract_if(.., |(from, removed)| from == session && removed == id)
        .next()
        .is_none()
    {
        remove_elsewhere(state, session, id);
    }
}

fn remove_elsewhere(state: &mut State, session: &SessionId, id: &CredentialId) {
    for (other, authenticator_id) in others(state, session) {
        state.cdp.post(&other, RemoveCredential { authenticator_id, credential_id: id.clone() });
        state.passkeys.removals.push((other, id.clone()));
    }
    if let Some(credentials) = credentials_of(state, session) {
        credentials.retain(|known| known.credential_id != *id);
    }
}

/// The other tabs of the same user context, each with its authenticator.
fn others(state: &State, session: &SessionId) -> Vec<(SessionId, AuthenticatorId)> {
    let sessions =
        state.tab_of_session(session).map(|tab| tab_sessions(state, &tab.user_context)).unwrap_or_default();
    let with_authenticator =
        |other: SessionId| state.passkeys.authenticators.get(&other).cloned().map(|id| (other, id));
    sessions.into_iter().filter(|other| other != session).filter_map(with_authenticator).collect()
}
