//! The bridge's own commands for a virtual authenticator, which every tab of a user context has.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::command::Empty;
use super::ids::{CredentialId, UserContextId};
use super::macros::{commands, received};

commands! {
    "vibium:passkeys.get" => GetPasskeys { pub user_context: UserContextId } -> Passkeys;
    /// Without `credentials`, the authenticator is removed.
    "vibium:passkeys.set" => SetPasskeys { pub user_context: UserContextId, pub credentials: Option<Vec<Passkey>> } -> Empty;
}

received! {
    Passkeys { pub credentials: Option<Vec<Passkey>> }
}

/// Chrome's `WebAuthn.Credential`. Checkpoints store this shape.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Passkey {
    pub credential_id: CredentialId,
    pub rp_id: String,
    pub user_name: String,
    /// The private key and the rest, which only Chrome reads.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}
