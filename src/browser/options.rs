//! The options of one launch: the client's request over the settings, with the browser found.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::attached::Target;
use super::capabilities::split_args;
use super::claim::Claim;
use super::confinement::Confinement;
use super::locate;
use super::reach::Reach;
use super::remote::Endpoint;
use crate::paths::{Paths, runtime_dir};
use crate::settings::Settings;
use crate::wire::{Code, Error, LaunchRequest, Result};

/// Variables that begin so may hold the key to a remote browser.
const NOT_INHERITED: &[&str] = &["VIBIUM_CONNECT_", "VIBIUM_REMOTE_", "VIBIUM_CDP", "VIBIUM_PROXY"];

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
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
    Attached(Target),
}

/// An upgrade hands this shape over: new fields need defaults.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Local {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub driver: Driver,
    pub headless: bool,
    /// It has windows, and they are to leave the keyboard where it is.
    pub keeps_focus: bool,
    pub reach: Reach,
    /// The user's own, in place of a profile of ours.
    pub user_data_dir: Option<PathBuf>,
    /// The most that its HTTP cache may take on disk.
    #[serde(default)]
    pub cache_bytes: u64,
    /// The client's variables that shape the browser.
    pub(super) env: BTreeMap<String, String>,
}

impl Options {
    pub fn resolve(launch: &LaunchRequest, settings: &Settings, paths: &Paths) -> Result<Self> {
        let elsewhere = match Target::resolve(launch, settings)? {
            Some(target) => Self::Attached(target),
            None => match Endpoint::resolve(launch, settings)? {
                Some(endpoint) => Self::Remote(endpoint),
                None => return Local::resolve(launch, settings, paths).map(Self::Local),
            },
        };
        // The settings' proxy is this machine's, and is passed over. Their fence binds every session.
        match launch.network_option().or(settings.fence.as_ref().map(|_| "allowed_domains in the settings")) {
            Some(option) => {
                Err(Error::new(Code::Unsupported, format!("{option} works only in a browser that we launch")))
            }
            None => Ok(elsewhere),
        }
    }

    /// The first thing that `launch` explicitly asks for and this browser is not.
    pub fn conflict(&self, launch: &LaunchRequest) -> Option<String> {
        let of_browser = match self {
            Self::Local(local) => local.conflict(launch),
            Self::Remote(endpoint) => endpoint.conflict(launch),
            Self::Attached(target) => target.conflict(launch),
        };
        of_browser.or_else(|| self.reach().conflict(launch))
    }

    pub fn reach(&self) -> &Reach {
        static ANYTHING: Reach = Reach { fence: None, proxy: None, ignores_https_errors: false };
        if let Self::Local(local) = self { &local.reach } else { &ANYTHING }
    }

    /// Whether the user sees it, and may close it by hand.
    pub fn has_window(&self) -> bool {
        matches!(self, Self::Local(local) if !local.headless)
    }

    /// Options that lead to no browser.
    #[cfg(test)]
    pub fn of_nothing() -> Self {
        let (program, args, reach, env) = Default::default();
        Self::Local(Local {
            program,
            args,
            driver: Driver::Bridge,
            headless: true,
            keeps_focus: false,
            reach,
            user_data_dir: None,
            cache_bytes: 0,
            env,
        })
    }

    /// Whether we start it on this machine.
    pub fn is_local(&self) -> bool {
        matches!(self, Self::Local(_))
    }

    pub fn remote(&self) -> Option<&Endpoint> {
        if let Self::Remote(endpoint) = self { Some(endpoint) } else { None }
    }

    pub fn attached(&self) -> Option<&Target> {
        if let Self::Attached(target) = self { Some(target) } else { None }
    }

    pub fn has_user_data_dir(&self) -> bool {
        matches!(self, Self::Local(local) if local.user_data_dir.is_some())
    }
}

