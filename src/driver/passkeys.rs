//! A user context's virtual authenticator.

use super::user_context::UserContext;
use crate::bidi::protocol::passkeys::{GetPasskeys, Passkey, SetPasskeys};
use crate::wire::Result;

impl UserContext {
    /// `None` if it has no authenticator.
    pub async fn passkeys(&self) -> Result<Option<Vec<Passkey>>> {
        if !self.shared.bidi().quirks().is_bridge() {
            return Ok(None);
        }
        Ok(self.shared.bidi().send(GetPasskeys { user_context: self.id() }).await?.credentials)
    }

    /// Gives it an authenticator with these passkeys, or with `None` takes that away.
    pub async fn set_passkeys(&self, credentials: Option<Vec<Passkey>>) -> Result<()> {
        if self.passkeys().await? == credentials {
            return Ok(());
        }
        self.shared.browser.require_bridge("a virtual authenticator")?;
        Ok(self.shared.bidi().send(SetPasskeys { user_context: self.id(), credentials }).await.map(drop)?)
    }
}
