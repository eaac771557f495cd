//! The surroundings that pages see. Each setting holds for every page of the session.

use std::time::Duration;

use super::Moment;
use super::define::*;

const WINDOW_STATES: &[&str] = &["normal", "maximized", "minimized", "fullscreen"];

commands! {
    enum Screen {
        /// Get or set the size of the viewport
        Viewport {
            /// CSS pixels
            width: Option<usize> = positional(),
            /// CSS pixels
            height: Option<usize> = positional(),
            /// Device pixels to a CSS pixel
            dpr: Option<f64> = flag(),
        } = spec("viewport", Group::Emulate, Effect::Changes, "viewport 375 812 --dpr 3");

        /// Get the size of the viewport
        GetViewport {} = spec("viewport get", Group::Emulate, Effect::Reads, "").tool_only("browser_get_viewport");

        /// Set the size of the viewport
        SetViewport {
            /// CSS pixels
            width: usize = tool_only(),
            /// CSS pixels
            height: usize = tool_only(),
            /// Device pixels to a CSS pixel
            dpr: Option<f64> = tool_only().tool_name("devicePixelRatio"),
        } = spec("viewport set", Group::Emulate, Effect::Changes, "").tool_only("browser_set_viewport");

        /// Get or set the window's size, place or state
        Window {} = spec("window", Group::Emulate, Effect::Changes, "window 1280 800 0 0")
            .with(WindowChange::PARAMS);

        /// Get the window's size, place and state
        GetWindow {} = spec("window get", Group::Emulate, Effect::Reads, "").tool_only("browser_get_window");

        /// Set the window's size, place or state
        SetWindow {} = spec("window set", Group::Emulate, Effect::Changes, "")
            .with(WindowChange::PARAMS).tool_only("browser_set_window");
    }
}

options! {
    struct WindowChange {
        /// Pixels
        width: Option<usize> = positional(),
        /// Pixels
        height: Option<usize> = positional(),
        /// The left edge
        x: Option<i64> = positional().dashes(),
        /// The top edge
        y: Option<i64> = positional().dashes(),
        /// Only a normal window has a size and place of its own
        state: Option<String> = flag().choices(WINDOW_STATES),
    }
}

commands! {
    enum Emulate {
        /// Take on a phone's or a tablet's viewport, scale, touch screen and user agent
        Device {
            /// Such as iphone-15, pixel-8 or ipad; `device list` has them all
            name: Option<String> = positional().unless("reset"),
            /// Turn it on its side
            landscape: bool = flag(),
            /// Go back to the browser's own
            reset: bool = flag(),
        } = spec("device", Group::Emulate, Effect::Changes, "device iphone-15").tool("browser_set_device");

        /// List the devices that can be emulated
        Devices {} = spec("device list", Group::Emulate, Effect::Reads, "device list")
            .tool("browser_list_devices").unqueued().despite_dialog();

        /// Override what CSS media queries see
        Media {
            /// The media type
            media: Option<String> = flag().choices(&["screen", "print"]),
            /// prefers-color-scheme
            color_scheme: Option<String> =
                flag().choices(&["light", "dark", "no-preference"]).tool_name("colorScheme"),
            /// prefers-reduced-motion
            reduced_motion: Option<String> = flag().choices(&["reduce", "no-preference"]).tool_name("reducedMotion"),
            /// forced-colors
            forced_colors: Option<String> = flag().choices(&["active", "none"]).tool_name("forcedColors"),
            /// prefers-contrast
            contrast: Option<String> = flag().choices(&["more", "less", "no-preference"]),
        } = spec("media", Group::Emulate, Effect::Changes, "media --color-scheme dark").tool("browser_emulate_media");

        /// Set the position that pages get, and let them ask for it
        Geolocation {
            /// Degrees north
            latitude: f64 = positional().dashes().terse(),
            /// Degrees east
            longitude: f64 = positional().dashes().terse(),
            /// Metres
            accuracy: f64 = flag().default("1"),
        } = spec("geolocation", Group::Emulate, Effect::Changes, "geolocation -33.9 151.2")
            .tool("browser_set_geolocation");

        /// Set the pages' language, and their formats of numbers and dates
        Locale {
            /// A language tag, such as de-DE
            locale: Option<String> = positional().unless("reset"),
            /// Go back to the browser's own
            reset: bool = flag(),
        } = spec("locale", Group::Emulate, Effect::Changes, "locale de-DE").tool("browser_set_locale");

        /// Grant or deny a permission to an origin
        Permission {
            /// Such as notifications, geolocation, camera or microphone
            name: String = positional(),
            /// With prompt, the page has to ask
            state: String = positional().choices(&["granted", "denied", "prompt"]),
            /// The current page's if left out
            origin: Option<String> = flag(),
        } = spec("permission", Group::Emulate, Effect::Changes, "permission notifications granted")
            .tool("browser_set_permission");

        /// Cut the pages off from the network, or connect them again
        Offline {
            /// on or off
            state: bool = positional().default("on").tool_name("offline"),
        } = spec("offline", Group::Network, Effect::Changes, "offline on").tool("browser_set_offline");

        /// Slow the network down
        Throttle {
            /// The speeds of Chrome's DevTools; off ends it
            preset: Option<String> = positional().choices(&["3g", "slow-4g", "fast-4g", "off"]),
            /// Milliseconds added to each request
            latency: Option<Duration> = flag(),
            /// Kilobits a second
            download: Option<usize> = flag(),
            /// Kilobits a second
            upload: Option<usize> = flag(),
        } = spec("throttle", Group::Network, Effect::Changes, "throttle slow-4g").tool("browser_throttle");

        /// Run JavaScript in every later document, before the page's own
        InitScript {
            /// The statements
            script: Option<String> = positional().dashes().stdin(),
            /// Read them from this file
            file: Option<String> = flag().short('f'),
        } = spec("init-script", Group::Emulate, Effect::Changes, "init-script 'window.testing = true'");

        /// Remove every init script
        ClearInitScripts {} = spec("init-script clear", Group::Emulate, Effect::Changes, "init-script clear");

        /// Choose where downloads are saved
        DownloadDir {
            /// The directory; it is made if need be
            path: String = positional().terse(),
        } = spec("download dir", Group::State, Effect::Changes, "download dir ./downloads")
            .tool("browser_download_set_dir");
    }
}

