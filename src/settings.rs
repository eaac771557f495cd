//! The settings file, and the `VIBIUM_*` variables that override it.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::{ByteSize, GIB, MIB};
use config::{Config, File, FileFormat};
use serde_json::Value;

use crate::command::Argument;
use crate::fence::Fence;
use crate::os::Reaping;
use crate::paths::{Paths, env};
use crate::wire::{Code, Error, Kind, LaunchRequest, Result, check_session_name};

/// Every key, and its default. The variable for `pool.spare` is `VIBIUM_POOL_SPARE`.
pub const KEYS: &[(&str, Option<&str>)] = &[
    ("engine", Some("chrome")),
    ("engine_path", None),
    ("chrome_args", None),
    ("firefox_prefs", None),
    ("driver", Some("bridge")),
    ("driver_path", None),
    ("headless", None),
    ("raise_window", Some("false")),
    ("light", None),
    ("join", None),
    ("fork", None),
    ("cdp", None),
    ("auto_connect", None),
    ("allowed_domains", None),
    ("proxy", None),
    ("proxy_bypass", None),
    ("ignore_https_errors", None),
    ("idle_timeout", Some("30m")),
    ("launch_timeout", Some("30s")),
    ("pool.max_browsers", None),
    ("pool.light_sessions", Some("32")),
    ("pool.yield_after", Some("5m")),
    ("pool.forget_after", Some("1day")),
    ("pool.spare", Some("true")),
    ("pool.spare_timeout", Some("5m")),
    ("pool.reaping", Some("auto")),
    ("limits.session_memory", None),
    ("limits.pool_memory", None),
    ("limits.downloads", Some("20GiB")),
    ("limits.cache", Some("256MiB")),
    ("remote.url", None),
    ("remote.headers", None),
    ("remote.capabilities", None),
    ("remote.queue_timeout", Some("5m")),
    ("remote.keepalive", Some("30s")),
    ("install.mirror", None),
    ("health.listen", None),
    ("log.level", Some("info")),
    ("log.max_bytes", Some("5000000")),
];

/// Settings that may hold a credential. Their values are never shown.
pub const SECRET: &[&str] =
    &["cdp", "proxy", "remote.url", "remote.headers", "remote.capabilities", "install.mirror"];

/// What one browser is assumed to need when the pool's limit is derived from memory.
const BYTES_PER_BROWSER: u64 = 512 << 20;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The launch options that apply where the client gives none.
    pub launch: LaunchRequest,
    /// The kind of a new session where the client names none.
    pub kind: Kind,
    /// No session may reach a host outside it.
    pub fence: Option<Fence>,
    /// Firefox's preferences, each as `name=value`.
    pub firefox_prefs: Vec<String>,
    pub driver_path: Option<PathBuf>,
    /// A new or newly current tab comes to the front, and its window with it.
    pub raise_window: bool,
    pub launch_timeout: Duration,
    pub max_browsers: usize,
    /// How many light sessions share one browser.
    pub light_sessions: usize,
    pub yield_after: Duration,
    pub forget_after: Duration,
    pub spare: bool,
    pub spare_timeout: Duration,
    pub reaping: Reaping,
    pub limits: Limits,
    pub remote: Remote,
    pub mirror: Option<url::Url>,
    pub health: Option<SocketAddr>,
    pub log_level: tracing::Level,
    pub log_max_bytes: u64,
}

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub session_memory: u64,
    /// For all browsers together.
    pub pool_memory: u64,
    /// For what one session downloads.
    pub downloads: u64,
    /// For the HTTP cache of one profile.
    pub cache: u64,
}

impl Limits {
    fn load(layers: &Layers) -> Result<Self> {
        let size = |key| {
            layers.parse(key, "a size of 1 MiB or more, such as 512MiB or 4GB", |text| {
                text.parse::<ByteSize>().ok().map(|size| size.as_u64()).filter(|&bytes| bytes >= MIB)
            })
        };
        // A small machine needs more than its share to show one heavy page.
        let share = |divisor: u64, least: u64| (crate::os::total_memory() / divisor).max(least);
        Ok(Self {
            session_memory: size("limits.session_memory")?.unwrap_or_else(|| share(4, GIB)),
            pool_memory: size("limits.pool_memory")?.unwrap_or_else(|| share(2, 2 * GIB)),
            downloads: size("limits.downloads")?.unwrap_or_default(),
            cache: size("limits.cache")?.unwrap_or_default(),
        })
    }
}

/// How to deal with a WebDriver server. Its URL and headers are part of the launch.
#[derive(Clone, Debug)]
pub struct Remote {
    pub capabilities: serde_json::Map<String, Value>,
    pub queue_timeout: Duration,
    pub keepalive: Duration,
}

