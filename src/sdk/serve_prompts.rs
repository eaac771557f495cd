//! What a client of `serve` wants done with the dialogs that it does not answer itself.

use std::collections::HashMap;

use serde_json::Value;

use crate::bidi::protocol::browsing_context::PromptType;
use crate::bidi::{Error, ErrorCode, UserContextId};

/// The name of the capability, and of the parameter of `browser.createUserContext`.
pub const PROMPT_BEHAVIOR: &str = "unhandledPromptBehavior";

/// Each rule is a `session.UserPromptHandler`. That of the session may also be one word for all dialogs.
#[derive(Default)]
pub struct PromptRules {
    /// `None` until `session.new`.
    pub of_session: Option<Value>,
    pub of_user_contexts: HashMap<UserContextId, Value>,
}

impl PromptRules {
    /// `accept`, `dismiss` or `ignore`.
    pub fn handler(&self, kind: &PromptType, user_context: Option<&UserContextId>) -> String {
        let (key, otherwise) = match kind {
            PromptType::BeforeUnload => ("beforeUnload", "accept"),
            kind => (kind.as_str(), "dismiss"),
        };
        let own = user_context.and_then(|id| self.of_user_contexts.get(id));
        let rules = own.into_iter().chain(&self.of_session);
        let chosen = rules.flat_map(|rule| [rule, &rule[key], &rule["default"]]).find_map(Value::as_str);
        let otherwise = if self.of_session.is_some() { otherwise } else { "ignore" };
        chosen.unwrap_or(otherwise).trim_end_matches(" and notify").into()
    }
}

/// Refuses what is no `session.UserPromptHandler`.
pub fn check_rule(rule: &Value) -> Result<(), Error> {
    let is_handler = |value: &Value| matches!(value.as_str(), Some("accept" | "dismiss" | "ignore"));
    if rule.as_object().is_some_and(|handlers| handlers.values().all(is_handler)) {
        return Ok(());
    }
    let message = format!("{PROMPT_BEHAVIOR} must map kinds of dialogs to accept, dismiss or ignore");
    Err(Error::remote(ErrorCode::InvalidArgument, message))
}
