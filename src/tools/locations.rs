//! `paths`: where things are.

use std::path::PathBuf;

use serde_json::json;

use crate::browser::locate::Search;
use crate::paths::Paths;
use crate::settings::Settings;
use crate::wire::{LaunchRequest, Outcome, Result};

/// The browser and the driver that a launch would use.
pub fn programs(
    paths: &Paths,
    settings: &Settings,
    launch: &LaunchRequest,
) -> (Result<PathBuf>, Result<PathBuf>) {
    let mut launch = launch.clone().over(&settings.launch);
    let search = Search::new(&mut launch.env, paths);
    let browser = search.browser(&launch);
    let driver = search.driver(settings.driver_path.as_deref(), browser.as_deref().unwrap_or("/".as_ref()));
    (browser, driver)
}

pub fn paths(paths: &Paths, launch: &LaunchRequest) -> Result<Outcome> {
    let settings = Settings::load(paths)?;
    let (browser, driver) = programs(paths, &settings, launch);
    let is_firefox = launch.clone().over(&settings.launch).is_firefox();
    let (label, key) = if is_firefox { ("Firefox", "firefox") } else { ("Chrome", "chrome") };
    let socket = crate::lock::holder(paths)
        .filter(|_| crate::lock::is_held(paths))
        .map_or(paths.socket(), |holder| holder.socket);
    let rows = [
        ("Cache directory", "cache", Some(paths.cache.clone())),
        (label, key, browser.ok()),
        ("Chromedriver", "chromedriver", driver.ok()),
        ("Settings", "settings", Some(paths.settings.clone())),
        ("State directory", "state", Some(paths.state().into())),
        ("Socket", "socket", Some(socket)),
    ]
    .map(|(label, key, path)| (label, key, path.map(|path| path.display().to_string())));
    let lines = rows
        .each_ref()
        .map(|(label, _, path)| format!("{label}: {}", path.as_deref().unwrap_or("not found")));
    Ok(Outcome::new(lines.join("\n"), rows.into_iter().map(|(_, key, path)| (key, json!(path))).collect()))
}
