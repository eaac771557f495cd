//! The `DigitalCredentials` domain.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::command::{Empty, commands};
use crate::bridge::macros::outgoing;

commands! {
    SetVirtualWalletBehavior = "DigitalCredentials.setVirtualWalletBehavior" => Empty;
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WalletAction {
    Respond,
    Decline,
    Wait,
    #[default]
    Clear,
}

outgoing! {
    #[derive(Clone, Default)]
    struct SetVirtualWalletBehavior { action: WalletAction } optional {
        protocol: String,
        response: Map<String, Value>,
    }
}
