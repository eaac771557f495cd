//! User data directories that are not ours: those of the user's everyday browsers, and one that the user has named.

use std::path::{Path, PathBuf};

use nix::unistd::Pid;

use crate::paths::{self, Paths};
use crate::wire::{Code, Error, Result};

/// Below the directory for settings.
#[cfg(not(target_os = "macos"))]
const EVERYDAY: &[&str] = &[
    "google-chrome",
    "google-chrome-beta",
    "google-chrome-unstable",
    "chromium",
    "microsoft-edge",
    "microsoft-edge-beta",
    "microsoft-edge-dev",
    "BraveSoftware/Brave-Browser",
];
#[cfg(target_os = "macos")]
const EVERYDAY: &[&str] = &[
    "Google/Chrome",
    "Google/Chrome Beta",
    "Google/Chrome Canary",
    "Chromium",
    "Microsoft Edge",
    "BraveSoftware/Brave-Browser",
];
/// Below the home directory: snaps and Flatpaks.
const CONFINED: &[&str] = &[
    "snap/chromium/common/chromium",
    "snap/brave/current/.config/BraveSoftware/Brave-Browser",
    ".var/app/com.google.Chrome/config/google-chrome",
    ".var/app/org.chromium.Chromium/config/chromium",
    ".var/app/com.microsoft.Edge/config/microsoft-edge",
    ".var/app/com.brave.Browser/config/BraveSoftware/Brave-Browser",
];

/// Where Chrome, Chromium, Edge and Brave keep their profiles unless told otherwise.
pub fn everyday(paths: &Paths) -> Vec<PathBuf> {
    let settings = if cfg!(target_os = "macos") {
        paths.home.join("Library/Application Support")
    } else {
        paths.config_home.clone()
    };
    let confined = CONFINED.iter().map(|dir| paths.home.join(dir));
    EVERYDAY.iter().map(|dir| settings.join(dir)).chain(confined).collect()
}

/// Whether a browser of this user runs on `dir`. Its lock is a link to `HOST-PID`.
pub fn is_in_use(dir: &Path) -> bool {
    let pid = || dir.join("SingletonLock").read_link().ok()?.to_str()?.rsplit_once('-')?.1.parse().ok();
    // A Flatpak's pid means nothing out here, and its socket lies where we cannot see it.
    let is_flatpak = dir.to_string_lossy().contains("/.var/app/");
    // The socket goes with the temporary directory of a browser that we have reaped, whoever has its pid now.
    let is_alive = |pid| {
        nix::sys::signal::kill(Pid::from_raw(pid), None).is_ok() && dir.join("SingletonSocket").exists()
    };
    pid().is_some_and(|pid: i32| is_flatpak || pid > 0 && is_alive(pid))
}

/// Makes the directory of `--user-data-dir` if it is missing.
pub fn prepare(dir: &Path, paths: &Paths) -> Result<PathBuf> {
    if !dir.exists() {
        paths::make_private(dir)?;
    }
    let real = dir.canonicalize().map_err(|reason| Error::io("use the directory", dir, reason))?;
    let why = if !real.is_dir() {
        "it is a file"
    } else if everyday(paths).iter().any(|own| own.canonicalize().is_ok_and(|own| own == real)) {
        // Ours has no keyring, so it would drop every cookie that it cannot decrypt.
        "it is your everyday browser's, whose logins another would lose; attach to that with --auto-connect"
    } else if is_in_use(&real) {
        "another browser runs on it; stop that, or share its session with --join"
    } else {
        return Ok(real);
    };
    Err(Error::new(
        Code::LaunchFailed,
        format!("cannot use {} as the user data directory: {why}", dir.display()),
    ))
}
