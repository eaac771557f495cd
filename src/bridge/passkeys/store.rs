//! The passkeys of each user context that has an authenticator.

use std::collections::HashMap;

use crate::bidi::protocol::ids::CredentialId;
use crate::bidi::protocol::passkeys::Passkey;
use crate::bridge::ids::{AuthenticatorId, SessionId, UserContextId};

#[derive(Default)]
pub struct Passkeys {
    pub by_user_context: HashMap<UserContextId, Vec<Passkey>>,
    /// Each tab's.
    pub authenticators: HashMap<SessionId, AuthenticatorId>,
    /// The passkeys that the bridge is removing from a tab. Chrome reports each as if the page had deleted it.
    pub removals: Vec<(SessionId, CredentialId)>,
}
