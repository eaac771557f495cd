//! `install`, `is-installed` and `setup`.

use serde_json::json;

use super::locations::programs;
use super::skill;
use crate::browser::install::{self, Source};
use crate::browser::locate::Search;
use crate::client::print;
use crate::paths::{self, Paths};
use crate::settings::Settings;
use crate::wire::{LaunchRequest, Outcome, Request, Result};

const SKIP: &str = "VIBIUM_SKIP_BROWSER_DOWNLOAD";

/// Whether a session would find a browser. A remote browser counts as installed.
pub fn is_installed(paths: &Paths, launch: &LaunchRequest) -> Result<Outcome> {
    let settings = Settings::load(paths)?;
    let installed = settings.is_remote(launch) || programs(paths, &settings, launch).0.is_ok();
    Ok(Outcome { negative: !installed, ..Outcome::new("", json!({"installed": installed})) })
}

/// Installs `part`, or both. The skill comes first, since it cannot fail for want of a network.
pub fn setup(paths: &Paths, request: &Request, part: Option<&str>) -> Result<Outcome> {
    let mut done = Vec::new();
    if part != Some("browser") {
        done.push(("skills", skill::add(paths, false)?));
    }
    if part != Some("skills") {
        done.push(("browser", install(paths, request, false, false)?));
    }
    let text = done.iter().map(|(_, outcome)| outcome.text.as_str()).collect::<Vec<_>>().join("\n");
    Ok(Outcome::new(text, done.iter().map(|(part, outcome)| (*part, outcome.json())).collect()))
}

pub fn install(paths: &Paths, request: &Request, with_driver: bool, force: bool) -> Result<Outcome> {
    if paths::env(SKIP).is_some_and(|value| !matches!(value.as_str(), "0" | "false")) {
        return Ok(Outcome::new(
            format!("Skipping the browser download ({SKIP} is set)"),
            json!({"skipped": true}),
        ));
    }
    let settings = Settings::load(paths)?;
    let mut launch = request.launch.clone().over(&settings.launch);
    let (browser, driver) = programs(paths, &settings, &launch);
    let is_firefox = launch.is_firefox();
    match browser {
        Ok(browser) if is_firefox || !force && (driver.is_ok() || !with_driver) => {
            let hint = if is_firefox {
                ""
            } else {
                "\n`vibium install --force` gets the current Chrome for Testing."
            };
            return Ok(Outcome::new(
                format!("Already installed: {}{hint}", browser.display()),
                json!({"browser": browser}),
            ));
        }
        // A download would not help: it replaces neither Firefox nor a browser that is named by its path.
        Err(error) if is_firefox || launch.engine_path.is_some() && !force => return Err(error),
        _ => {}
    }
    let source = Source::new(settings.mirror.as_ref(), request.timeout())?;
    let release = source.latest()?;
    print::aside(&format!("Installing Chrome for Testing v{}...", release.version));
    let browser =
        install::install(&source, &release, &Search::new(&mut launch.env, paths).versions(), with_driver)?;
    let text = format!("Installed Chrome for Testing v{}: {}", release.version, browser.display());
    Ok(Outcome::new(text, json!({"browser": browser, "version": release.version})))
}
