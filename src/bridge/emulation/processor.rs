//! The commands that change a setting.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::overrides;
use super::store::{Setting, Settings, Size};
use crate::bidi::protocol::emulation::Throttle;
use crate::bridge::cdp::emulation::{MediaFeature, ScreenOrientation, SetGeolocationOverride};
use crate::bridge::cdp::network::EmulateNetworkConditions;
use crate::bridge::error::{Result, invalid};
use crate::bridge::ids::{FrameId, UserContextId};
use crate::bridge::json::{empty, present};
use crate::bridge::network::data::Header;
use crate::bridge::scope::Scope;
use crate::bridge::state::Bridge;

/// The parameters of a command that changes a setting for a scope.
#[derive(Deserialize)]
pub struct Scoped<T> {
    #[serde(flatten)]
    scope: Scope,
    #[serde(flatten)]
    params: T,
}

fn require_contexts(scope: &Scope) -> Result<()> {
    if scope.is_global() { Err(invalid("either contexts or userContexts must be given")) } else { Ok(()) }
}

/// An absent field changes nothing, and `null` restores the default.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetViewport {
    context: Option<FrameId>,
    user_contexts: Option<Vec<UserContextId>>,
    #[serde(default, deserialize_with = "present")]
    viewport: Option<Option<Size>>,
    #[serde(default, deserialize_with = "present")]
    device_pixel_ratio: Option<Option<f64>>,
}

pub async fn set_viewport(bridge: &Bridge, params: SetViewport) -> Result<Value> {
    let scope = Scope { contexts: params.context.map(|id| vec![id]), user_contexts: params.user_contexts };
    require_contexts(&scope)?;
    bridge.state().check_scope(&scope)?;
    if params.device_pixel_ratio.flatten().is_some_and(|ratio| ratio <= 0.0) {
        return Err(invalid("devicePixelRatio must be greater than 0"));
    }
    if let Some(viewport) = params.viewport {
        overrides::set(bridge, &scope, Setting::Viewport, Settings { viewport, ..Settings::default() })
            .await?;
    }
    if let Some(pixel_ratio) = params.device_pixel_ratio {
        let new = Settings { pixel_ratio, ..Settings::default() };
        overrides::set(bridge, &scope, Setting::PixelRatio, new).await?;
    }
    empty()
}

#[derive(Deserialize)]
struct Orientation {
    natural: String,
    r#type: String,
}

