//! What a client of `serve` wants done with the dialogs that it does not answer itself.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::bidi::protocol::browsing_context::PromptType;
use crate::bidi::{Error, ErrorCode, UserContextId};

/// The parameter of `browser.createUserContext`.
pub const PROMPT_BEHAVIOR: &str = "unhandledPromptBehavior";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Handler {
    Accept,
    Dismiss,
    Ignore,
    /// This and the next are classic WebDriver's, and only a capability may have them.
    #[serde(rename = "accept and notify")]
    AcceptAndNotify,
    #[serde(rename = "dismiss and notify")]
    DismissAndNotify,
}

impl Handler {
    fn without_notify(self) -> Self {
        match self {
            Self::AcceptAndNotify => Self::Accept,
            Self::DismissAndNotify => Self::Dismiss,
            same => same,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "unhandledPromptBehavior must be accept, dismiss or ignore, or map kinds of dialogs to those"
)]
pub enum Rule {
    ForAll(Handler),
    /// A `session.UserPromptHandler`.
    ByKind(HashMap<String, Option<Handler>>),
}

impl Default for Rule {
    fn default() -> Self {
        let handlers = [("default", Handler::Dismiss), ("beforeUnload", Handler::Accept)];
        Self::ByKind(handlers.map(|(kind, handler)| (kind.into(), Some(handler))).into())
    }
}

impl Rule {
    /// Refuses what is no `session.UserPromptHandler`.
    pub fn of_user_context(given: Value) -> Result<Self, Error> {
        let is_plain = |handler: &Option<Handler>| handler.is_some_and(|it| it == it.without_notify());
        match serde_json::from_value(given) {
            Ok(Self::ByKind(handlers)) if handlers.values().all(is_plain) => Ok(Self::ByKind(handlers)),
            _ => {
                let message =
                    format!("{PROMPT_BEHAVIOR} must map kinds of dialogs to accept, dismiss or ignore");
                Err(Error::remote(ErrorCode::InvalidArgument, message))
            }
        }
    }

    fn handler(&self, kind: &str) -> Option<Handler> {
        match self {
            Self::ForAll(handler) => Some(*handler),
            Self::ByKind(handlers) => [kind, "default"].iter().find_map(|key| *handlers.get(*key)?),
        }
    }
}

#[derive(Default)]
pub struct PromptRules {
    /// `None` until `session.new`.
    pub of_session: Option<Rule>,
    pub of_user_contexts: HashMap<UserContextId, Rule>,
}

impl PromptRules {
    /// To accept, dismiss or ignore.
    pub fn handler(&self, kind: &PromptType, user_context: Option<&UserContextId>) -> Handler {
        let key = if *kind == PromptType::BeforeUnload { "beforeUnload" } else { kind.as_str() };
        let own = user_context.and_then(|id| self.of_user_contexts.get(id));
        let standard = self.of_session.is_some().then(Rule::default);
        let mut rules = own.into_iter().chain(&self.of_session).chain(&standard);
        rules.find_map(|rule| rule.handler(key)).map_or(Handler::Ignore, Handler::without_notify)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_narrowest_rule_decides() {
        let user = UserContextId::from("user");
        let cases = [
            ("no rule", json!({}), json!({}), Handler::Dismiss),
            ("a classic word", json!("accept and notify"), json!({}), Handler::Accept),
            (
                "a kind before the default",
                json!({"default": "ignore", "confirm": "accept"}),
                json!({}),
                Handler::Accept,
            ),
            (
                "a kind that is null",
                json!({"default": "ignore", "confirm": null}),
                json!({}),
                Handler::Ignore,
            ),
            (
                "the user context first",
                json!({"confirm": "accept"}),
                json!({"default": "ignore"}),
                Handler::Ignore,
            ),
        ];
        for (name, of_session, own, expected) in cases {
            let rules = PromptRules {
                of_session: Some(serde_json::from_value(of_session).unwrap()),
                of_user_contexts: [(user.clone(), Rule::of_user_context(own).unwrap())].into(),
            };
            assert_eq!(rules.handler(&PromptType::Other("confirm".into()), Some(&user)), expected, "{name}");
        }
    }
}
