//! `service upgrade`.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::service_verbs;
use crate::client::connect::Client;
use crate::client::launch::lasting_path;
use crate::paths::Paths;
use crate::wire::{Code, Error, Outcome, Request, Result};

/// How long the new service gets to give every session its browser.
const SETTLE_TIME: Duration = Duration::from_secs(120);

/// The part of the service's status that tells how its upgrade went.
#[derive(Deserialize)]
struct Report {
    from: String,
    kept: Vec<String>,
    checkpointed: Vec<String>,
    failure: Option<String>,
}

pub fn run(paths: &Paths, mut request: Request, named: Option<String>) -> Result<Outcome> {
    let program =
        named.as_ref().map_or_else(|| std::env::current_exe().map(lasting_path), std::path::absolute);
    let program = program.map_err(|reason| Error::io("find", "vibiumd".as_ref(), reason))?;
    request.args.insert("program".into(), program.to_string_lossy().into());
    let Some(reply) = Client::new(paths.clone()).ask_if_running(&request)? else {
        return Ok(Outcome::new("Service is not running.", json!({"upgraded": false})));
    };
    match reply.into_result() {
        Ok(_) => describe(settled(paths)?),
        Err(error) if error.code == Code::VersionMismatch && named.is_none() => {
            request.args.clear();
            service_verbs::restart(paths, request)?;
            let text = "The service was too old to hand its browsers over, and has been restarted: \
                each session comes back from its checkpoint.";
            Ok(Outcome::new(text, json!({"upgraded": true, "restarted": true, "version": crate::VERSION})))
        }
        Err(error) => Err(error),
    }
}

/// Waits until the new service has given every session its browser, and returns its version and its report.
fn settled(paths: &Paths) -> Result<(String, Report)> {
    let (mut client, started) = (Client::new(paths.clone()), Instant::now());
    while started.elapsed() < SETTLE_TIME {
        let status = client.ask_if_running(&Request::service_status()).ok().flatten();
        let status = status.map(|reply| reply.outcome.json()).unwrap_or_default();
        if let Ok(report) = Report::deserialize(&status["upgrade"]) {
            return Ok((status["version"].as_str().unwrap_or_default().into(), report));
        }
        // While the old service closes the browsers that cannot stay, nothing answers.
        if status["upgrade"]["state"] == "none" || !crate::lock::is_held(paths) {
            break;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    let message = "the new service did not take over, so the sessions come back from their checkpoints; \
        see `vibium service logs`";
    Err(Error::new(Code::Crashed, message))
}

fn describe((version, Report { from, kept, checkpointed, failure }): (String, Report)) -> Result<Outcome> {
    if let Some(failure) = failure {
        return Err(Error::new(
            Code::ServiceUnavailable,
            format!("the service goes on as v{version}: {failure}"),
        ));
    }
    let mut text = format!("Service upgraded from v{from} to v{version}.");
    for (names, what) in [(&kept, "Still running"), (&checkpointed, "Coming back from a checkpoint")] {
        if !names.is_empty() {
            text += &format!("\n{what}: {}", names.join(", "));
        }
    }
    let data = json!({
        "upgraded": true, "restarted": false, "from": from, "version": version, "kept": kept, "checkpointed": checkpointed,
    });
    Ok(Outcome::new(text, data))
}
