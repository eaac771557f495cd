//! `ready`: whether a session could start, as far as the files tell. Unlike `doctor`, it launches nothing.

use serde_json::json;

use crate::browser::{Driver, Options};
use crate::paths::Paths;
use crate::settings::Settings;
use crate::wire::{LaunchRequest, Outcome, Result};

pub fn run(paths: &Paths, launch: &LaunchRequest) -> Outcome {
    let checks = match Settings::load(paths) {
        Ok(settings) => vec![
            ("settings", Ok("valid".into())),
            ("browser.installation", browser(paths, &settings, launch)),
        ],
        Err(error) => vec![("settings", Err(error))],
    };
    let is_ready = checks.iter().all(|(_, result)| result.is_ok());
    let (mut text, mut listed) = (String::new(), Vec::new());
    for (check, result) in checks {
        let (status, detail) =
            result.map_or_else(|error| ("failed", error.message), |detail| ("passed", detail));
        text += &format!("[{}] {check}: {detail}\n", status.to_uppercase());
        listed.push(json!({"check": check, "status": status, "detail": detail}));
    }
    text += if is_ready {
        "READY: nothing was launched; `vibium doctor` tries a launch"
    } else {
        "NOT READY: a check has failed"
    };
    Outcome { negative: !is_ready, ..Outcome::new(text, json!({"ready": is_ready, "checks": listed})) }
}

fn browser(paths: &Paths, settings: &Settings, launch: &LaunchRequest) -> Result<String> {
    // Whether there is a display has no bearing on what is installed.
    let launch = LaunchRequest { headless: Some(true), ..launch.clone() };
    Ok(match Options::resolve(&launch, settings, paths)? {
        Options::Local(local) => match &local.driver {
            Driver::Chromedriver(driver) => format!("{}, with {}", local.program.display(), driver.display()),
            Driver::Bridge | Driver::Firefox { .. } => local.program.display().to_string(),
        },
        Options::Remote(_) | Options::Attached(_) => {
            "none is needed, since the browser runs elsewhere".into()
        }
    })
}
