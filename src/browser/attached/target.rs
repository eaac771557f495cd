//! Which browser to attach to.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::browser::remote::address::Address;
use crate::browser::user_data;
use crate::paths::Paths;
use crate::settings::Settings;
use crate::wire::{Code, Error, LaunchRequest, Result};

const TURN_ON: &str =
    "open chrome://inspect/#remote-debugging in it (Chrome 144 or later) and allow remote debugging";

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    place: Place,
    /// The client's X display, on which the browser's windows may be.
    pub(super) display: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
enum Place {
    At(Address),
    /// The one that runs on this user data directory, or else on that of an everyday browser. Its port changes
    /// with each start.
    Running(Option<PathBuf>),
}

impl Target {
    /// `None` if neither the client nor the settings ask to attach.
    pub fn resolve(asked: &LaunchRequest, settings: &Settings) -> Result<Option<Self>> {
        let launch = asked.clone().over(&settings.launch);
        let Some(given) = launch.attaches_to() else { return Ok(None) };
        if asked.is_firefox() {
            return Err(Error::new(
                Code::Unsupported,
                "Firefox has no DevTools endpoint; reach a running one with --connect",
            ));
        }
        let place =
            Self::parse(given, &asked.headers_over(&settings.launch), launch.user_data_dir.as_deref())?;
        Ok(Some(Self { place, display: asked.env.get("DISPLAY").cloned() }))
    }

    fn parse(given: &str, headers: &[String], user_data_dir: Option<&Path>) -> Result<Place> {
        let url = match given.trim() {
            LaunchRequest::AUTO_CONNECT => return Ok(Place::Running(user_data_dir.map(Path::to_owned))),
            _ if user_data_dir.is_some() => {
                return Err(Error::invalid(
                    "--user-data-dir cannot go with --cdp; use --auto-connect to find a browser by it",
                ));
            }
            port if port.chars().all(|c| c.is_ascii_digit()) => format!("http://127.0.0.1:{port}"),
            url if url.contains("://") => url.into(),
            host_and_port if host_and_port.contains(':') => format!("http://{host_and_port}"),
            _ => String::new(),
        };
        if given.trim().is_empty() || url::Url::parse(&url).is_err() {
            return Err(Error::invalid("invalid --cdp: use a port, or a ws, wss, http or https URL"));
        }
        Address::parse(&url, headers).map(Place::At)
    }

    /// What this is, if `launch` explicitly asks for another browser.
    pub fn conflict(&self, launch: &LaunchRequest) -> Option<String> {
        let is_this =
            |given: &String| match (&self.place, Self::parse(given, &[], launch.user_data_dir.as_deref())) {
                (Place::At(own), Ok(Place::At(asked))) => own.is_same_place(&asked),
                (Place::Running(own), Ok(Place::Running(asked))) => asked.is_none() || asked == *own,
                _ => false,
            };
        let is_same =
            launch.cdp.as_ref().is_none_or(is_this) && launch.connect_url.is_none() && !launch.is_firefox();
        (!is_same).then(|| format!("attached to {self}"))
    }

    /// Where it listens now, and the path of its WebSocket if that is known. It reads files.
    pub(super) fn locate(&self, paths: &Paths) -> Result<(Address, Option<String>)> {
        let dirs = match &self.place {
            Place::At(address) => return Ok((address.clone(), None)),
            Place::Running(Some(dir)) => vec![dir.clone()],
            Place::Running(None) => user_data::everyday(paths),
        };
        // A browser that has gone may have left its port on record, and anybody may listen there now.
        let running: Vec<_> = dirs.iter().filter(|dir| user_data::is_in_use(dir)).collect();
        let message = match (running.iter().find_map(|dir| active_port(dir)), running.first(), &self.place) {
            (Some((port, path)), ..) => {
                return Ok((Address::parse(&format!("http://127.0.0.1:{port}"), &[])?, Some(path)));
            }
            (None, Some(dir), _) => {
                format!("remote debugging is off in the browser on {}; {TURN_ON}", dir.display())
            }
            (None, None, Place::Running(Some(dir))) => {
                format!("no browser runs on {}; start it, {TURN_ON}", dir.display())
            }
            (None, None, _) => {
                format!("no Chrome, Chromium, Edge or Brave of yours is running; start one, {TURN_ON}")
            }
        };
        Err(Error::new(Code::LaunchFailed, message))
    }
}

fn active_port(dir: &Path) -> Option<(u16, String)> {
    let text = std::fs::read_to_string(dir.join("DevToolsActivePort")).ok()?;
    let (port, path) = text.split_once('\n')?;
    Some((port.trim().parse().ok()?, path.trim().into()))
}

/// What to say of a port of this machine on which nothing listens.
pub(super) fn closed_port_advice() -> String {
    format!(
        "nothing listens there, so the browser is closed or its remote debugging is off; {TURN_ON}, or start it with --remote-debugging-port"
    )
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::At(address) => write!(f, "the browser at {address}"),
            Place::Running(_) => f.write_str("your browser"),
        }
    }
}
