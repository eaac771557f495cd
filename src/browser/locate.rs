//! Finds the browser and its driver.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access, geteuid};

use super::capabilities::split_args;
use crate::paths::{self, Paths};
use crate::wire::{Code, Error, LaunchRequest, Result};

/// Inside one version's directory of the cache.
const CACHED: &[&str] = &["chrome", "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing"];
const ON_PATH: &[&str] = &[
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
    "chromium-headless-shell",
    "chrome-headless-shell",
];
const MACOS_APPS: &[&str] = &[
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "Chromium.app/Contents/MacOS/Chromium",
    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];
const FIREFOX_ON_PATH: &[&str] = &["firefox", "firefox-esr"];
const FIREFOX_APPS: &[&str] = &["Firefox.app/Contents/MacOS/firefox"];
pub const DRIVER: &str = "chromedriver";

pub const SYSTEM_CHROME: &str = "`sudo apt install chromium` or `brew install --cask google-chrome`";
const SYSTEM_FIREFOX: &str = "`sudo apt install firefox-esr` or `brew install --cask firefox`";
pub const INSTALL_DRIVER: &str = "install it with `sudo apt install chromium-driver` or `brew install --cask chromedriver`, \
    or set driver_path in the settings";

/// Where to look: the client's places if it named them, else the service's own.
pub struct Search {
    cache: PathBuf,
    path: Vec<PathBuf>,
    home: PathBuf,
}

impl Search {
    /// Takes the variables that say where to look out of `env`.
    pub fn new(env: &mut BTreeMap<String, String>, paths: &Paths) -> Self {
        let path = env.remove("PATH").or_else(|| paths::env("PATH")).unwrap_or_default();
        Self {
            cache: env.remove("VIBIUM_CACHE_DIR").map_or_else(|| paths.cache.clone(), PathBuf::from),
            path: std::env::split_paths(&path).filter(|dir| dir.is_absolute()).collect(),
            home: paths.home.clone(),
        }
    }

    pub fn browser(&self, launch: &LaunchRequest) -> Result<PathBuf> {
        if let Some(named) = &launch.engine_path {
            return self.named(
                named,
                "browser",
                "correct VIBIUM_ENGINE_PATH, or engine_path in the settings",
            );
        }
        if launch.is_firefox() {
            return self
                .of_system(FIREFOX_ON_PATH, FIREFOX_APPS)
                .ok_or_else(|| missing("Firefox", SYSTEM_FIREFOX));
        }
        let cached = self.cached_versions().iter().find_map(|version| cached_browser(version));
        let of_system = || self.of_system(ON_PATH, MACOS_APPS);
        let found =
            if download_lacks_sandbox(launch) { of_system().or(cached) } else { cached.or_else(of_system) };
        found.ok_or_else(|| missing("Chrome or Chromium", &format!("`vibium install`, {SYSTEM_CHROME}")))
    }

    fn of_system(&self, names: &[&str], apps: &[&str]) -> Option<PathBuf> {
        let roots = [PathBuf::from("/Applications"), self.home.join("Applications")];
        let apps = apps.iter().flat_map(|app| roots.iter().map(move |root| root.join(app)));
        names.iter().flat_map(|name| self.on_path(name)).chain(apps).find(|path| is_program(path))
    }

    /// The driver beside the browser comes first, since the two must be of one version.
    pub fn driver(&self, named: Option<&Path>, browser: &Path) -> Result<PathBuf> {
        if let Some(named) = named {
            return self.named(named, "driver", "correct driver_path in the settings");
        }
        let outside_bundle =
            browser.ancestors().find(|dir| dir.extension().is_some_and(|it| it == "app")).unwrap_or(browser);
        let beside = outside_bundle.with_file_name(DRIVER);
        let found = [beside].into_iter().chain(self.on_path(DRIVER)).find(|path| is_program(path));
        found.ok_or_else(|| {
            Error::new(Code::BrowserNotFound, format!("no chromedriver was found; {INSTALL_DRIVER}"))
        })
    }

    fn named(&self, named: &Path, what: &str, remedy: &str) -> Result<PathBuf> {
        let found = if named.is_absolute() {
            Some(named.into())
        } else {
            self.on_path(named).find(|path| is_program(path))
        };
        found.filter(|path| is_program(path)).ok_or_else(|| {
            let message = format!(
                "the {what} {} is missing or not executable; install it, or {remedy}",
                named.display()
            );
            Error::new(Code::BrowserNotFound, message)
        })
    }

    fn on_path(&self, name: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
        self.path.iter().map(move |dir| dir.join(name.as_ref()))
    }

    /// Holds a directory for each version of Chrome for Testing.
    pub fn versions(&self) -> PathBuf {
        self.cache.join("chrome-for-testing")
    }

    /// Newest first.
    fn cached_versions(&self) -> Vec<PathBuf> {
        let name = |dir: &PathBuf| dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut versions = paths::entries(&self.versions());
        versions.retain(|dir| !name(dir).starts_with('.'));
        versions.sort_by_cached_key(|dir| {
            std::cmp::Reverse(
                name(dir).split('.').map(|part| part.parse().unwrap_or(0)).collect::<Vec<u32>>(),
            )
        });
        versions
    }
}

/// Whether AppArmor keeps user namespaces, which Chrome's sandbox needs, from programs that have no profile.
/// Ubuntu does since 23.10, and has profiles only for browsers in their packages' places.
pub fn apparmor_restricts_namespaces() -> bool {
    let switch = std::fs::read_to_string("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");
    switch.is_ok_and(|value| value.trim() == "1")
}

/// Whether a downloaded Chrome would fail for want of its sandbox.
fn download_lacks_sandbox(launch: &LaunchRequest) -> bool {
    let args = split_args(launch.chrome_args.as_deref().unwrap_or_default());
    let is_sandbox_off = geteuid().is_root() || args.iter().any(|arg| arg == "--no-sandbox");
    let has_setuid_helper = paths::env("CHROME_DEVEL_SANDBOX").is_some();
    !is_sandbox_off && !has_setuid_helper && apparmor_restricts_namespaces()
}

pub fn cached_browser(version: &Path) -> Option<PathBuf> {
    CACHED.iter().map(|name| version.join(name)).find(|path| is_program(path))
}

fn missing(what: &str, commands: &str) -> Error {
    let message = format!("no {what} was found; install one with {commands}, or set VIBIUM_ENGINE_PATH");
    Error::new(Code::BrowserNotFound, message)
}

pub fn is_program(path: &Path) -> bool {
    path.is_file() && access(path, AccessFlags::X_OK).is_ok()
}