/// Each key that has a value, with where the value came from.
pub struct Layers(pub BTreeMap<&'static str, (Value, String)>);

impl Settings {
    /// Whether a session with these launch options gets a remote browser.
    pub fn is_remote(&self, launch: &LaunchRequest) -> bool {
        launch.clone().over(&self.launch).names_remote()
    }

    /// Whether a session with these launch options attaches to its owner's browser.
    pub fn attaches(&self, launch: &LaunchRequest) -> bool {
        launch.clone().over(&self.launch).attaches_to().is_some()
    }

    pub fn load(paths: &Paths) -> Result<Self> {
        let layers = Layers::load(paths)?;
        let path = |key| layers.parse(key, "a path", |text| Some(expand(text, paths)));
        let health =
            layers.parse("health.listen", "off, a port, or an address such as 127.0.0.1:9000", |text| {
                let port = text.parse().ok().map(loopback);
                if matches!(text, "off" | "false") {
                    Some(None)
                } else {
                    port.or(text.parse().ok()).map(Some)
                }
            })?;
        let own_port = 20_000 + (nix::unistd::geteuid().as_raw() % 10_000) as u16;
        let count = |key| {
            layers.parse(key, "a whole number, 1 or more", |text| {
                text.parse().ok().filter(|&count: &usize| count > 0)
            })
        };
        let session = |key| {
            layers.parse(key, "a session's name", |text| check_session_name(text).ok().map(|_| text.into()))
        };
        let kind = Kind {
            light: layers.get("light")?,
            join: session("join")?,
            fork: session("fork")?,
            attached: false,
        };
        if kind.join.is_some() && kind.fork.is_some() {
            return Err(invalid("the settings have both join and fork; keep one".into()));
        }
        let auto_connect = layers
            .get("auto_connect")?
            .filter(|&is_on: &bool| is_on)
            .map(|_| LaunchRequest::AUTO_CONNECT.into());
        let ways =
            [layers.0.contains_key("cdp"), auto_connect.is_some(), layers.0.contains_key("remote.url")];
        if ways.into_iter().filter(|&is_set| is_set).count() > 1 {
            return Err(invalid(
                "the settings have more than one of cdp, auto_connect and remote.url; keep one".into(),
            ));
        }
        Ok(Self {
            launch: LaunchRequest {
                proxy: layers.get("proxy")?,
                proxy_bypass: layers.get::<Vec<String>>("proxy_bypass")?.map(|hosts| hosts.join(",")),
                ignore_https_errors: layers.get("ignore_https_errors")?,
                cdp: layers.get("cdp")?.or(auto_connect),
                engine: layers.choice("engine", &["chrome", "firefox"])?,
                engine_path: path("engine_path")?,
                chrome_args: layers.arguments("chrome_args")?,
                driver: layers.choice("driver", &["bridge", "chromedriver"])?,
                headless: layers.get("headless")?,
                idle_timeout_ms: layers.get::<Duration>("idle_timeout")?.map(|time| time.as_millis() as u64),
                connect_url: layers.parse("remote.url", "a ws, wss, http or https URL", |text| {
                    let url = url::Url::parse(text).ok()?;
                    matches!(url.scheme(), "ws" | "wss" | "http" | "https").then(|| text.into())
                })?,
                connect_headers: layers.lines("remote.headers", ':')?.unwrap_or_default(),
                ..LaunchRequest::default()
            },
            kind,
            fence: layers.read(
                "allowed_domains",
                "a list of hosts such as example.com or *.example.com",
                |value| Fence::parse(&Vec::<String>::read(value)?.join(",")).ok(),
            )?,
            firefox_prefs: layers.lines("firefox_prefs", '=')?.unwrap_or_default(),
            driver_path: path("driver_path")?,
            raise_window: layers.get("raise_window")?.unwrap_or_default(),
            launch_timeout: layers.get("launch_timeout")?.unwrap_or_default(),
            light_sessions: count("pool.light_sessions")?.unwrap_or_default(),
            max_browsers: count("pool.max_browsers")?
                .unwrap_or_else(|| (crate::os::total_memory() / BYTES_PER_BROWSER).max(2) as usize),
            yield_after: layers.get("pool.yield_after")?.unwrap_or_default(),
            forget_after: layers.get("pool.forget_after")?.unwrap_or_default(),
            spare: layers.get("pool.spare")?.unwrap_or_default(),
            spare_timeout: layers.get("pool.spare_timeout")?.unwrap_or_default(),
            reaping: match layers.choice("pool.reaping", &["auto", "cgroup", "portable"])?.as_deref() {
                Some("portable") => Reaping::Portable,
                _ if cfg!(not(target_os = "linux")) => Reaping::Portable,
                Some("cgroup") => Reaping::Cgroup,
                _ => Reaping::Subreaper,
            },
            limits: Limits::load(&layers)?,
            remote: Remote {
                capabilities: layers
                    .parse("remote.capabilities", "a JSON object, as text", |text| {
                        serde_json::from_str(text).ok()
                    })?
                    .unwrap_or_default(),
                queue_timeout: layers.get("remote.queue_timeout")?.unwrap_or_default(),
                keepalive: layers
                    .get::<Duration>("remote.keepalive")?
                    .unwrap_or_default()
                    .max(Duration::from_secs(1)),
            },
            mirror: layers.parse("install.mirror", "an http or https URL", |text| {
                url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
            })?,
            health: health.unwrap_or_else(|| paths.separate.is_none().then(|| loopback(own_port))),
            log_level: layers
                .parse("log.level", "error, warn, info or debug", |text| text.parse().ok())?
                .unwrap_or(tracing::Level::INFO),
            log_max_bytes: layers.get::<usize>("log.max_bytes")?.unwrap_or_default() as u64,
        })
    }
}

fn loopback(port: u16) -> SocketAddr {
    ([127, 0, 0, 1], port).into()
}

/// Resolves a path of the settings. A relative one starts at the settings file's directory, and a bare name
/// is left to be searched for on PATH.
fn expand(text: &str, paths: &Paths) -> PathBuf {
    match text.strip_prefix("~/") {
        Some(rest) => paths.home.join(rest),
        None if text.contains('/') => paths.settings.parent().unwrap_or(Path::new("/")).join(text),
        None => text.into(),
    }
}

impl Layers {
    pub fn load(paths: &Paths) -> Result<Self> {
        let mut in_file = read_file(&paths.settings)?;
        let mut layers = BTreeMap::new();
        for &(key, default) in KEYS {
            let variable = format!("VIBIUM_{}", key.replace('.', "_").to_uppercase());
            let from_file = in_file.remove(key).map(|value| (value, paths.settings.display().to_string()));
            let from_env = env(&variable).map(|value| (value.into(), variable));
            let default = default.map(|value| (value.into(), "default".into()));
            if let Some(layer) = from_env.or(from_file).or(default) {
                layers.insert(key, layer);
            }
        }
        match in_file.keys().next() {
            None => Ok(Self(layers)),
            Some(key) => {
                let known: Vec<_> = KEYS.iter().map(|(key, _)| *key).collect();
                let file = paths.settings.display();
                Err(invalid(format!(
                    "unknown setting {key:?} in {file}; the settings are {}",
                    known.join(", ")
                )))
            }
        }
    }

    fn read<T>(&self, key: &str, wanted: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>> {
        let Some((value, source)) = self.0.get(key) else { return Ok(None) };
        let shown = if SECRET.contains(&key) { String::new() } else { format!(" {value}") };
        read(value)
            .map(Some)
            .ok_or_else(|| invalid(format!("invalid value{shown} for {key} in {source}: use {wanted}")))
    }

    fn get<T: Argument>(&self, key: &str) -> Result<Option<T>> {
        self.read(key, T::WANTED, T::read)
    }

    fn parse<T>(&self, key: &str, wanted: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        self.read(key, wanted, |value| parse(String::read(value)?.trim()))
    }

    fn choice(&self, key: &str, choices: &[&str]) -> Result<Option<String>> {
        self.parse(key, &choices.join(" or "), |text| choices.contains(&text).then(|| text.into()))
    }

    /// The lines of a text, or a list of them, each a name and a value around `separator`.
    fn lines(&self, key: &str, separator: char) -> Result<Option<Vec<String>>> {
        self.read(key, &format!("a list of \"name{separator}value\""), |value| {
            let mut lines = match value {
                Value::String(text) => text.lines().map(String::from).collect(),
                list => Vec::<String>::read(list)?,
            };
            lines.retain(|line| !line.trim().is_empty());
            lines.iter().all(|line| line.contains(separator)).then_some(lines)
        })
    }

    /// A command line as text, or as a list of words.
    fn arguments(&self, key: &str) -> Result<Option<String>> {
        self.read(key, "text or a list of texts", |value| match value {
            Value::String(text) => Some(text.clone()),
            list => shlex::try_join(Vec::<String>::read(list)?.iter().map(String::as_str)).ok(),
        })
    }
}

fn invalid(message: String) -> Error {
    Error::new(Code::InvalidSettings, message)
}

/// The file's values by dotted key.
fn read_file(path: &Path) -> Result<BTreeMap<String, Value>> {
    let unreadable =
        |reason: &dyn std::fmt::Display| invalid(format!("cannot read {}: {reason}", path.display()));
    let text = match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        bytes => crate::text::decode(&bytes.map_err(|error| unreadable(&error))?)
            .map_err(|error| unreadable(&error))?,
    };
    let tables: BTreeMap<String, Value> = Config::builder()
        .add_source(File::from_str(&text, FileFormat::Toml))
        .build()
        .and_then(Config::try_deserialize)
        .map_err(|error| {
            // The parser quotes the line at fault. Leave that out if the file may hold a credential.
            let is_shown = |line: &&str| {
                !(["remote", "cdp", "proxy"].iter().any(|key| text.contains(key)) && line.contains(" |"))
            };
            unreadable(&error.to_string().lines().filter(is_shown).collect::<Vec<_>>().join("\n").trim_end())
        })?;
    let flatten = |(name, value)| match value {
        Value::Object(table) => {
            table.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
        }
        value => vec![(name, value)],
    };
    Ok(tables.into_iter().flat_map(flatten).collect())
}
