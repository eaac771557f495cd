//! What a client of `serve` asks for in `session.new`, and what it is told.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::serve_prompts::Rule;
use crate::bidi::{Error, ErrorCode};

/// The capabilities that have an effect, or are refused. The browser already runs, so the rest are ignored.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wanted {
    pub accept_insecure_certs: Option<bool>,
    pub proxy: Option<IgnoredAny>,
    pub unhandled_prompt_behavior: Option<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CapabilitiesRequest {
    always_match: Option<Wanted>,
    first_match: Option<Vec<Wanted>>,
}

impl Wanted {
    /// Merges `alwaysMatch` with the first of `firstMatch`.
    pub fn read(capabilities: &Value) -> Result<Self, Error> {
        let request = Option::<CapabilitiesRequest>::deserialize(capabilities)
            .map_err(|reason| Error::remote(ErrorCode::InvalidArgument, reason.to_string()))?
            .unwrap_or_default();
        let always = request.always_match.unwrap_or_default();
        let first = request.first_match.into_iter().flatten().next().unwrap_or_default();
        Ok(Self {
            accept_insecure_certs: always.accept_insecure_certs.or(first.accept_insecure_certs),
            proxy: always.proxy.or(first.proxy),
            unhandled_prompt_behavior: always.unhandled_prompt_behavior.or(first.unhandled_prompt_behavior),
        })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Granted<'a> {
    browser_name: &'static str,
    browser_version: &'a str,
    platform_name: &'static str,
    set_window_rect: bool,
    user_agent: &'a str,
    accept_insecure_certs: bool,
    unhandled_prompt_behavior: &'a Rule,
}

impl<'a> Granted<'a> {
    pub fn new(user_agent: &'a str, accept_insecure_certs: bool, rule: &'a Rule) -> Self {
        let (browser_name, mark) =
            if user_agent.contains("Firefox/") { ("firefox", "Firefox/") } else { ("chrome", "Chrome/") };
        let version = user_agent.split_once(mark).and_then(|(_, rest)| rest.split(' ').next());
        Self {
            browser_name,
            browser_version: version.unwrap_or_default(),
            platform_name: if cfg!(target_os = "macos") { "mac" } else { std::env::consts::OS },
            set_window_rect: true,
            user_agent,
            accept_insecure_certs,
            unhandled_prompt_behavior: rule,
        }
    }
}
