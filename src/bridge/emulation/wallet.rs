//! The `digitalCredentials` module: a virtual wallet that answers a page's requests for credentials.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::overrides;
use super::store::{Setting, Settings};
use crate::bridge::cdp::digital_credentials::{SetVirtualWalletBehavior, WalletAction};
use crate::bridge::error::{Code, Error, Result};
use crate::bridge::ids::FrameId;
use crate::bridge::json::present;
use crate::bridge::params::require;
use crate::bridge::scope::Scope;
use crate::bridge::state::Bridge;

#[derive(Deserialize)]
pub struct SetBehavior {
    action: WalletAction,
    #[serde(default, deserialize_with = "present")]
    context: Option<FrameId>,
    #[serde(default, deserialize_with = "present")]
    protocol: Option<String>,
    #[serde(default, deserialize_with = "present")]
    response: Option<Map<String, Value>>,
}

pub async fn set_behavior(bridge: &Bridge, params: SetBehavior) -> Result<Value> {
    let SetBehavior { action, context, protocol, response } = params;
    let responds = action == WalletAction::Respond;
    require(
        protocol.is_some() == responds && response.is_some() == responds,
        "the action `respond` needs a protocol and a response, and no other takes them",
    )?;
    if let Some(id) = &context
        && bridge.state().contexts.get(id)?.parent.is_some()
    {
        return Err(Error::new(Code::UnsupportedOperation, "a wallet is set for a tab, not for a frame"));
    }
    let scope = Scope { contexts: context.map(|id| vec![id]), user_contexts: None };
    let wallet =
        (action != WalletAction::Clear).then_some(SetVirtualWalletBehavior { action, protocol, response });
    overrides::set(bridge, &scope, Setting::Wallet, Settings { wallet, ..Settings::default() }).await
}
