//! Helpers for the tests that act as other users, which takes root.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::{Running, checkout};

/// A directory that every user can read, with the binaries and `files` of the checkout in it.
pub fn stage(files: &[&str]) -> tempfile::TempDir {
    let dir = tempfile::Builder::new().prefix("vt-stage-").tempdir_in("/tmp").unwrap();
    std::fs::set_permissions(dir.path(), PermissionsExt::from_mode(0o755)).unwrap();
    let mut install = Command::new("install");
    install
        .args([env!("CARGO_BIN_EXE_vibium"), env!("CARGO_BIN_EXE_vibiumd")])
        .args(files.iter().map(|file| checkout(file)));
    assert_eq!(Running::start(install.arg(dir.path())).wait().code, 0);
    dir
}

/// The command that runs `program` as root, through sudo unless we are root.
pub fn as_root(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(if nix::unistd::geteuid().is_root() { "env" } else { "sudo" });
    command.arg(program).current_dir("/").stdin(std::process::Stdio::null());
    command
}

/// Runs a script of checks, which has to reach its last line.
#[track_caller]
pub fn assert_checks_pass(script: &mut Command) {
    let output = Running::start(script).wait();
    let ended = (output.code, output.stdout.lines().last());
    assert_eq!(ended, (0, Some("all checks passed")), "{}\n{}", output.stdout, output.stderr);
}
