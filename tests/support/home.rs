//! One instance of the product under its own `VIBIUM_HOME`, ended when the test is.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use serde_json::Value;

use super::{Endpoint, cases, eventually, processes};

/// Chrome's flag that makes every host but this machine fail to resolve.
pub const LOOPBACK_ONLY: &str =
    "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.*'";

/// An instance of the product. Its directory is also the working directory of its commands.
pub struct Home {
    pub endpoint: Endpoint,
    dir: tempfile::TempDir,
    env: Vec<(String, String)>,
    pub(super) failed_cases: Mutex<Vec<String>>,
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    /// Standard output, without its last newline.
    pub stdout: String,
    pub stderr: String,
}

/// A command in the background. It is killed if the test ends first.
pub struct Running(Option<Child>);

impl Home {
    /// An instance on the bridge, with no spare browser, which would only slow the other tests.
    pub fn new() -> Self {
        Self::with_settings("[pool]\nspare = false")
    }

    /// Like [`Home::new`], on `endpoint`.
    pub fn on(endpoint: Endpoint) -> Self {
        let mut home = Self::new();
        home.endpoint = endpoint;
        match endpoint {
            Endpoint::Bridge => home,
            Endpoint::Chromedriver => home.env("VIBIUM_DRIVER", "chromedriver"),
            // A path from the test run's environment names a Chrome.
            Endpoint::Firefox => home.env("VIBIUM_ENGINE", "firefox").env("VIBIUM_ENGINE_PATH", ""),
        }
    }

    pub fn with_settings(settings: &str) -> Self {
        let dir = tempfile::Builder::new().prefix("vt-").tempdir_in("/tmp").unwrap();
        let home = dir.path().display().to_string();
        let own = [
            ("VIBIUM_HOME", home.as_str()),
            ("HOME", &home),
            ("LANG", "C.UTF-8"),
            ("VIBIUM_CHROME_ARGS", LOOPBACK_ONLY),
            ("VIBIUM_FIREFOX_PREFS", "network.dns.disabled=true"),
        ];
        let passed_on = ["PATH", "VIBIUM_ENGINE_PATH"];
        let passed_on =
            passed_on.iter().filter_map(|name| Some((name.to_string(), std::env::var(name).ok()?)));
        let env =
            own.iter().map(|(name, value)| (name.to_string(), value.to_string())).chain(passed_on).collect();
        std::fs::write(dir.path().join("config.toml"), settings).unwrap();
        Self { endpoint: Endpoint::Bridge, dir, env, failed_cases: Mutex::default() }
    }

