//! Which remote end to use, and what browser to ask it for.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::Address;
use crate::browser::options::split;
use crate::settings::Settings;
use crate::wire::{LaunchRequest, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Endpoint {
    pub address: Address,
    pub(super) capabilities: Value,
    /// What the browser was asked to be.
    engine: Option<String>,
    headless: bool,
    pub(super) queue_timeout: Duration,
    pub(super) keepalive: Duration,
}

impl Endpoint {
    /// `None` if neither the client nor the settings name a remote end.
    pub fn resolve(asked: &LaunchRequest, settings: &Settings) -> Result<Option<Self>> {
        let wish = asked.clone().over(&settings.launch);
        let Some(url) = &wish.connect_url else { return Ok(None) };
        // The client's key counts for the settings' URL too.
        let own = asked.connect_headers.iter().filter(|_| asked.connect_url.is_none());
        let headers: Vec<_> = wish.connect_headers.iter().chain(own).cloned().collect();
        // Capabilities may hold keys, which are for the settings' own server only.
        let is_configured = wish.connect_url == settings.launch.connect_url;
        let extra = Some(&settings.remote.capabilities)
            .filter(|_| is_configured || settings.launch.connect_url.is_none());
        Ok(Some(Self {
            address: Address::parse(url, &headers)?,
            capabilities: capabilities(&wish, asked.engine.is_some(), extra.cloned().unwrap_or_default()),
            headless: wish.headless.unwrap_or(true),
            engine: wish.engine,
            queue_timeout: settings.remote.queue_timeout,
            keepalive: settings.remote.keepalive,
        }))
    }

    /// What this is, if `wish` explicitly asks for another remote end or another kind of browser.
    pub fn conflict(&self, wish: &LaunchRequest) -> Option<String> {
        let is_here =
            |url: &String| Address::parse(url, &[]).is_ok_and(|wished| wished.is_same_place(&self.address));
        let is_same = wish.connect_url.as_ref().is_none_or(is_here)
            && (wish.engine.is_none() || wish.engine == self.engine)
            && wish.headless.is_none_or(|headless| headless == self.headless);
        (!is_same).then(|| format!("on the remote browser at {}", self.address))
    }
}

/// Chrome if the server has it and else any browser, unless one is asked for by name.
fn capabilities(wish: &LaunchRequest, engine_is_named: bool, extra: Map<String, Value>) -> Value {
    // This machine's display says nothing about that one's.
    let headless = wish.headless.unwrap_or(true).then(|| "--headless".to_owned());
    let chrome_args = split(wish.chrome_args.as_deref().unwrap_or_default());
    let mut always = crate::browser::session_capabilities();
    always["goog:chromeOptions"] = json!({"args": headless.iter().chain(&chrome_args).collect::<Vec<_>>()});
    always["moz:firefoxOptions"] =
        json!({"args": headless.as_slice(), "prefs": {"remote.retry-on-abort": false}});
    if engine_is_named || wish.engine.as_deref() != Some("chrome") {
        always["browserName"] = json!(wish.engine);
    }
    extra.into_iter().for_each(|(name, value)| always[name] = value);
    let choices =
        if always["browserName"].is_null() { json!([{"browserName": "chrome"}, {}]) } else { json!([{}]) };
    json!({"alwaysMatch": always, "firstMatch": choices})
}
