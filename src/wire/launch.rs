//! What a client asks of a session's browser. Checkpoints store this shape.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What the client asks of a launch. `None` leaves the choice to the settings, and never
/// conflicts with a browser that already runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LaunchRequest {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine_path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chrome_args: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub driver: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headless: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_timeout_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connect_url: Option<String>,
    /// The DevTools port or URL of a browser to attach to, [`Self::AUTO_CONNECT`] or [`Self::NO_ATTACH`]. It may hold a key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cdp: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_data_dir: Option<PathBuf>,
    /// The only hosts that the browser may reach. Each text is a list in itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed_domains: Option<Vec<String>>,
    /// Lists that the client is bound by. The session may reach fewer hosts than each of them, and no other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_at_most: Vec<String>,
    /// Its URL, which may hold a password.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy_bypass: Option<String>,
    /// A tool call has chosen the proxy or what bypasses it, and not the user.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_agents_proxy: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignore_https_errors: Option<bool>,
    /// `Name: value` lines for the remote end. They hold keys: never log or print them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub connect_headers: Vec<String>,
    /// What to ask of the remote end, besides the settings' capabilities. They may hold keys too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connect_caps: Option<serde_json::Map<String, serde_json::Value>>,
    /// The client's display, proxy, locale and search path; the service has none of its own.
    pub env: BTreeMap<String, String>,
}

impl LaunchRequest {
    pub const AUTO_CONNECT: &str = "auto";
    /// Overrules a setting that attaches.
    pub const NO_ATTACH: &str = "off";
    pub const DISPLAY_VARIABLES: [&str; 4] = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_SESSION_TYPE"];

    /// The variables that shape what pages reach and see. Those of a session's first launch stay with it.
    const SESSION_VARIABLES: [&str; 12] = [
        "http_proxy",
        "https_proxy",
        "all_proxy",
        "no_proxy",
        "HTTP_PROXY",
        "HTTPS_PROXY",
        "ALL_PROXY",
        "NO_PROXY",
        "LANG",
        "LANGUAGE",
        "LC_ALL",
        "TZ",
    ];

    /// The variables that [`Self::env`] carries.
    pub fn variables() -> impl Iterator<Item = &'static str> {
        Self::DISPLAY_VARIABLES.into_iter().chain(Self::SESSION_VARIABLES).chain(["PATH", "VIBIUM_CACHE_DIR"])
    }

    /// [`Self::over`], for a session that was launched as `earlier`. Only the display and the search path are this client's.
    pub fn resuming(self, earlier: &Self) -> Self {
        let mut resumed = self.over(earlier);
        resumed.env.retain(|name, _| !Self::SESSION_VARIABLES.contains(&name.as_str()));
        let kept = earlier.env.iter().filter(|(name, _)| Self::SESSION_VARIABLES.contains(&name.as_str()));
        resumed.env.extend(kept.map(|(name, value)| (name.clone(), value.clone())));
        resumed
    }

    /// Whether its client could show a window.
    pub fn has_display(&self) -> bool {
        cfg!(target_os = "macos")
            || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|key| self.env.contains_key(*key))
    }

    pub fn is_firefox(&self) -> bool {
        self.engine.as_deref() == Some("firefox")
    }

    pub fn attaches_to(&self) -> Option<&str> {
        self.cdp.as_deref().filter(|cdp| *cdp != Self::NO_ATTACH)
    }

    /// Whether it names a browser that we do not launch.
    pub fn names_remote(&self) -> bool {
        self.connect_url.is_some() || self.attaches_to().is_some()
    }

    /// Whether it asks for something that a service of an earlier protocol would pass over.
    pub(super) fn is_newer(&self) -> bool {
        self.attaches_to().is_some() || self.user_data_dir.is_some() || self.network_option().is_some()
    }

    /// The flag of the first option that it has for the browser's network.
    pub fn network_option(&self) -> Option<&'static str> {
        let given = [
            (self.allowed_domains.is_some() || !self.allowed_at_most.is_empty(), "--allowed-domains"),
            (self.proxy.is_some(), "--proxy"),
            (self.proxy_bypass.is_some(), "--proxy-bypass"),
            (self.ignore_https_errors == Some(true), "--ignore-https-errors"),
        ];
        given.into_iter().find_map(|(is_given, flag)| is_given.then_some(flag))
    }

    /// The headers for the remote end. The client's key counts for one that `base` names too.
    pub fn headers_over(&self, base: &Self) -> Vec<String> {
        let of_base = base.connect_headers.iter().filter(|_| !self.names_remote());
        of_base.chain(&self.connect_headers).cloned().collect()
    }

    /// This request, with `base` filling in what it leaves open.
    pub fn over(self, base: &Self) -> Self {
        let remote = if self.names_remote() { &self } else { base };
        // The path of one engine is of no use to another.
        let is_other_engine = self.engine.is_some() && base.engine.is_some() && self.engine != base.engine;
        Self {
            connect_url: remote.connect_url.clone(),
            connect_headers: remote.connect_headers.clone(),
            connect_caps: self.connect_caps.clone().or_else(|| remote.connect_caps.clone()),
            cdp: self.cdp.clone().or_else(|| remote.cdp.clone()),
            user_data_dir: self.user_data_dir.or_else(|| base.user_data_dir.clone()),
            allowed_domains: self.allowed_domains.or_else(|| base.allowed_domains.clone()),
            allowed_at_most: if self.allowed_at_most.is_empty() {
                base.allowed_at_most.clone()
            } else {
                self.allowed_at_most
            },
            is_agents_proxy: self.is_agents_proxy || base.is_agents_proxy && self.proxy.is_none(),
            proxy: self.proxy.or_else(|| base.proxy.clone()),
            proxy_bypass: self.proxy_bypass.or_else(|| base.proxy_bypass.clone()),
            ignore_https_errors: self.ignore_https_errors.or(base.ignore_https_errors),
            engine: self.engine.or_else(|| base.engine.clone()),
            engine_path: self.engine_path.or_else(|| base.engine_path.clone().filter(|_| !is_other_engine)),
            chrome_args: self.chrome_args.or_else(|| base.chrome_args.clone()),
            driver: self.driver.or_else(|| base.driver.clone()),
            headless: self.headless.or(base.headless),
            idle_timeout_ms: self.idle_timeout_ms.or(base.idle_timeout_ms),
            env: self.env,
        }
    }
}
