//! Settings that hold for a tab, a user context or the whole browser. The narrowest owner wins.

use std::collections::HashMap;
use std::mem::swap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::bridge::browsing_context::store::Context;
use crate::bridge::cdp::digital_credentials::SetVirtualWalletBehavior;
use crate::bridge::cdp::emulation::{MediaFeature, ScreenOrientation, SetGeolocationOverride};
use crate::bridge::cdp::network::{EmulateNetworkConditions, HeaderEntry};
use crate::bridge::ids::{FrameId, UserContextId};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Owner {
    Browser,
    UserContext(UserContextId),
    Tab(FrameId),
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

#[derive(Clone)]
pub struct ClientHints {
    pub metadata: Map<String, Value>,
    /// Chrome takes hints only together with a user agent.
    pub real_user_agent: String,
}

/// Declares [`Settings`] with an optional field for each setting, and [`Setting`] to name one.
macro_rules! settings {
    ($($(#[$meta:meta])* $variant:ident => $field:ident: $type:ty,)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Setting { $($variant),* }

        /// What one owner has set.
        #[derive(Clone, Default)]
        pub struct Settings { $($(#[$meta])* pub $field: Option<$type>),* }

        impl Setting {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl Settings {
            fn has(&self, setting: Setting) -> bool {
                match setting { $(Setting::$variant => self.$field.is_some()),* }
            }

            fn swap(&mut self, setting: Setting, other: &mut Self) {
                match setting { $(Setting::$variant => swap(&mut self.$field, &mut other.$field)),* }
            }
        }
    };
}

settings! {
    Viewport => viewport: Size,
    PixelRatio => pixel_ratio: f64,
    Orientation => orientation: ScreenOrientation,
    ScreenArea => screen_area: Size,
    ScrollbarsOverlay => scrollbars_overlay: bool,
    ViewportMeta => obeys_viewport_meta: bool,
    TouchPoints => touch_points: u32,
    UserAgent => user_agent: String,
    ClientHints => client_hints: ClientHints,
    BypassCsp => bypass_csp: bool,
    InsecureCerts => accepts_insecure_certs: bool,
    ScriptsDisabled => scripts_disabled: bool,
    Geolocation => geolocation: SetGeolocationOverride,
    Timezone => timezone: String,
    Locale => locale: String,
    MediaFeatures => media_features: Vec<MediaFeature>,
    NetworkConditions => network_conditions: EmulateNetworkConditions,
    /// Unlike the other settings, the headers of all owners add up.
    Headers => headers: Vec<HeaderEntry>,
    BypassCache => bypass_cache: bool,
    Wallet => wallet: SetVirtualWalletBehavior,
}

#[derive(Default)]
pub struct Overrides(HashMap<Owner, Settings>);

impl Overrides {
    pub fn forget(&mut self, owner: &Owner) {
        self.0.remove(owner);
    }

    /// Takes one setting from every owner.
    pub fn clear(&mut self, setting: Setting) {
        self.0.values_mut().for_each(|settings| settings.swap(setting, &mut Settings::default()));
    }

    /// Exchanges an owner's value of one setting with the value in `other`.
    pub fn swap(&mut self, owner: &Owner, setting: Setting, other: &mut Settings) {
        self.0.entry(owner.clone()).or_default().swap(setting, other);
    }

    /// The settings of a tab's owners, from the widest to the narrowest.
    pub fn layers(&self, tab: &Context) -> impl DoubleEndedIterator<Item = &Settings> {
        let owners =
            [Owner::Browser, Owner::UserContext(tab.user_context.clone()), Owner::Tab(tab.id.clone())];
        owners.map(|owner| self.0.get(&owner)).into_iter().flatten()
    }

    pub fn has(&self, tab: &Context, setting: Setting) -> bool {
        self.layers(tab).any(|settings| settings.has(setting))
    }

    /// The value of a setting that holds for a tab.
    pub fn get<T: Clone>(&self, tab: &Context, field: fn(&Settings) -> &Option<T>) -> Option<T> {
        self.layers(tab).rev().find_map(|settings| field(settings).clone())
    }
}
