//! The BiDi commands of a client's own, and the little that is read of them on their way.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::tab::Tab;
use super::workspace::Workspace;
use crate::bidi::ContextId;
use crate::bidi::protocol::Command;
use crate::bidi::protocol::browsing_context::{Close, Navigate};
use crate::bidi::protocol::goog::SendCommand;
use crate::bidi::protocol::network::{AddIntercept, AddedIntercept};
use crate::sync::Locked;
use crate::wire::{Code, Error, Result};

#[derive(Deserialize)]
struct TabParams {
    context: ContextId,
}

#[derive(Deserialize)]
struct NavigateParams<'a> {
    url: &'a str,
}

#[derive(Deserialize)]
struct ProxyParams {
    proxy: Option<IgnoredAny>,
}

impl Workspace {
    /// Sends a client's own BiDi command as it is. With `keeps_a_tab`, a tab closes as by [`Tab::close`].
    pub async fn pass_through(&self, method: &str, params: Value, keeps_a_tab: bool) -> Result<Value> {
        if keeps_a_tab
            && method == Close::METHOD
            && let Ok(TabParams { context }) = TabParams::deserialize(&params)
            && self.model().tab(&context).is_some()
        {
            return Tab::new(&self.shared, &context).close().await.map(|()| json!({}));
        }
        if self.shared.fence().is_some() {
            // DevTools commands and proxies of the client's own would lead round the fence.
            if method == SendCommand::METHOD
                || ProxyParams::deserialize(&params).is_ok_and(|it| it.proxy.is_some())
            {
                return Err(Error::new(
                    Code::NotAllowed,
                    format!("{method} cannot be used so in a session with allowed domains"),
                ));
            }
            if method == Navigate::METHOD {
                self.shared.check_fence(NavigateParams::deserialize(&params).map_or("", |it| it.url))?;
            }
        }
        let result = self.shared.bidi().send_raw(method, params).await?;
        if method == AddIntercept::METHOD {
            let added = AddedIntercept::deserialize(&result).map(|it| it.intercept);
            self.shared.router.locked().of_clients.extend(added);
        }
        Ok(result)
    }
}
