//! The commands that manage user contexts and close the browser.

use serde::Deserialize;
use serde_json::Value;

use super::download;
use super::proxy::Proxy;
use crate::bridge::cdp::browser::Close;
use crate::bridge::cdp::error::ChromeError;
use crate::bridge::cdp::target::{CreateBrowserContext, DisposeBrowserContext};
use crate::bridge::emulation::store::{Owner, Setting, Settings};
use crate::bridge::error::{Result, invalid};
use crate::bridge::ids::{BROWSER, UserContextId};
use crate::bridge::json::{empty, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::state::Bridge;

pub async fn close(bridge: &Bridge) -> Result<Value> {
    match bridge.cdp.send(&BROWSER, Close {}).await {
        // Chrome may be gone before it has replied.
        Ok(_) | Err(ChromeError::PipeClosed) => empty(),
        Err(error) => Err(error.into()),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CreateUserContext {
    accept_insecure_certs: Option<bool>,
    proxy: Option<Proxy>,
}

outgoing! {
    struct UserContextInfo { user_context: UserContextId }
}

pub async fn create_user_context(bridge: &Bridge, params: CreateUserContext) -> Result<Value> {
    let proxy = params.proxy.map(Proxy::into_rules).transpose()?.unwrap_or_default();
    let command = CreateBrowserContext {
        dispose_on_detach: true,
        proxy_server: proxy.server,
        proxy_bypass_list: proxy.bypass_list,
    };
    let id = bridge.cdp.send(&BROWSER, command).await?.browser_context_id;
    let mut state = bridge.state();
    state.user_contexts.add(id.clone());
    download::set_up(&state, &id);
    let mut settings =
        Settings { accepts_insecure_certs: params.accept_insecure_certs, ..Settings::default() };
    state.overrides.swap(&Owner::UserContext((&id).into()), Setting::InsecureCerts, &mut settings);
    Ok(to_json(UserContextInfo { user_context: UserContextId::from(&id) }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RemoveUserContext {
    user_context: UserContextId,
}

pub async fn remove_user_context(
    bridge: &Bridge,
    RemoveUserContext { user_context }: RemoveUserContext,
) -> Result<Value> {
    let id = bridge.state().user_contexts.browser_context(&user_context)?;
    let id = id.ok_or_else(|| invalid("the default user context cannot be removed"))?;
    bridge.cdp.send(&BROWSER, DisposeBrowserContext { browser_context_id: id.clone() }).await?;
    bridge.wait_until(|state| state.contexts.tabs().all(|tab| tab.user_context != user_context)).await;
    let mut state = bridge.state();
    state.user_contexts.remove(&id);
    state.downloads.own_behavior.remove(&user_context);
    state.passkeys.by_user_context.remove(&user_context);
    state.overrides.forget(&Owner::UserContext(user_context));
    empty()
}

outgoing! {
    struct GetUserContextsResult { user_contexts: Vec<UserContextInfo> }
}

pub fn get_user_contexts(bridge: &Bridge) -> Result<Value> {
    let user_contexts =
        bridge.state().user_contexts.all().map(|user_context| UserContextInfo { user_context }).collect();
    Ok(to_json(GetUserContextsResult { user_contexts }))
}