    /// Sets a variable for every later command; an empty value counts as unset.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir().join(name)
    }

    /// A path below the state directory of this host.
    pub fn state(&self, name: &str) -> PathBuf {
        let host = nix::unistd::gethostname().unwrap();
        self.path(&format!("state/host-{}/{name}", host.to_string_lossy()))
    }

    /// Writes an executable shell script, and returns its path.
    pub fn script(&self, name: &str, body: &str) -> String {
        // A child writes it. If another thread forked while we had it open, running it would fail with ETXTBSY.
        let write = ["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" >\"$0\" && chmod +x \"$0\""];
        assert!(Command::new("sh").args(write).arg(self.path(name)).arg(body).status().unwrap().success());
        self.path(name).display().to_string()
    }

    /// The command that runs `program` in this instance's environment.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.env.iter().cloned()).current_dir(self.dir()).stdin(Stdio::null());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_vibium"));
        command.args(args);
        command
    }

    pub fn spawn(&self, args: &[&str]) -> Running {
        Running::start(&mut self.command(args))
    }

    /// Like [`Home::spawn`], for a command that will be sent SIGINT. A shell starts its background jobs
    /// with that signal ignored, and a command would inherit that from a test run in the background.
    pub fn spawn_interruptible(&self, args: &[&str]) -> Running {
        Running::start(
            self.program("env").args(["--default-signal=INT", env!("CARGO_BIN_EXE_vibium")]).args(args),
        )
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.spawn(args).wait()
    }

    pub fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut running = Running::start(self.command(args).stdin(Stdio::piped()));
        let _ = running.child().stdin.take().unwrap().write_all(input.as_ref());
        running.wait()
    }

    /// Runs a command of `session` that must succeed.
    #[track_caller]
    pub fn of(&self, session: &str, args: &[&str]) -> String {
        self.ok(&[&["--session", session], args].concat())
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert_eq!(output.code, 0, "vibium {args:?}: {output:?}");
        output.stdout
    }

    /// Standard error of a command that must fail.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert_eq!(output.code, 1, "vibium {args:?}: {output:?}");
        output.stderr
    }

    /// The `--json` envelope, of a success or a failure.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[&["--json"], args].concat()).json()
    }

    /// The session's row in `vibium sessions`, or null.
    pub fn session(&self, name: &str) -> Value {
        let sessions = self.json(&["sessions"]);
        sessions["data"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["name"] == name)
            .cloned()
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn browser_pid(&self, session: &str) -> i32 {
        self.session(session)["pid"].as_i64().expect("the session has no browser") as i32
    }

    #[track_caller]
    pub fn service_pid(&self) -> i32 {
        self.json(&["service", "status"])["data"]["pid"].as_i64().expect("no service runs") as i32
    }

    /// Every process of this instance, the service included.
    pub fn processes(&self) -> Vec<processes::Process> {
        processes::mentioning(&self.dir().display().to_string())
    }

    /// Waits until the session's checkpoint on disk holds `text`.
    #[track_caller]
    pub fn await_checkpoint(&self, session: &str, text: &str) {
        eventually(&format!("the checkpoint holds {text}"), || self.checkpoint(session).contains(text));
    }

    /// The text of the session's checkpoint, and of the parts that it names.
    pub fn checkpoint(&self, session: &str) -> String {
        let read = |name: &str| std::fs::read_to_string(self.state(&format!("sessions/{session}/{name}")));
        let text = read("checkpoint.json").unwrap_or_default();
        let index = serde_json::from_str::<Value>(&text).unwrap_or_default()["parts"].take();
        let names =
            index.as_object().into_iter().flat_map(|it| it.values()).flat_map(|it| it.as_array().unwrap());
        let parts = names.flat_map(|name| read(&format!("checkpoint.parts/{}", name.as_str().unwrap())));
        parts.fold(text, |text, part| text + &part)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        // Ending the sessions is quicker than putting them to sleep.
        let sessions = std::fs::read_dir(self.state("sessions")).into_iter().flatten().flatten();
        for session in sessions {
            self.run(&["stop", "--session", &session.file_name().to_string_lossy()]);
        }
        self.run(&["service", "stop"]);
        let failed_cases = std::mem::take(self.failed_cases.get_mut().unwrap());
        if std::thread::panicking() || !failed_cases.is_empty() {
            let log = std::fs::read_to_string(self.state("service.log")).unwrap_or_default();
            eprintln!("service log:\n{log}");
        }
        if std::thread::panicking() {
            self.processes().iter().for_each(|process| processes::signal(process.pid, processes::SIGKILL));
        } else {
            // Every test is also a test that nothing leaks.
            eventually("no process of the instance is left", || self.processes().is_empty());
            cases::assert_none_failed(&failed_cases);
        }
    }
}

impl Output {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn pid(&mut self) -> i32 {
        self.child().id() as i32
    }

    pub fn wait(mut self) -> Output {
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        let stdout = String::from_utf8(output.stdout).expect("standard output is UTF-8");
        Output {
            code: output.status.code().unwrap_or(-1),
            stdout: stdout.strip_suffix('\n').unwrap_or(&stdout).into(),
            stderr: String::from_utf8(output.stderr).expect("standard error is UTF-8"),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
