//! `doctor`: checks what the service depends on, and names the remedy for each fault.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::locations::programs;
use crate::browser::{self, Driver, Options, Profile};
use crate::client::connect::Client;
use crate::client::manager::{self, Manager, SERVICE_UNIT, systemctl};
use crate::lock::{self, Lock};
use crate::os::Reaping;
use crate::paths::Paths;
use crate::service::leftovers::{Leftovers, salvage_recordings};
use crate::settings::Settings;
use crate::wire::{Cause, LaunchRequest, Outcome, Request, Result};

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    /// `ok`, `warn` or `fail`.
    status: &'static str,
    /// What was found, with the remedy unless the status is `ok`.
    detail: String,
}

enum Verdict {
    Ok(String),
    Warn(String),
    Fail(String),
}

pub async fn run(paths: &Paths, request: Request, fix: bool) -> Result<Outcome> {
    let mut verdicts = Vec::new();
    match Settings::load(paths) {
        Err(error) => verdicts.push(("settings", Verdict::Fail(error.message))),
        Ok(settings) => {
            let absent = if paths.settings.exists() { "" } else { " (absent, so the defaults hold)" };
            verdicts.push(("settings", Verdict::Ok(format!("{}{absent}", paths.settings.display()))));
            verdicts.extend(browser(paths, &settings, &request.launch).await);
        }
    }
    verdicts.extend([
        ("socket", socket(paths)),
        ("units", units(paths)),
        ("leftovers", leftovers(paths, fix).await?),
    ]);
    let finding = |(check, verdict)| match verdict {
        Verdict::Ok(detail) => Finding { check, status: "ok", detail },
        Verdict::Warn(detail) => Finding { check, status: "warn", detail },
        Verdict::Fail(detail) => Finding { check, status: "fail", detail },
    };
    let findings: Vec<_> = verdicts.into_iter().map(finding).collect();
    let line = |it: &Finding| {
        format!("{:4}  {:9}  {}", it.status, it.check, it.detail.replace('\n', &format!("\n{:17}", "")))
    };
    let text = findings.iter().map(line).collect::<Vec<_>>().join("\n");
    Ok(Outcome {
        negative: findings.iter().any(|it| it.status == "fail"),
        ..Outcome::new(text, json!(findings))
    })
}

async fn browser(paths: &Paths, settings: &Settings, launch: &LaunchRequest) -> Vec<(&'static str, Verdict)> {
    let (program, driver) = programs(paths, settings, launch);
    let options =
        Options::resolve(&LaunchRequest { headless: Some(true), ..launch.clone() }, settings, paths);
    let options = match (options, program) {
        (Ok(Options::Local(local)), _) => local,
        (Ok(Options::Remote(endpoint)), _) => {
            let answers = Verdict::Ok(format!("the remote browser at {} answers", endpoint.address));
            let tried = trial_launch(paths, settings, Options::Remote(endpoint)).await;
            return vec![("browser", tried.map_or_else(|error| Verdict::Fail(error.message), |_| answers))];
        }
        (Ok(Options::Attached(target)), _) => {
            let answers = Verdict::Ok(format!("{target} lets us attach"));
            let tried = trial_launch(paths, settings, Options::Attached(target)).await;
            return vec![("browser", tried.map_or_else(|error| Verdict::Fail(error.message), |_| answers))];
        }
        (Err(error), Ok(program)) if driver.is_err() => {
            return vec![
                ("browser", Verdict::Ok(program.display().to_string())),
                ("driver", Verdict::Fail(error.message)),
            ];
        }
        (Err(error), _) => return vec![("browser", Verdict::Fail(error.message))],
    };
    let driver = match &options.driver {
        Driver::Bridge => Verdict::Ok("built in: no chromedriver and no port".into()),
        Driver::Firefox { .. } => {
            Verdict::Warn("Firefox opens a loopback port; on a shared machine, prefer Chrome".into())
        }
        Driver::Chromedriver(path) => Verdict::Warn(format!(
            "{} opens a port that other users can drive; set driver to bridge",
            path.display()
        )),
    };
    let sandbox = if options.is_firefox() {
        Verdict::Ok("Firefox's own".into())
    } else if nix::unistd::geteuid().is_root() {
        Verdict::Warn("off, because Chrome cannot use it as root; run as an ordinary user".into())
    } else if options.args.iter().any(|arg| arg == "--no-sandbox") {
        Verdict::Warn("off; take --no-sandbox out of VIBIUM_CHROME_ARGS or chrome_args".into())
    } else {
        Verdict::Ok("on".into())
    };
    let program = options.program.display().to_string();
    match trial_launch(paths, settings, Options::Local(options)).await {
        Ok(outdated) => {
            let browser = match outdated {
                None => Verdict::Ok(format!("{program} starts")),
                Some(warning) => Verdict::Warn(format!("{program} starts, but {warning}")),
            };
            vec![("browser", browser), ("driver", driver), ("sandbox", sandbox)]
        }
        Err(error) if error.cause.as_deref() == Some(&Cause::Sandbox) => {
            vec![
                ("browser", Verdict::Ok(program)),
                ("driver", driver),
                ("sandbox", Verdict::Fail(error.message)),
            ]
        }
        Err(error) => vec![("browser", Verdict::Fail(error.message)), ("driver", driver)],
    }
}

