//! The commands that change a setting.

use serde::Deserialize;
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
use crate::bridge::params::{nullable, require};
use crate::bridge::scope::Scope;
use crate::bridge::state::Bridge;

/// The parameters of a command that changes a setting for a scope.
#[derive(Deserialize)]
pub struct Scoped<T> {
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(flatten)]
    pub params: T,
}

pub fn require_contexts(scope: &Scope) -> Result<()> {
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
        let angle = match self.natural.as_str() {
            "portrait" => on_portrait_screen,
            "landscape" => on_landscape_screen,
            other => return Err(invalid(format!("{other} is not a natural orientation"))),
        };
        Ok(ScreenOrientation { r#type, angle })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetOrientation {
    #[serde(deserialize_with = "nullable")]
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
    #[serde(deserialize_with = "nullable")]
    max_touch_points: Option<u32>,
}

pub async fn set_touch(bridge: &Bridge, Scoped { scope, params }: Scoped<SetTouch>) -> Result<Value> {
    let new = Settings { touch_points: params.max_touch_points, ..Settings::default() };
    overrides::set(bridge, &scope, Setting::TouchPoints, new).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetScreen {
    #[serde(deserialize_with = "nullable")]
    screen_area: Option<Size>,
}

pub async fn set_screen(bridge: &Bridge, Scoped { scope, params }: Scoped<SetScreen>) -> Result<Value> {
    require_contexts(&scope)?;
    let new = Settings { screen_area: params.screen_area, ..Settings::default() };
    overrides::set(bridge, &scope, Setting::ScreenArea, new).await
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum ScrollbarType {
    Classic,
    Overlay,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetScrollbars {
    #[serde(deserialize_with = "nullable")]
    scrollbar_type: Option<ScrollbarType>,
}

pub async fn set_scrollbars(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetScrollbars>,
) -> Result<Value> {
    let scrollbars_overlay = params.scrollbar_type.map(|it| it == ScrollbarType::Overlay);
    let new = Settings { scrollbars_overlay, ..Settings::default() };
    overrides::set(bridge, &scope, Setting::ScrollbarsOverlay, new).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetViewportMeta {
    #[serde(deserialize_with = "nullable")]
    viewport_meta: Option<bool>,
}

pub async fn set_viewport_meta(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetViewportMeta>,
) -> Result<Value> {
    require(params.viewport_meta != Some(false), "viewportMeta must be true or null")?;
    let new = Settings { obeys_viewport_meta: params.viewport_meta, ..Settings::default() };
    overrides::set(bridge, &scope, Setting::ViewportMeta, new).await
}

#[derive(Deserialize)]
pub struct SetBypassCsp {
    #[serde(deserialize_with = "nullable")]
    bypass: Option<bool>,
}

pub async fn set_bypass_csp(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetBypassCsp>,
) -> Result<Value> {
    require(params.bypass != Some(false), "bypass must be true or null")?;
    let new = Settings { bypass_csp: params.bypass, ..Settings::default() };
    overrides::set(bridge, &scope, Setting::BypassCsp, new).await
}

#[derive(Deserialize)]
pub struct SetScripting {
    #[serde(deserialize_with = "nullable")]
    enabled: Option<bool>,
}

pub async fn set_scripting(bridge: &Bridge, Scoped { scope, params }: Scoped<SetScripting>) -> Result<Value> {
    require_contexts(&scope)?;
    require(params.enabled != Some(true), "enabled must be false or null")?;
    let scripts_disabled = params.enabled.map(|enabled| !enabled);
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

impl Coordinates {
    /// Chrome checks the latitude, the longitude and their accuracy.
    fn to_cdp(&self) -> Result<SetGeolocationOverride> {
        let &Self { latitude, longitude, accuracy, altitude, altitude_accuracy, heading, speed } = self;
        require(altitude.is_some() || altitude_accuracy.is_none(), "altitudeAccuracy needs an altitude")?;
        require(heading.is_none_or(|it| (0.0..360.0).contains(&it)), "heading must be from 0 to under 360")?;
        let is_negative = [altitude_accuracy, speed].into_iter().flatten().any(|it| it < 0.0);
        require(!is_negative, "altitudeAccuracy and speed must not be negative")?;
        Ok(SetGeolocationOverride {
            latitude: Some(latitude),
            longitude: Some(longitude),
            accuracy: Some(accuracy.unwrap_or(1.0)),
            altitude,
            altitude_accuracy,
            heading,
            speed,
        })
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum PositionError {
    PositionUnavailable,
}

#[derive(Deserialize)]
pub struct SetGeolocation {
    #[serde(default, deserialize_with = "present")]
    coordinates: Option<Option<Coordinates>>,
    error: Option<PositionError>,
}

pub async fn set_geolocation(
    bridge: &Bridge,
    Scoped { scope, params }: Scoped<SetGeolocation>,
) -> Result<Value> {
    require_contexts(&scope)?;
    let geolocation = match (params.coordinates, params.error) {
        (Some(at), None) => at.as_ref().map(Coordinates::to_cdp).transpose()?,
        (None, Some(PositionError::PositionUnavailable)) => Some(SetGeolocationOverride::default()),
        _ => return Err(invalid("either coordinates or error must be given")),
    };
    overrides::set(bridge, &scope, Setting::Geolocation, Settings { geolocation, ..Settings::default() })
        .await
}

#[derive(Deserialize)]
pub struct SetTimezone {
    #[serde(deserialize_with = "nullable")]
    timezone: Option<String>,
}

/// The specification writes an offset as `+02:00`, and Chrome as `GMT+02:00`. Chrome checks the names of zones.
fn timezone_for_chrome(zone: String) -> Result<String> {
    let is_offset = match zone.as_bytes() {
        [b'+' | b'-', hours @ .., b':', b'0'..=b'5', b'0'..=b'9'] => hours.len() == 2,
        [b'+' | b'-', digits @ ..] => matches!(digits.len(), 2 | 4) && digits.iter().all(u8::is_ascii_digit),
        _ => false,
    };
    if is_offset {
        let minutes = zone.get(3..).unwrap_or_default().trim_start_matches(':');
        return Ok(format!("GMT{}:{minutes:0>2}", zone.get(..3).unwrap_or_default()));
    }
    let is_name = zone.starts_with(|first: char| first.is_ascii_alphabetic()) && !zone.contains(':');
    require(is_name, "timezone must be a name such as Europe/Berlin, or an offset such as +02:00")?;
    Ok(zone)
}

pub async fn set_timezone(bridge: &Bridge, Scoped { scope, params }: Scoped<SetTimezone>) -> Result<Value> {
    require_contexts(&scope)?;
    let timezone = params.timezone.map(timezone_for_chrome).transpose()?;
    overrides::set(bridge, &scope, Setting::Timezone, Settings { timezone, ..Settings::default() }).await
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
    #[serde(deserialize_with = "nullable")]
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
    // Unlike the other settings, one for the whole browser replaces those of its tabs.
    if scope.is_global() {
        bridge.state().overrides.clear(Setting::BypassCache);
    }
    let bypass_cache = Some(params.cache_behavior == CacheBehavior::Bypass);
    overrides::set(bridge, &scope, Setting::BypassCache, Settings { bypass_cache, ..Settings::default() })
        .await
}