commands! {
    enum Clock {
        /// Take over the pages' Date and timers, paused
        Install {
            /// Start at this time: epoch ms or ISO 8601
            time: Option<Moment> = flag(),
            /// An IANA zone
            timezone: Option<String> = flag(),
        } = spec("clock install", Group::Emulate, Effect::Changes, "clock install --time 2030-01-01T09:00:00Z")
            .tool("page_clock_install");

        /// Jump ahead, firing each due timer once
        FastForward {
            /// Milliseconds
            ticks: Duration = positional(),
        } = spec("clock fast-forward", Group::Emulate, Effect::Changes, "clock fast-forward 30m")
            .tool("page_clock_fast_forward");

        /// Move ahead, firing every timer on the way
        RunFor {
            /// Milliseconds
            ticks: Duration = positional(),
        } = spec("clock run-for", Group::Emulate, Effect::Changes, "clock run-for 5000").tool("page_clock_run_for");

        /// Jump to a time and stop the clock
        PauseAt {
            /// Epoch ms or ISO 8601
            time: Moment = positional().dashes(),
        } = spec("clock pause-at", Group::Emulate, Effect::Changes, "clock pause-at 2030-01-01T10:00:00Z")
            .tool("page_clock_pause_at");

        /// Let the clock run again
        Resume {} = spec("clock resume", Group::Emulate, Effect::Changes, "clock resume").tool("page_clock_resume");

        /// Freeze Date while timers go on
        SetFixedTime {
            /// Epoch ms or ISO 8601
            time: Moment = positional().dashes(),
        } = spec("clock set-fixed-time", Group::Emulate, Effect::Changes, "clock set-fixed-time 2030-01-01")
            .tool("page_clock_set_fixed_time");

        /// Set Date without firing timers
        SetSystemTime {
            /// Epoch ms or ISO 8601
            time: Moment = positional().dashes(),
        } = spec("clock set-system-time", Group::Emulate, Effect::Changes, "clock set-system-time 2030-01-01")
            .tool("page_clock_set_system_time");

        /// Set the pages' time zone
        SetTimezone {
            /// An IANA zone; empty for the system's
            timezone: String = positional(),
        } = spec("clock set-timezone", Group::Emulate, Effect::Changes, "clock set-timezone Asia/Tokyo")
            .tool("page_clock_set_timezone");
    }
}
