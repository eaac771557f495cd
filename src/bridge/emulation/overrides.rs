//! Sends settings to Chrome. It knows them per session, so each new target is given those that
//! apply to its tab.

use serde_json::Value;

use super::store::{Overrides, Owner, Setting, Settings};
use crate::bridge::browsing_context::store::Context;
use crate::bridge::cdp::connection::{Cdp, Reply};
use crate::bridge::cdp::error::{ChromeError, Refusal};
use crate::bridge::cdp::{emulation, network, page, security};
use crate::bridge::error::{Code, Result, refused_as};
use crate::bridge::ids::SessionId;
use crate::bridge::json::empty;
use crate::bridge::scope::{Scope, wait_until_applied};
use crate::bridge::state::{Bridge, State};
use crate::bridge::target::store::TargetKind;

/// Whether a kind of target needs a setting sent to its own session.
fn applies_to(setting: Setting, kind: TargetKind) -> bool {
    match setting {
        Setting::Viewport
        | Setting::PixelRatio
        | Setting::Orientation
        | Setting::ScreenArea
        | Setting::ScrollbarsOverlay
        | Setting::ViewportMeta
        | Setting::Geolocation
        | Setting::Wallet
        | Setting::InsecureCerts => kind == TargetKind::Tab,
        Setting::TouchPoints
        | Setting::ScriptsDisabled
        | Setting::Timezone
        | Setting::MediaFeatures
        | Setting::BypassCsp => kind.has_document(),
        Setting::UserAgent | Setting::ClientHints | Setting::Locale | Setting::Headers => {
            !matches!(kind, TargetKind::ServiceWorker | TargetKind::SharedWorker)
        }
        Setting::BypassCache => true,
        Setting::NetworkConditions => kind != TargetKind::Worker,
    }
}

/// Gives a session a setting as it now stands for its tab, or takes it away.
pub fn send(state: &State, session: &SessionId, setting: Setting) -> Option<Reply> {
    let State { cdp, overrides, .. } = state;
    let tab = state.tab_of_session(session)?;
    if !applies_to(setting, state.targets.get(session)?.kind) {
        return None;
    }
    Some(match setting {
        Setting::Viewport
        | Setting::PixelRatio
        | Setting::Orientation
        | Setting::ScreenArea
        | Setting::ScrollbarsOverlay
        | Setting::ViewportMeta => send_device_metrics(cdp, session, overrides, tab),
        Setting::TouchPoints => {
            let max_touch_points = overrides.get(tab, |it| &it.touch_points);
            let enabled = max_touch_points.is_some();
            cdp.send(session, emulation::SetTouchEmulationEnabled { enabled, max_touch_points })
        }
        Setting::UserAgent | Setting::ClientHints => cdp.send(session, identity(overrides, tab)),
        Setting::Locale => {
            // A worker has no `Emulation` domain, and takes `Intl`'s locale from its process.
            if state.targets[session].kind.has_document() {
                let locale = overrides.get(tab, |it| &it.locale).unwrap_or_default();
                cdp.post(session, emulation::SetLocaleOverride { locale });
            }
            cdp.send(session, identity(overrides, tab))
        }
        Setting::BypassCsp => {
            let enabled = overrides.get(tab, |it| &it.bypass_csp).unwrap_or_default();
            cdp.send(session, page::SetBypassCsp { enabled })
        }
        Setting::InsecureCerts => {
            let ignore = overrides.get(tab, |it| &it.accepts_insecure_certs).unwrap_or_default();
            cdp.send(session, security::SetIgnoreCertificateErrors { ignore })
        }
        Setting::ScriptsDisabled => {
            let value = overrides.get(tab, |it| &it.scripts_disabled).unwrap_or_default();
            cdp.send(session, emulation::SetScriptExecutionDisabled { value })
        }
        Setting::Geolocation => match overrides.get(tab, |it| &it.geolocation) {
            Some(position) => cdp.send(session, position),
            None => cdp.send(session, emulation::ClearGeolocationOverride {}),
        },
        Setting::Timezone => {
            // Clear the zone first, because Chrome checks a zone's name only while it has none.
            cdp.post(session, emulation::SetTimezoneOverride { timezone_id: String::new() });
            let timezone_id = overrides.get(tab, |it| &it.timezone).unwrap_or_default();
            cdp.send(session, emulation::SetTimezoneOverride { timezone_id })
        }
        Setting::MediaFeatures => {
            let features = overrides.get(tab, |it| &it.media_features);
            cdp.send(session, emulation::SetEmulatedMedia { features })
        }
        Setting::NetworkConditions => {
            let conditions = overrides.get(tab, |it| &it.network_conditions);
            cdp.send(session, conditions.unwrap_or(network::EmulateNetworkConditions::NORMAL))
        }
        Setting::Headers => {
            let headers = overrides.layers(tab).flat_map(|it| it.headers.iter().flatten()).cloned().collect();
            cdp.send(session, network::SetExtraHttpHeaders { headers: network::Headers(headers) })
        }
        Setting::BypassCache => {
            let cache_disabled = overrides.get(tab, |it| &it.bypass_cache).unwrap_or_default()
                || state.network.intercepts.bypass_cache(Some(tab));
            cdp.send(session, network::SetCacheDisabled { cache_disabled })
        }
        Setting::Wallet => cdp.send(session, overrides.get(tab, |it| &it.wallet).unwrap_or_default()),
    })
}