/// Returns a warning if the browser is too old.
async fn trial_launch(paths: &Paths, settings: &Settings, options: Options) -> Result<Option<String>> {
    let is_firefox = matches!(&options, Options::Local(local) if local.is_firefox());
    // Use a temporary state directory, so that a service that starts meanwhile does not sweep this browser
    // as a leftover.
    let home = tempfile::tempdir()
        .map_err(|reason| crate::wire::Error::io("write in", &std::env::temp_dir(), reason))?;
    let paths = paths.with_state_in(home.path());
    let profile = Profile::fresh(&paths);
    let reaping = if settings.reaping == Reaping::Cgroup { Reaping::Subreaper } else { settings.reaping };
    let mut browser = browser::start(options, &profile, &paths, &Settings { reaping, ..settings.clone() })?;
    let connected = browser.connect(settings.launch_timeout).await;
    browser.close(Duration::ZERO).await;
    profile.remove();
    connected.map(|bidi| browser::outdated(&bidi, is_firefox))
}

fn socket(paths: &Paths) -> Verdict {
    let mut client = Client::new(paths.clone());
    let asked = client.ask_if_running(&Request::service_status());
    let socket = client.socket();
    let is_open_to_others = |path: &std::path::Path| path.metadata().is_ok_and(|it| it.mode() & 0o077 != 0);
    match asked.and_then(|reply| reply.map(|reply| reply.into_result()).transpose()) {
        Err(error) => Verdict::Fail(error.message),
        Ok(None) if lock::is_held(paths) => {
            Verdict::Fail("the service runs but does not listen; run `vibium service restart`".into())
        }
        Ok(None) => Verdict::Ok("no service runs; the first command starts one".into()),
        Ok(Some(_)) if socket.ancestors().take(2).any(is_open_to_others) => Verdict::Fail(format!(
            "{} or its directory is open to other users; run `vibium service restart`",
            socket.display()
        )),
        Ok(Some(status)) if status.json()["version"] != crate::VERSION => Verdict::Warn(format!(
            "the service is v{}; run `vibium service upgrade`",
            status.json()["version"]
        )),
        Ok(Some(status)) => Verdict::Ok(format!("{} (pid {})", socket.display(), status.json()["pid"])),
    }
}

fn units(paths: &Paths) -> Verdict {
    let Some(manager) = manager::installed(paths) else {
        let why = if paths.separate.is_some() {
            "not used under VIBIUM_HOME"
        } else {
            "not installed; `vibium service install` adds supervision"
        };
        return Verdict::Ok(why.into());
    };
    let file = manager.file().display().to_string();
    if !manager.is_reachable() {
        return Verdict::Warn(format!(
            "{file} is installed, but no manager runs for this user; log in, or run `loginctl enable-linger`"
        ));
    }
    if matches!(manager, Manager::Systemd(_)) {
        let show = |property| {
            systemctl(&["show", "--value", "--property", property, SERVICE_UNIT]).unwrap_or_default()
        };
        let program = show("ExecStart")
            .split_once("path=")
            .and_then(|(_, rest)| Some(rest.split_once(" ;")?.0.to_owned()));
        if !program.is_some_and(|program| std::path::Path::new(&program).exists()) {
            return Verdict::Fail(format!(
                "{file} names no program that exists; run `vibium service install`"
            ));
        }
        if show("ActiveState") == "failed" {
            return Verdict::Fail(
                "the unit has failed; see `vibium service logs`, then run `vibium service restart`".into(),
            );
        }
    }
    Verdict::Ok(file)
}

/// Looks for leftovers while holding the service's lock, so that no service can own what is found. If a
/// service runs, there are none, since it sweeps as it starts.
async fn leftovers(paths: &Paths, fix: bool) -> Result<Verdict> {
    let lock = if paths.lock().exists() { Lock::try_take(paths)? } else { None };
    let Some(_lock) = lock else {
        return Ok(Verdict::Ok("none".into()));
    };
    if fix {
        salvage_recordings(paths).await;
    }
    let found = Leftovers::find(paths);
    Ok(match found.count() {
        (0, 0) => Verdict::Ok("none".into()),
        (processes, dirs) if !fix => Verdict::Fail(format!(
            "{processes} processes and {dirs} directories; `vibium doctor --fix` removes them"
        )),
        (_, dirs) => Verdict::Ok(format!("removed {} processes and {dirs} directories", found.sweep())),
    })
}
