//! The `permissions` module, which the Permissions specification adds to BiDi.

use serde::Deserialize;
use serde_json::Value;

use super::cdp;
use super::cdp::error::{ChromeError, Refusal};
use super::error::{Code, Result, refused_as};
use super::ids::{BROWSER, UserContextId};
use super::json::empty;
use super::state::Bridge;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetPermission {
    descriptor: Value,
    state: String,
    origin: String,
    embedded_origin: Option<String>,
    user_context: Option<UserContextId>,
}

pub async fn set(bridge: &Bridge, params: SetPermission) -> Result<Value> {
    let user_context = params.user_context.unwrap_or_default();
    let command = cdp::browser::SetPermission {
        permission: params.descriptor,
        setting: params.state,
        origin: params.origin,
        embedded_origin: params.embedded_origin,
        browser_context_id: bridge.state().user_contexts.browser_context(&user_context)?,
    };
    match bridge.cdp.send(&BROWSER, command).await {
        // The specification has an opaque origin succeed without effect.
        Ok(_) | Err(ChromeError::Refused { reason: Refusal::OpaqueOrigin, .. }) => empty(),
        Err(error) => Err(refused_as(Code::InvalidArgument)(error)),
    }
}
