//! Starts the service: through its manager where it is installed there, else as a detached child.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::manager;
use super::request::{KIND_VARIABLES, LAUNCH_VARIABLES, NETWORK_VARIABLES};
use crate::paths::Paths;
use crate::wire::{Code, Error, Reply, Result};

/// The path of `vibiumd`. The one beside the client is preferred to that on PATH, so that versions match.
pub fn service_program() -> PathBuf {
    let client = std::env::current_exe().map(|path| path.canonicalize().unwrap_or(path));
    client
        .ok()
        .map(|client| lasting_path(client.with_file_name("vibiumd")))
        .filter(|path| path.exists())
        .unwrap_or_else(|| "vibiumd".into())
}

/// A path to `program` that outlasts an upgrade. Homebrew then deletes `Cellar/NAME/VERSION`, and points the
/// link `opt/NAME` to the new version.
pub fn lasting_path(program: PathBuf) -> PathBuf {
    let through_opt = || {
        let version = program.parent()?.parent()?;
        let name = version.parent()?;
        let prefix = name.parent().filter(|cellar| cellar.ends_with("Cellar"))?.parent()?;
        let linked = prefix.join("opt").join(name.file_name()?).join(program.strip_prefix(version).ok()?);
        (linked.canonicalize().ok()? == program.canonicalize().ok()?).then_some(linked)
    };
    through_opt().unwrap_or(program)
}

pub fn cannot_run(program: &Path, reason: &std::io::Error) -> Error {
    Error::new(
        Code::ServiceUnavailable,
        format!("cannot run {}: {reason}; it belongs beside the client", program.display()),
    )
}

/// Starts the service, and returns once one answers. Only an `explicit` start (`service start`) lets the
/// service take this environment's launch options as its settings.
pub fn start_service(paths: &Paths, explicit: bool) -> Result<()> {
    match manager::installed(paths).filter(|manager| manager.is_reachable()) {
        Some(manager) => manager.start(),
        None => spawn_detached(paths, explicit),
    }
    .map_err(|error| error.context("the service did not start"))
}

fn spawn_detached(paths: &Paths, explicit: bool) -> Result<()> {
    let program = service_program();
    let mut command = Command::new(&program);
    command
        .arg("--forked")
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    if !explicit {
        for name in LAUNCH_VARIABLES.into_iter().chain(KIND_VARIABLES).chain(NETWORK_VARIABLES) {
            command.env_remove(name);
        }
    }
    for name in crate::os::MANAGER_VARIABLES {
        command.env_remove(name);
    }
    command.env_remove(super::secrecy::VARIABLE);
    // The service runs in `/`, so the paths that it inherits must be absolute.
    if let Some(home) = &paths.separate {
        command.env("VIBIUM_HOME", home);
    }
    for name in
        ["VIBIUM_CACHE_DIR", "VIBIUM_DRIVER_PATH"].iter().chain(explicit.then_some(&"VIBIUM_ENGINE_PATH"))
    {
        let is_path = crate::paths::env(name).is_some_and(|value| value.contains('/'));
        if is_path && let Some(path) = crate::paths::env_path(name) {
            command.env(name, path);
        }
    }
    // SAFETY: one system call between spawn_detached and exec.
    unsafe { command.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?)) };
    let mut child = command.spawn().map_err(|reason| cannot_run(&program, &reason))?;
    let mut output = String::new();
    if let Some(stdout) = child.stdout.take() {
        let _ = BufReader::new(stdout).read_line(&mut output);
    }
    if let Ok(reply) = serde_json::from_str::<Reply>(&output) {
        // Reap the child, so that a long-lived client is not left with a zombie.
        std::thread::spawn(move || child.wait());
        return reply.into_result().map(drop);
    }
    if let Some(mut stderr) = child.stderr.take() {
        let _ = stderr.read_to_string(&mut output);
    }
    let status = child.wait().map_or_else(|reason| reason.to_string(), |status| status.to_string());
    Err(Error::new(
        Code::ServiceUnavailable,
        format!("{} ended ({status}) {}", program.display(), output.trim()),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_homebrews_current_version_is_reached_through_its_link() {
        let prefix = tempfile::tempdir().unwrap();
        let path = |name: &str| prefix.path().join(name);
        let programs =
            ["Cellar/vibium/1/bin/vibiumd", "Cellar/vibium/2/bin/vibiumd", "opt/other/bin/vibiumd"];
        for program in programs.map(path) {
            std::fs::create_dir_all(program.parent().unwrap()).unwrap();
            std::fs::write(program, "").unwrap();
        }
        std::os::unix::fs::symlink("../Cellar/vibium/2", path("opt/vibium")).unwrap();
        let expected = [programs[0], "opt/vibium/bin/vibiumd", programs[2]];
        assert_eq!(programs.map(path).map(lasting_path), expected.map(path));
    }
}