impl Orientation {
    fn to_cdp(&self) -> Result<ScreenOrientation> {
        // The angle depends on which way up the screen naturally is.
        let (r#type, on_portrait_screen, on_landscape_screen) = match self.r#type.as_str() {
            "portrait-primary" => ("portraitPrimary", 0, 90),
            "landscape-primary" => ("landscapePrimary", 90, 0),
            "portrait-secondary" => ("portraitSecondary", 180, 270),
            "landscape-secondary" => ("landscapeSecondary", 270, 180),
            other => return Err(invalid(format!("{other} is not an orientation"))),
        };
        let angle = if self.natural == "landscape" { on_landscape_screen } else { on_portrait_screen };
        Ok(ScreenOrientation { r#type, angle })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetOrientation {
    screen_orientation: Option<Orientation>,
}

pub async fn set_orientation(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetOrientation>,
) -> Result<Value> {
    let orientation = params.screen_orientation.as_ref().map(Orientation::to_cdp).transpose()?;
    overrides::set(bridge, &scope, Setting::Orientation, Settings { orientation, ..Settings::default() })
        .await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetTouch {
    max_touch_points: Option<u32>,
}

pub async fn set_touch(bridge: &Bridge, Scoped { scope, params }: Scoped<SetTouch>) -> Result<Value> {
    let new = Settings { touch_points: params.max_touch_points, ..Settings::default() };
    overrides::set(bridge, &scope, Setting::TouchPoints, new).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetUserAgent {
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
pub struct SetScripting {
    enabled: Option<bool>,
}

pub async fn set_scripting(bridge: &Bridge, Scoped { scope, params }: Scoped<SetScripting>) -> Result<Value> {
    require_contexts(&scope)?;
    // Scripts can only be turned off: `true` removes the override, as `null` does.
    let scripts_disabled = (params.enabled == Some(false)).then_some(true);
    let new = Settings { scripts_disabled, ..Settings::default() };
    overrides::set(bridge, &scope, Setting::ScriptsDisabled, new).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Coordinates {
    latitude: f64,
    longitude: f64,
    accuracy: Option<f64>,
    altitude: Option<f64>,
    altitude_accuracy: Option<f64>,
    heading: Option<f64>,
    speed: Option<f64>,
}

#[derive(Deserialize)]
pub struct SetGeolocation {
    coordinates: Option<Coordinates>,
    error: Option<IgnoredAny>,
}

pub async fn set_geolocation(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetGeolocation>,
) -> Result<Value> {
    require_contexts(&scope)?;
    let geolocation = match (params.coordinates, params.error) {
        (Some(_), Some(_)) => return Err(invalid("coordinates and error exclude each other")),
        (Some(at), None) => Some(SetGeolocationOverride {
            latitude: Some(at.latitude),
            longitude: Some(at.longitude),
            accuracy: Some(at.accuracy.unwrap_or(1.0)),
            altitude: at.altitude,
            altitude_accuracy: at.altitude_accuracy,
            heading: at.heading,
            speed: at.speed,
        }),
        (None, Some(_)) => Some(SetGeolocationOverride::default()),
        (None, None) => None,
    };
    overrides::set(bridge, &scope, Setting::Geolocation, Settings { geolocation, ..Settings::default() })
        .await
}

#[derive(Deserialize)]
pub struct SetTimezone {
    timezone: Option<String>,
}

pub async fn set_timezone(bridge: &Bridge, Scoped { scope, params }: Scoped<SetTimezone>) -> Result<Value> {
    require_contexts(&scope)?;
    // Chrome takes an offset only in the form `GMT+02:00`.
    let timezone =
        params.timezone.map(|zone| if zone.starts_with(['+', '-']) { format!("GMT{zone}") } else { zone });
    overrides::set(bridge, &scope, Setting::Timezone, Settings { timezone, ..Settings::default() }).await
}

#[derive(Deserialize)]
pub struct SetLocale {
    locale: Option<String>,
}

/// Whether `tag` has the form of a BCP 47 language tag. Chrome takes nearly any text for one.
fn is_language_tag(tag: &str) -> bool {
    let language = tag.split('-').next().unwrap_or_default();
    let is_subtag = |it: &str| (1..=8).contains(&it.len()) && it.bytes().all(|c| c.is_ascii_alphanumeric());
    matches!(language.len(), 2 | 3 | 5..=8)
        && language.bytes().all(|c| c.is_ascii_alphabetic())
        && tag.split('-').all(is_subtag)
}

pub async fn set_locale(bridge: &Bridge, Scoped { scope, params }: Scoped<SetLocale>) -> Result<Value> {
    require_contexts(&scope)?;
    if let Some(locale) = params.locale.as_ref().filter(|it| !is_language_tag(it)) {
        return Err(invalid(format!("{locale:?} is not a language tag, such as de-DE")));
    }
    let new = Settings { locale: params.locale, ..Settings::default() };
    overrides::set(bridge, &scope, Setting::Locale, new).await
}

#[derive(Deserialize)]
pub struct SetMediaFeatures {
    /// Any feature's name, with a string, a number or `null`.
    features: Option<Map<String, Value>>,
}

pub async fn set_media_features(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetMediaFeatures>,
) -> Result<Value> {
    let to_cdp = |(name, value)| match value {
        Value::Null => None,
        Value::String(value) => Some(MediaFeature { name, value }),
        number => Some(MediaFeature { name, value: number.to_string() }),
    };
    let media_features = params.features.map(|features| features.into_iter().filter_map(to_cdp).collect());
    let new = Settings { media_features, ..Settings::default() };
    overrides::set(bridge, &scope, Setting::MediaFeatures, new).await
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum NetworkConditions {
    Offline,
    #[serde(rename = "vibium:throttled")]
    Throttled(Throttle),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetNetworkConditions {
    network_conditions: Option<NetworkConditions>,
}

pub async fn set_network_conditions(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetNetworkConditions>,
) -> Result<Value> {
    let bytes_a_second =
        |kbps: Option<u32>| kbps.map_or(-1, |kbps| i32::try_from(u64::from(kbps) * 125).unwrap_or(-1));
    let network_conditions = params.network_conditions.map(|conditions| match conditions {
        NetworkConditions::Offline => {
            EmulateNetworkConditions { offline: true, ..EmulateNetworkConditions::NORMAL }
        }
        NetworkConditions::Throttled(throttle) => EmulateNetworkConditions {
            offline: false,
            latency: throttle.latency_ms,
            download_throughput: bytes_a_second(throttle.download_kbps),
            upload_throughput: bytes_a_second(throttle.upload_kbps),
        },
    });
    overrides::set(
        bridge,
        &scope,
        Setting::NetworkConditions,
        Settings { network_conditions, ..Settings::default() },
    )
    .await
}

#[derive(Deserialize)]
pub struct SetExtraHeaders {
    headers: Vec<Header>,
}

pub async fn set_extra_headers(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetExtraHeaders>,
) -> Result<Value> {
    let headers = (!params.headers.is_empty()).then(|| params.headers.iter().map(Header::to_cdp).collect());
    overrides::set(bridge, &scope, Setting::Headers, Settings { headers, ..Settings::default() }).await
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum CacheBehavior {
    Default,
    Bypass,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetCacheBehavior {
    cache_behavior: CacheBehavior,
}

pub async fn set_cache_behavior(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetCacheBehavior>,
) -> Result<Value> {
    let bypass_cache = Some(params.cache_behavior == CacheBehavior::Bypass);
    overrides::set(bridge, &scope, Setting::BypassCache, Settings { bypass_cache, ..Settings::default() })
        .await
}
