//! Refuses what would reach beyond our own tabs in somebody else's browser.

use serde_json::Value;

use crate::bidi::Presence;
use crate::bridge::error::{Code, Error, Result};
use crate::bridge::state::State;

pub fn check(state: &State, method: &str, params: &Value) -> Result<()> {
    let what = match method {
        "browser.close" | "session.end" => "closing it",
        "browser.setClientWindowState" => "moving or resizing its window",
        "browser.setDownloadBehavior" => "changing where downloads go",
        "vibium:passkeys.set" => "making passkeys",
        "permissions.setPermission" => "changing a permission",
        "goog:cdp.sendCommand" if params["session"].is_null() => "a setting for all its tabs",
        _ => return Ok(()),
    };
    refuse_if_attached(state, what)
}

pub fn refuse_if_attached(state: &State, what: &str) -> Result<()> {
    if state.presence != Presence::Attached {
        return Ok(());
    }
    let message = format!("this session only attached to its browser, so {what} is left to its owner");
    Err(Error::new(Code::UnsupportedOperation, message))
}
