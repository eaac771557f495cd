//! The passkeys of each user context that has an authenticator.

use std::collections::HashMap;

use crate::bidi::protocol::passkeys::Passkey;
use crate::bridge::ids::{SessionId, UserContextId};

#[derive(Default)]
pub struct Passkeys {
    pub by_user_context: HashMap<UserContextId, Vec<Passkey>>,
    /// Chrome's id of each tab's authenticator.
    pub authenticators: HashMap<SessionId, String>,
    /// The passkeys that the bridge is removing from a tab. Chrome reports each as if the page had deleted it.
    pub removals: Vec<(SessionId, String)>,
}