impl Local {
    pub fn resolve(launch: &LaunchRequest, settings: &Settings, paths: &Paths) -> Result<Self> {
        let mut launch = launch.clone().over(&settings.launch);
        if let Some(other) =
            launch.engine.as_ref().filter(|engine| !matches!(engine.as_str(), "chrome" | "firefox"))
        {
            return Err(Error::invalid(format!("unknown engine {other:?}: use chrome or firefox")));
        }
        if launch.is_firefox() && launch.user_data_dir.is_some() {
            return Err(Error::new(
                Code::Unsupported,
                "--user-data-dir is for Chrome; `start --persist` keeps a profile of Firefox",
            ));
        }
        let search = locate::Search::new(&mut launch.env, paths);
        let program = search.browser(&launch)?;
        let driver = match launch.driver.as_deref() {
            _ if launch.is_firefox() => Driver::Firefox { preferences: settings.firefox_prefs.clone() },
            Some("chromedriver") => {
                Driver::Chromedriver(search.driver(settings.driver_path.as_deref(), &program)?)
            }
            Some("bridge") | None => Driver::Bridge,
            Some(other) => {
                return Err(Error::invalid(format!("unknown driver {other:?}: use bridge or chromedriver")));
            }
        };
        let headless = launch.headless.unwrap_or(!launch.has_display());
        if headless {
            launch.env.retain(|key, _| !LaunchRequest::DISPLAY_VARIABLES.contains(&key.as_str()));
        }
        let args =
            split_args(launch.chrome_args.as_deref().filter(|_| !launch.is_firefox()).unwrap_or_default());
        Ok(Self {
            program,
            reach: Reach::resolve(&launch, &args, settings)?,
            args,
            driver,
            headless,
            keeps_focus: !headless && !settings.raise_window,
            user_data_dir: launch.user_data_dir,
            cache_bytes: settings.limits.cache,
            env: launch.env,
        })
    }

    fn conflict(&self, launch: &LaunchRequest) -> Option<String> {
        let driver = if self.driver == Driver::Bridge { "bridge" } else { "chromedriver" };
        let is_other_program = |path: &PathBuf| {
            if path.is_absolute() {
                path.canonicalize().ok() != self.program.canonicalize().ok()
            } else {
                !self.program.ends_with(path)
            }
        };
        if launch.headless.is_some_and(|headless| headless != self.headless) {
            Some(if self.headless { "headless" } else { "with a window" }.into())
        } else if launch.engine.is_some() && launch.is_firefox() != self.is_firefox() {
            Some(if self.is_firefox() { "on Firefox" } else { "on Chrome" }.into())
        } else if launch.names_remote() {
            Some("on a local browser".into())
        } else if launch.user_data_dir.is_some() && launch.user_data_dir != self.user_data_dir {
            Some("on another profile".into())
        } else if launch
            .engine_path
            .as_ref()
            .is_some_and(|path| *path != self.program && is_other_program(path))
        {
            Some(format!("on {}", self.program.display()))
        } else if self.is_firefox() {
            None
        } else if launch.driver.as_ref().is_some_and(|wanted| wanted != driver) {
            Some(format!("with the driver {driver}"))
        } else if launch.chrome_args.as_ref().is_some_and(|args| split_args(args) != self.args) {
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
        // Wayland's socket is there, and the client that started the service may not have had the variable.
        env.extend(runtime_dir().map(|dir| ("XDG_RUNTIME_DIR".into(), dir.display().to_string())));
        // Chrome on a Mac reads only the second.
        for key in ["TMPDIR", "MAC_CHROMIUM_TMPDIR"] {
            env.insert(key.into(), claim.scratch.display().to_string());
        }
        env.insert("BREAKPAD_DUMP_LOCATION".into(), claim.crash_dir().display().to_string());
        let bus = if Confinement::of(&self.program).is_some() {
            // Its `/tmp` is its own, and lacks the scratch directory.
            env.insert("TMPDIR".into(), "/tmp".into());
            // A snap starts only in a scope that it gets from the user's systemd, and a Flatpak needs its portal.
            let socket = runtime_dir().map(|dir| dir.join("bus")).filter(|socket| socket.exists());
            socket.map(|socket| format!("unix:path={}", socket.display()))
        } else {
            // With a session bus, Chromium moves itself into a systemd scope, out of the service's cgroup.
            Some("disabled:".into())
        };
        env.extend(bus.map(|address| ("DBUS_SESSION_BUS_ADDRESS".into(), address)));
        env
    }
}
