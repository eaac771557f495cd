//! The options of one launch: the client's wish over the settings, with the browser found.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::claim::Claim;
use super::locate;
use super::remote::Endpoint;
use crate::paths::Paths;
use crate::settings::Settings;
use crate::wire::{Error, LaunchRequest, Result};

/// Variables that begin so may hold the key to a remote browser.
const NOT_INHERITED: &[&str] = &["VIBIUM_CONNECT_", "VIBIUM_REMOTE_"];

#[derive(Clone, Debug, PartialEq)]
pub enum Driver {
    Bridge,
    Chromedriver(PathBuf),
    /// Firefox is its own driver.
    Firefox {
        preferences: Vec<String>,
    },
}

/// Two launches with equal options give interchangeable browsers.
#[derive(Clone, Debug, PartialEq)]
pub enum Options {
    Local(Local),
    Remote(Endpoint),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub driver: Driver,
    pub headless: bool,
    /// The client's variables that shape the browser.
    env: BTreeMap<String, String>,
}

impl Options {
    pub fn resolve(wish: &LaunchRequest, settings: &Settings, paths: &Paths) -> Result<Self> {
        match Endpoint::resolve(wish, settings)? {
            Some(endpoint) => Ok(Self::Remote(endpoint)),
            None => Local::resolve(wish, settings, paths).map(Self::Local),
        }
    }

    /// The first thing that `wish` explicitly asks for and this browser is not.
    pub fn conflict(&self, wish: &LaunchRequest) -> Option<String> {
        match self {
            Self::Local(local) => local.conflict(wish),
            Self::Remote(endpoint) => endpoint.conflict(wish),
        }
    }

    /// Whether the user sees it, and may close it by hand.
    pub fn has_window(&self) -> bool {
        matches!(self, Self::Local(local) if !local.headless)
    }

    pub fn remote(&self) -> Option<&Endpoint> {
        if let Self::Remote(endpoint) = self { Some(endpoint) } else { None }
    }
}

impl Local {
    pub fn resolve(wish: &LaunchRequest, settings: &Settings, paths: &Paths) -> Result<Self> {
        let mut wish = wish.clone().over(&settings.launch);
        if let Some(other) =
            wish.engine.as_ref().filter(|engine| !matches!(engine.as_str(), "chrome" | "firefox"))
        {
            return Err(Error::invalid(format!("unknown engine {other:?}: use chrome or firefox")));
        }
        let search = locate::Search::new(&mut wish.env, paths);
        let program = search.browser(&wish)?;
        let driver = match wish.driver.as_deref() {
            _ if wish.is_firefox() => Driver::Firefox { preferences: settings.firefox_prefs.clone() },
            Some("chromedriver") => {
                Driver::Chromedriver(search.driver(settings.driver_path.as_deref(), &program)?)
            }
            Some("bridge") | None => Driver::Bridge,
            Some(other) => {
                return Err(Error::invalid(format!("unknown driver {other:?}: use bridge or chromedriver")));
            }
        };
        let has_display = cfg!(target_os = "macos")
            || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|key| wish.env.contains_key(*key));
        let headless = wish.headless.unwrap_or(!has_display);
        if headless {
            wish.env.retain(|key, _| !LaunchRequest::DISPLAY_VARIABLES.contains(&key.as_str()));
        }
        Ok(Self {
            program,
            args: split(wish.chrome_args.as_deref().filter(|_| !wish.is_firefox()).unwrap_or_default()),
            driver,
            headless,
            env: wish.env,
        })
    }

    fn conflict(&self, wish: &LaunchRequest) -> Option<String> {
        let driver = if self.driver == Driver::Bridge { "bridge" } else { "chromedriver" };
        let is_other_program = |path: &PathBuf| {
            if path.is_absolute() {
                path.canonicalize().ok() != self.program.canonicalize().ok()
            } else {
                !self.program.ends_with(path)
            }
        };
        if wish.headless.is_some_and(|headless| headless != self.headless) {
            Some(if self.headless { "headless" } else { "with a window" }.into())
        } else if wish.engine.is_some() && wish.is_firefox() != self.is_firefox() {
            Some(if self.is_firefox() { "on Firefox" } else { "on Chrome" }.into())
        } else if wish.connect_url.is_some() {
            Some("on a local browser".into())
        } else if wish
            .engine_path
            .as_ref()
            .is_some_and(|path| *path != self.program && is_other_program(path))
        {
            Some(format!("on {}", self.program.display()))
        } else if self.is_firefox() {
            None
        } else if wish.driver.as_ref().is_some_and(|wished| wished != driver) {
            Some(format!("with the driver {driver}"))
        } else if wish.chrome_args.as_ref().is_some_and(|args| split(args) != self.args) {
            Some("with other browser flags than VIBIUM_CHROME_ARGS now gives".into())
        } else {
            None
        }
    }

    pub fn is_firefox(&self) -> bool {
        matches!(self.driver, Driver::Firefox { .. })
    }

    /// The whole environment of the browser's processes.
    pub(super) fn environment(&self, claim: &Claim) -> BTreeMap<String, String> {
        let is_inherited = |key: &str| {
            !NOT_INHERITED.iter().any(|prefix| key.starts_with(prefix))
                && !crate::os::MANAGER_VARIABLES.contains(&key)
                && (key == "PATH" || !LaunchRequest::variables().any(|variable| variable == key))
        };
        let own = std::env::vars_os()
            .filter_map(|(key, value)| Some((key.into_string().ok()?, value.into_string().ok()?)));
        let mut env: BTreeMap<_, _> =
            own.filter(|(key, _)| is_inherited(key)).chain(self.env.clone()).collect();
        env.insert("TMPDIR".into(), claim.scratch.display().to_string());
        env.insert("BREAKPAD_DUMP_LOCATION".into(), claim.crash_dir().display().to_string());
        // With a session bus, Chromium moves itself into a systemd scope, out of the service's cgroup.
        env.insert("DBUS_SESSION_BUS_ADDRESS".into(), "disabled:".into());
        env
    }
}

/// Splits as a shell does; with an unpaired quote, at white space.
pub(super) fn split(args: &str) -> Vec<String> {
    shlex::split(args).unwrap_or_else(|| args.split_whitespace().map(String::from).collect())
}