/// Chrome sets the user agent, the client hints and the language only together.
fn identity(overrides: &Overrides, tab: &Context) -> network::SetUserAgentOverride {
    let hints = overrides.get(tab, |it| &it.client_hints);
    let (user_agent_metadata, real_user_agent) = hints.map(|it| (it.metadata, it.real_user_agent)).unzip();
    network::SetUserAgentOverride {
        user_agent: overrides.get(tab, |it| &it.user_agent).or(real_user_agent).unwrap_or_default(),
        accept_language: overrides.get(tab, |it| &it.locale),
        user_agent_metadata,
    }
}

/// Chrome sets all that concerns the viewport and the screen only together.
fn send_device_metrics(cdp: &Cdp, session: &SessionId, overrides: &Overrides, tab: &Context) -> Reply {
    let size = overrides.get(tab, |it| &it.viewport);
    let pixel_ratio = overrides.get(tab, |it| &it.pixel_ratio);
    let screen_orientation = overrides.get(tab, |it| &it.orientation);
    let screen = overrides.get(tab, |it| &it.screen_area);
    let scrollbar_type = (overrides.get(tab, |it| &it.scrollbars_overlay) == Some(true)).then_some("overlay");
    let viewport_meta = overrides.get(tab, |it| &it.obeys_viewport_meta).map(|_| "enable");
    if size.or(screen).is_none()
        && pixel_ratio.is_none()
        && screen_orientation.is_none()
        && scrollbar_type.or(viewport_meta).is_none()
    {
        return cdp.send(session, emulation::ClearDeviceMetricsOverride {});
    }
    let size = size.unwrap_or_default();
    let metrics = emulation::SetDeviceMetricsOverride {
        width: size.width,
        height: size.height,
        device_scale_factor: pixel_ratio.unwrap_or_default(),
        mobile: false,
        screen_orientation,
        screen_width: screen.map(|it| it.width),
        screen_height: screen.map(|it| it.height),
        scrollbar_type,
        viewport_meta,
    };
    cdp.send(session, metrics)
}

/// Gives a new target the settings of its tab.
pub fn set_up(state: &State, session: &SessionId) {
    let Some(tab) = state.tab_of_session(session) else { return };
    for &setting in Setting::ALL {
        if state.overrides.has(tab, setting)
            || setting == Setting::BypassCache && state.network.intercepts.bypass_cache(Some(tab))
        {
            send(state, session, setting);
        }
    }
}

/// Sends the time zone and the locale again. A process has each from the first target that set it, and
/// loses it when that target leaves.
pub fn reapply_to_processes(state: &State) {
    for (session, _) in state.targets.iter().filter(|(_, target)| target.kind.has_document()) {
        let Some(tab) = state.tab_of_session(session) else { continue };
        if let Some(timezone_id) = state.overrides.get(tab, |it| &it.timezone) {
            state.cdp.post(session, emulation::SetTimezoneOverride { timezone_id });
        }
        if let Some(locale) = state.overrides.get(tab, |it| &it.locale) {
            state.cdp.post(session, emulation::SetLocaleOverride { locale });
        }
    }
}

fn owners_of(scope: &Scope) -> Vec<Owner> {
    match (&scope.contexts, &scope.user_contexts) {
        (Some(tabs), _) => tabs.iter().cloned().map(Owner::Tab).collect(),
        (None, Some(user_contexts)) => user_contexts.iter().cloned().map(Owner::UserContext).collect(),
        (None, None) => vec![Owner::Browser],
    }
}

/// Exchanges each owner's value of `setting` with the one beside it, and updates the scope's targets.
fn swap_and_send(
    state: &mut State,
    scope: &Scope,
    setting: Setting,
    values: &mut [(Owner, Settings)],
) -> Vec<Reply> {
    for (owner, value) in values {
        state.overrides.swap(owner, setting, value);
    }
    let sessions = state.targets.keys().filter(|session| scope.covers(state.tab_of_session(session)));
    sessions.filter_map(|session| send(state, session, setting)).collect()
}

/// Waits until Chrome's network process has read what was sent to it for a scope. Chrome acknowledges
/// network conditions before then, so a page's next request could overtake them.
async fn wait_for_network_process(bridge: &Bridge, scope: &Scope) {
    // The network process holds the cookies, so asking for some makes a round trip to it.
    let ask = |tab: &Context| {
        bridge.cdp.send(&tab.session, network::GetCookies { urls: &["http://none.invalid/"] })
    };
    let replies: Vec<_> =
        bridge.state().contexts.tabs().filter(|tab| scope.covers(Some(tab))).map(ask).collect();
    // The conditions hold even if a tab cannot answer this.
    let _ = wait_until_applied(replies).await;
}

/// Gives `setting` the value that it has in `new`, where `None` removes it. A value that Chrome
/// refuses is not kept.
pub async fn set(bridge: &Bridge, scope: &Scope, setting: Setting, new: Settings) -> Result<Value> {
    bridge.state().check_scope(scope)?;
    let mut values: Vec<_> = owners_of(scope).into_iter().map(|owner| (owner, new.clone())).collect();
    let replies = swap_and_send(&mut bridge.state(), scope, setting, &mut values);
    match wait_until_applied(replies).await {
        Ok(()) if setting == Setting::NetworkConditions => {
            wait_for_network_process(bridge, scope).await;
            empty()
        }
        // A process has one time zone, and the first of its targets to set it has set it for all.
        Ok(()) | Err(ChromeError::Refused { reason: Refusal::AlreadyOverridden, .. }) => empty(),
        Err(error) => {
            // `values` now holds the old ones. In reverse, an owner that was named twice gets its own back.
            values.reverse();
            swap_and_send(&mut bridge.state(), scope, setting, &mut values);
            Err(refused_as(Code::InvalidArgument)(error))
        }
    }
}
