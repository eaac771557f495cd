//! The `Emulation` domain.

use super::command::{Empty, commands};
use crate::bridge::macros::outgoing;

commands! {
    SetFocusEmulationEnabled = "Emulation.setFocusEmulationEnabled" => Empty;
    ClearDeviceMetricsOverride = "Emulation.clearDeviceMetricsOverride" => Empty;
    ClearGeolocationOverride = "Emulation.clearGeolocationOverride" => Empty;
    SetDeviceMetricsOverride = "Emulation.setDeviceMetricsOverride" => Empty;
    SetEmulatedMedia = "Emulation.setEmulatedMedia" => Empty;
    SetGeolocationOverride = "Emulation.setGeolocationOverride" => Empty;
    SetLocaleOverride = "Emulation.setLocaleOverride" => Empty;
    SetScriptExecutionDisabled = "Emulation.setScriptExecutionDisabled" => Empty;
    SetTimezoneOverride = "Emulation.setTimezoneOverride" => Empty;
    SetTouchEmulationEnabled = "Emulation.setTouchEmulationEnabled" => Empty;
}

outgoing! {
    /// The page takes itself for focused and visible, wherever its tab is.
    struct SetFocusEmulationEnabled { enabled: bool }
    struct ClearDeviceMetricsOverride {}
    struct ClearGeolocationOverride {}
    /// Zero leaves a measure as the window has it.
    struct SetDeviceMetricsOverride { width: u32, height: u32, device_scale_factor: f64, mobile: bool } optional {
        screen_orientation: ScreenOrientation,
        screen_width: u32,
        screen_height: u32,
        scrollbar_type: &'static str,
        viewport_meta: &'static str,
    }
    #[derive(Clone, Copy)]
    struct ScreenOrientation { r#type: &'static str, angle: u16 }
    struct SetEmulatedMedia {} optional { features: Vec<MediaFeature> }
    #[derive(Clone)]
    struct MediaFeature { name: String, value: String }
    /// Without coordinates, the position is unavailable.
    #[derive(Clone, Copy, Default)]
    struct SetGeolocationOverride {} optional {
        latitude: f64,
        longitude: f64,
        accuracy: f64,
        altitude: f64,
        altitude_accuracy: f64,
        heading: f64,
        speed: f64,
    }
    /// Sets the locale of `Intl` only. An empty one removes the override.
    struct SetLocaleOverride { locale: String }
    struct SetScriptExecutionDisabled { value: bool }
    /// An empty id removes the override.
    struct SetTimezoneOverride { timezone_id: String }
    struct SetTouchEmulationEnabled { enabled: bool } optional { max_touch_points: u32 }
}
