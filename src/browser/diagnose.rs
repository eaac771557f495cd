//! Explains a launch that failed, from the browser's own last words.

use std::path::Path;

use super::locate::apparmor_restricts_namespaces;
use crate::wire::{Cause, Code, Error};

const SHOWN_LINES: usize = 8;

const SANDBOX_CLUES: &[&str] =
    &["No usable sandbox", "SUID sandbox", "Failed to move to new namespace", "--no-sandbox"];

const APPARMOR_REMEDY: &str = "AppArmor denies this Chrome the user namespaces that its sandbox needs: install Chrome or \
    Chromium from a package, or give this one a profile with the rule `userns,` in /etc/apparmor.d; \
    in a container that is itself the sandbox, set VIBIUM_CHROME_ARGS=--no-sandbox";

/// Words in the output, and what to do about them. The first match wins.
const REMEDIES: &[(&[&str], &str)] = &[
    (
        &["error while loading shared libraries", "Library not loaded"],
        "install the missing library; `sudo apt install chromium` brings all that Chrome needs",
    ),
    (
        SANDBOX_CLUES,
        "Chrome's sandbox cannot start: install chromium-sandbox or allow unprivileged user namespaces; \
         in a container that is itself the sandbox, set VIBIUM_CHROME_ARGS=--no-sandbox",
    ),
    (
        &["Missing X server", "cannot open display", "no DISPLAY", "Failed to connect to Wayland"],
        "correct DISPLAY, or pass --headless",
    ),
    (
        &["only supports Chrome version"],
        "install the chromedriver of this browser's version, or unset VIBIUM_DRIVER",
    ),
    (
        &["is not a snap cgroup"],
        "a snap needs your systemd and its session bus: log in, or run `loginctl enable-linger`; \
         or choose a browser that is no snap with VIBIUM_ENGINE_PATH",
    ),
    (&["No space left"], "free some disk space"),
];

/// One step of a launch failed. The rest of a driver's message is a stack trace.
pub fn failed(reason: impl std::fmt::Display) -> Error {
    Error::new(Code::LaunchFailed, reason.to_string().lines().next().unwrap_or_default())
}

pub fn launch_failure(program: &Path, what: &str, last_words: &[String]) -> Error {
    let is_noise = |line: &&String| {
        line.is_empty()
            || ["dbus", "ChromeDriver", "Only local connections"].iter().any(|noise| line.contains(noise))
    };
    let words: Vec<_> = last_words.iter().filter(|line| !is_noise(line)).collect();
    let mentions = |clue: &&str| what.contains(clue) || words.iter().any(|line| line.contains(clue));
    let known = REMEDIES.iter().find(|(clues, _)| clues.iter().any(mentions));
    // The telling line may be followed by a long stack trace.
    let telling = known
        .and_then(|(clues, _)| words.iter().position(|line| clues.iter().any(|clue| line.contains(clue))));
    let first = telling.unwrap_or(usize::MAX).min(words.len().saturating_sub(SHOWN_LINES));
    let mut message = format!("failed to start {}: {what}", program.display());
    for line in words.iter().skip(first).take(SHOWN_LINES) {
        message += &format!("\n  | {line}");
    }
    let lacks_sandbox = known.is_some_and(|(clues, _)| *clues == SANDBOX_CLUES);
    let remedy = match known {
        // Chrome's own words do not tell: they mention AppArmor on every system.
        Some(_) if lacks_sandbox && apparmor_restricts_namespaces() => APPARMOR_REMEDY,
        Some((_, remedy)) => remedy,
        None => "install the browser again, or choose another with VIBIUM_ENGINE_PATH",
    };
    let error = Error::new(Code::LaunchFailed, format!("{message}\nRemedy: {remedy}"));
    if lacks_sandbox { error.caused_by(Cause::Sandbox) } else { error }
}
