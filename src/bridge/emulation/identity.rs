//! The commands that change what the browser says of itself: its user agent, client hints and locale.

use icu_locale_core::Locale;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::overrides;
use super::processor::{Scoped, require_contexts};
use super::store::{ClientHints, Setting, Settings};
use crate::bridge::cdp::browser::GetVersion;
use crate::bridge::error::{Result, invalid};
use crate::bridge::ids::BROWSER;
use crate::bridge::params::nullable;
use crate::bridge::state::Bridge;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetUserAgent {
    #[serde(deserialize_with = "nullable")]
    user_agent: Option<String>,
}

pub async fn set_user_agent(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetUserAgent>,
) -> Result<Value> {
    let new = Settings { user_agent: params.user_agent, ..Settings::default() };
    overrides::set(bridge, &scope, Setting::UserAgent, new).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetClientHints {
    /// Chrome has the same names for the hints, and checks them.
    #[serde(deserialize_with = "nullable")]
    client_hints: Option<Map<String, Value>>,
}

pub async fn set_client_hints(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetClientHints>,
) -> Result<Value> {
    let mut client_hints = None;
    if let Some(mut metadata) = params.client_hints {
        // Chrome requires these.
        for name in ["platform", "platformVersion", "architecture", "model"] {
            metadata.entry(name).or_insert("".into());
        }
        metadata.entry("mobile").or_insert(false.into());
        let real_user_agent = bridge.cdp.send(&BROWSER, GetVersion {}).await?.user_agent;
        client_hints = Some(ClientHints { metadata, real_user_agent });
    }
    overrides::set(bridge, &scope, Setting::ClientHints, Settings { client_hints, ..Settings::default() })
        .await
}

#[derive(Deserialize)]
pub struct SetLocale {
    #[serde(deserialize_with = "nullable")]
    locale: Option<String>,
}

pub async fn set_locale(bridge: &Bridge, Scoped { scope, params }: Scoped<SetLocale>) -> Result<Value> {
    require_contexts(&scope)?;
    // Chrome takes nearly any text for a locale.
    if let Some(locale) = params.locale.as_ref().filter(|it| Locale::try_from_str(it).is_err()) {
        return Err(invalid(format!("{locale:?} is not a language tag, such as de-DE")));
    }
    let new = Settings { locale: params.locale, ..Settings::default() };
    overrides::set(bridge, &scope, Setting::Locale, new).await
}
