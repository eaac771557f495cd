//! This user's service manager: systemd, or launchd.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::paths::{Paths, runtime_dir};
use crate::wire::{Code, Error, Result};

pub const SOCKET_UNIT: &str = "vibium.socket";
pub const SERVICE_UNIT: &str = "vibium.service";
const UNITS: [&str; 2] = [SOCKET_UNIT, SERVICE_UNIT];
pub const AGENT: &str = "local.vibium";

/// Where packages and administrators put user units.
const SYSTEM_UNITS: [&str; 3] = ["/etc/systemd/user", "/usr/local/lib/systemd/user", "/usr/lib/systemd/user"];

#[derive(Clone, Debug)]
pub enum Manager {
    /// Holds the directory of the unit files.
    Systemd(PathBuf),
    /// Holds the path of the agent's property list.
    Launchd(PathBuf),
}

/// The manager with which the service is installed, if any. An instance under `VIBIUM_HOME` has none.
pub fn installed(paths: &Paths) -> Option<Manager> {
    if paths.separate.is_some() {
        return None;
    }
    let system = SYSTEM_UNITS.iter().map(|dir| Manager::Systemd(dir.into()));
    [Manager::of_user(paths)].into_iter().chain(system).find(|manager| manager.file().exists())
}

/// Whether launchd started this process as our agent. It gives each job its label in this variable.
pub fn is_launchd_job() -> bool {
    crate::paths::env("XPC_SERVICE_NAME").is_some_and(|label| label == AGENT)
}

impl Manager {
    /// The manager and location that `service install` uses for this user.
    pub fn of_user(paths: &Paths) -> Self {
        if cfg!(target_os = "macos") {
            Self::Launchd(paths.home.join(format!("Library/LaunchAgents/{AGENT}.plist")))
        } else {
            Self::Systemd(paths.config_home.join("systemd/user"))
        }
    }

    /// The file that defines the service.
    pub fn file(&self) -> PathBuf {
        match self {
            Self::Systemd(dir) => dir.join(SERVICE_UNIT),
            Self::Launchd(plist) => plist.clone(),
        }
    }

    /// Whether the manager runs. It may not, as under cron before the user's first login.
    pub fn is_reachable(&self) -> bool {
        match self {
            Self::Systemd(_) => systemctl(&["show", "--property=Version"]),
            Self::Launchd(_) => launchctl(&["print", &domain()]),
        }
        .is_ok()
    }

    pub fn is_active(&self) -> bool {
        match self {
            Self::Systemd(_) => systemctl(&["is-active", SERVICE_UNIT]).is_ok(),
            Self::Launchd(_) => launchctl(&["print", &format!("{}/{AGENT}", domain())])
                .is_ok_and(|report| report.contains("state = running")),
        }
    }

    /// Starts the service, and returns when its socket takes connections.
    pub fn start(&self) -> Result<()> {
        match self {
            Self::Systemd(dir) => {
                let _ = systemctl(&["reset-failed", SOCKET_UNIT, SERVICE_UNIT]);
                let units = UNITS.into_iter().filter(|unit| dir.join(unit).exists());
                systemctl(&["start"].into_iter().chain(units).collect::<Vec<_>>()).map_err(|error| {
                    let status = systemctl(&["show", "--property=StatusText", "--value", SERVICE_UNIT])
                        .unwrap_or_default();
                    if status.is_empty() { error } else { Error::new(error.code, status) }
                })?;
            }
            Self::Launchd(plist) => {
                // Ignore a failure, which only means that the agent is loaded already.
                let _ = launchctl(&["bootstrap", &domain(), &plist.to_string_lossy()]);
                launchctl(&["kickstart", &format!("{}/{AGENT}", domain())])?;
            }
        }
        Ok(())
    }

    /// Stops the service and its socket, so that a connection cannot start the service again.
    pub fn stop(&self) -> Result<()> {
        match self {
            Self::Systemd(dir) => {
                let units = UNITS.into_iter().filter(|unit| dir.join(unit).exists());
                systemctl(&["stop"].into_iter().chain(units).collect::<Vec<_>>()).map(drop)
            }
            Self::Launchd(_) => {
                let agent = format!("{}/{AGENT}", domain());
                let is_loaded = launchctl(&["print", &agent]).is_ok();
                if is_loaded {
                    launchctl(&["bootout", &agent])?;
                }
                Ok(())
            }
        }
    }
}

pub fn systemctl(args: &[&str]) -> Result<String> {
    let mut command = Command::new("systemctl");
    run(command.arg("--user").args(args).envs(runtime_dir().map(|dir| ("XDG_RUNTIME_DIR", dir))))
}

fn launchctl(args: &[&str]) -> Result<String> {
    run(Command::new("launchctl").args(args))
}

fn domain() -> String {
    format!("gui/{}", nix::unistd::getuid())
}

fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let failed =
        |reason: String| Error::new(Code::ServiceUnavailable, format!("{program}: {}", reason.trim()));
    let output = command.stdin(Stdio::null()).output().map_err(|reason| failed(reason.to_string()))?;
    if !output.status.success() {
        return Err(failed(String::from_utf8_lossy(&output.stderr).into()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}
