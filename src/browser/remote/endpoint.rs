//! Which remote end to use, and what browser to ask it for.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::address::Address;
use crate::browser::capabilities::{self, split_args};
use crate::settings::Settings;
use crate::wire::{Error, LaunchRequest, Result};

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
        let launch = asked.clone().over(&settings.launch);
        if launch.connect_url.is_none() && launch.connect_caps.is_some() {
            return Err(Error::invalid("--connect-caps is for a remote browser; give --connect too"));
        }
        let Some(url) = &launch.connect_url else { return Ok(None) };
        // Capabilities may hold keys, which are for the settings' own server only.
        let is_configured = launch.connect_url == settings.launch.connect_url;
        let extra = Some(&settings.remote.capabilities)
            .filter(|_| is_configured || settings.launch.connect_url.is_none());
        let address = Address::parse(url, &asked.headers_over(&settings.launch))?;
        let extra = extra.into_iter().chain(&launch.connect_caps).flat_map(Map::clone).collect();
        let extra = with_provider_options(&address, extra);
        Ok(Some(Self {
            address,
            capabilities: capabilities(&launch, asked.engine.is_some(), extra),
            headless: launch.headless.unwrap_or(true),
            engine: launch.engine,
            queue_timeout: settings.remote.queue_timeout,
            keepalive: settings.remote.keepalive,
        }))
    }

    /// What this is, if `launch` explicitly asks for another remote end or another kind of browser.
    pub fn conflict(&self, launch: &LaunchRequest) -> Option<String> {
        let is_here =
            |url: &String| Address::parse(url, &[]).is_ok_and(|wanted| wanted.is_same_place(&self.address));
        let is_same = launch.connect_url.as_ref().is_none_or(is_here)
            && launch.attaches_to().is_none()
            && launch.user_data_dir.is_none()
            && (launch.engine.is_none() || launch.engine == self.engine)
            && launch.headless.is_none_or(|headless| headless == self.headless);
        (!is_same).then(|| format!("on the remote browser at {}", self.address))
    }
}

/// BrowserStack speaks BiDi only when its own option asks for that too.
fn with_provider_options(address: &Address, mut extra: Map<String, Value>) -> Map<String, Value> {
    if address.is_browserstack()
        && let Value::Object(options) = extra.entry("bstack:options").or_insert(json!({}))
    {
        options.entry("seleniumBidi").or_insert(json!(true));
    }
    extra
}

/// Chrome if the server has it and else any browser, unless one is asked for by name.
fn capabilities(launch: &LaunchRequest, engine_is_named: bool, extra: Map<String, Value>) -> Value {
    // This machine's display says nothing about that one's.
    let headless = launch.headless.unwrap_or(true).then(|| "--headless".to_owned());
    let chrome_args = split_args(launch.chrome_args.as_deref().unwrap_or_default());
    let mut always = capabilities::required();
    always["goog:chromeOptions"] = json!({"args": headless.iter().chain(&chrome_args).collect::<Vec<_>>()});
    always["moz:firefoxOptions"] =
        json!({"args": headless.as_slice(), "prefs": {"remote.retry-on-abort": false}});
    if engine_is_named || launch.engine.as_deref() != Some("chrome") {
        always["browserName"] = json!(launch.engine);
    }
    extra.into_iter().for_each(|(name, value)| always[name] = value);
    let choices =
        if always["browserName"].is_null() { json!([{"browserName": "chrome"}, {}]) } else { json!([{}]) };
    json!({"alwaysMatch": always, "firstMatch": choices})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn browserstack_alone_is_asked_for_bidi_and_the_users_options_stay() {
        let sent = |url: &str, extra: Value| {
            let address = Address::parse(url, &[]).unwrap();
            Value::from(with_provider_options(&address, serde_json::from_value(extra).unwrap()))
        };
        let hub = "https://ann:key@hub-cloud.browserstack.com/wd/hub";
        assert_eq!(sent(hub, json!({})), json!({"bstack:options": {"seleniumBidi": true}}));
        assert_eq!(
            sent(hub, json!({"bstack:options": {"os": "Windows"}})),
            json!({"bstack:options": {"os": "Windows", "seleniumBidi": true}})
        );
        assert_eq!(sent("https://grid.example/browserstack.com", json!({})), json!({}));
    }
}
