//! Starts Firefox, which speaks BiDi by itself on a loopback port.

use std::path::Path;

use serde_json::json;

use super::claim::Claim;
use super::diagnose::failed;
use super::options::Local;
use super::tree::Tree;
use crate::bidi::protocol::browsing_context::{Close, Create, CreateType};
use crate::bidi::{Connection, Vendor, websocket};
use crate::wire::{Error, Result};

/// Firefox adds preferences of its own for automation, but too late for what it does as it starts.
const PREFERENCES: &str = include_str!("firefox.prefs");

const ENVIRONMENT: [(&str, &str); 3] = [
    // The crash reporter would wait for a person.
    ("MOZ_CRASHREPORTER_DISABLE", "1"),
    ("MOZ_DISABLE_AUTO_SAFE_MODE", "1"),
    // Without this, a release build ignores `services.settings.server`.
    ("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1"),
];

pub const OPEN_PORT: &str = "Firefox listens on a loopback port; its one session is taken, but a user of this \
    machine who gets there first, as it starts, can browse and read files as you";

/// `own` are the user's preferences, as `name=value`.
pub fn spawn(options: &Local, own: &[String], profile: &Path, claim: Claim) -> Result<Tree> {
    // Firefox would resume the downloads of its last run, of which no session knows.
    let _ = std::fs::remove_file(profile.join("downloads.json"));
    let file = profile.join("user.js");
    let of_proxy = options.reach.firefox_preferences();
    let of_cache = [
        "browser.cache.disk.smart_size.enabled=false".into(),
        format!("browser.cache.disk.capacity={}", (options.cache_bytes >> 10).min(i32::MAX as u64)),
    ];
    let lines = PREFERENCES
        .lines()
        .filter(|line| !line.starts_with('#'))
        .chain(of_cache.iter().chain(own).chain(&of_proxy).map(String::as_str));
    if let Err(reason) = std::fs::write(&file, lines.filter_map(preference).collect::<String>()) {
        claim.sweep(None);
        return Err(Error::io("write", &file, reason));
    }
    let mut env = options.environment(&claim);
    env.extend(ENVIRONMENT.map(|(name, value)| (name.into(), value.into())));
    let profile = profile.display().to_string();
    let args = ["--no-remote", "--profile", &profile, "--remote-debugging-port=0"];
    let args = args.into_iter().chain(options.headless.then_some("--headless")).chain(["about:blank"]);
    let args = args.map(String::from).chain([claim.marker()]).collect();
    Tree::spawn(claim, &options.program, args, &env, None)
}

/// A value that is no boolean and no whole number is text, with or without quotes.
fn preference(line: &str) -> Option<String> {
    let (name, value) = line.split_once('=')?;
    let value = value.trim();
    let is_typed = |value: &serde_json::Value| value.is_boolean() || value.is_i64() || value.is_string();
    let value = serde_json::from_str(value).ok().filter(is_typed).unwrap_or_else(|| json!(value));
    Some(format!("user_pref({}, {value});\n", json!(name.trim())))
}

pub async fn connect(options: &Local, tree: &Tree) -> Result<Connection> {
    let url =
        tree.line(|line| Some(format!("{}/session", line.split_once("WebDriver BiDi listening on ")?.1)));
    let bidi = Connection::new(websocket::connect(url.await).await.map_err(failed)?, Vendor::Firefox);
    let mut capabilities = json!({"alwaysMatch": super::capabilities::required()});
    capabilities["alwaysMatch"]["acceptInsecureCerts"] = options.reach.ignores_https_errors.into();
    bidi.begin_session(capabilities).await.map_err(failed)?;
    replace_first_tab(&bidi).await.map_err(failed)?;
    Ok(bidi)
}

/// In the tab that Firefox starts with, the address bar keeps the focus, and keys operate no button.
async fn replace_first_tab(bidi: &Connection) -> Result<(), crate::bidi::Error> {
    let first = bidi.probe().await?.contexts.into_iter().next().unwrap_or_default();
    bidi.send(Create { kind: CreateType::Tab, user_context: None, background: None }).await?;
    bidi.send(Close { context: first.context }).await.map(drop)
}
