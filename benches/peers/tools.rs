//! The contenders: how each is set up on the one browser, and how it spells each piece of work.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use crate::report::time;
use crate::support::{Home, checkout, eventually, stage};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Ours,
    AgentBrowser,
    Vibium,
    Playwright,
}

pub const ALL: [Kind; 4] = [Kind::Ours, Kind::AgentBrowser, Kind::Vibium, Kind::Playwright];

const BROWSER: &str = "exec chromium --disable-background-networking --disable-component-update --disable-sync \
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1' \
    $([ \"$(id -u)\" = 0 ] && echo --no-sandbox) --window-size=1280,720 \"$@\"";

/// Each has a home directory of its own.
pub struct Tool {
    pub kind: Kind,
    pub name: &'static str,
    pub home: Home,
    pub program: PathBuf,
    /// Our binaries run as copies, like the peers': a file fresh from the linker starts more slowly.
    _installed: tempfile::TempDir,
}

impl Tool {
    pub fn new(kind: Kind) -> Self {
        Self::with_settings(kind, "[pool]\nspare = false\nmax_browsers = 40")
    }

    pub fn with_settings(kind: Kind, settings: &str) -> Self {
        let as_root = if nix::unistd::geteuid().is_root() { "--no-sandbox" } else { "" };
        let home = Home::with_settings(settings).env("VIBIUM_CHROME_ARGS", as_root);
        std::fs::create_dir_all(home.path("cache/chrome-for-testing/1")).unwrap();
        let browser = home.script("cache/chrome-for-testing/1/chrome", BROWSER);
        home.script("cache/chrome-for-testing/1/chromedriver", "exec chromedriver \"$@\"");
        let launch = serde_json::json!({"executablePath": browser, "chromiumSandbox": !nix::unistd::geteuid().is_root()});
        let config = serde_json::json!({"browser": {"browserName": "chromium", "launchOptions": launch}});
        std::fs::create_dir(home.path(".playwright")).unwrap();
        std::fs::write(home.path(".playwright/cli.config.json"), config.to_string()).unwrap();
        let cache = home.path("cache").display().to_string();
        let home = home.env("VIBIUM_CACHE_DIR", &cache).env("AGENT_BROWSER_EXECUTABLE_PATH", &browser);
        let home = home.env("NO_UPDATE_NOTIFIER", "1").env("CI", "1");
        let installed = stage(&[]);
        // Peers' native binaries are run directly, without the Node launchers in front of them.
        let arch = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
        let peer = |path: String| checkout(&format!("benches/node_modules/{path}"));
        let (name, program) = match kind {
            Kind::Ours => ("ours", installed.path().join("vibium")),
            Kind::AgentBrowser => {
                ("agent-browser", peer(format!("agent-browser/bin/agent-browser-linux-{arch}")))
            }
            Kind::Vibium => ("Vibium", peer(format!("@vibium/linux-{arch}/bin/vibium"))),
            Kind::Playwright => ("Playwright", peer(".bin/playwright-cli".into())),
        };
        std::fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        Self { kind, name, home, program, _installed: installed }
    }

    /// Playwright takes fifty times as long as the others, so it plays every sixth round.
    pub fn plays(&self, round: usize) -> bool {
        self.kind != Kind::Playwright || round.is_multiple_of(6)
    }

    /// `work` is in our words.
    fn command(&self, work: &[&str]) -> Command {
        let words = match (self.kind, work) {
            (Kind::Ours | Kind::Vibium, ["open", url]) => vec!["--headless", "go", url],
            (Kind::Ours, [listing @ ("map" | "snapshot" | "read")]) => vec![listing, "--limit", "0"],
            (Kind::AgentBrowser | Kind::Playwright, ["stop"]) => vec!["close"],
            (Kind::AgentBrowser | Kind::Playwright, ["screenshot", ..]) => vec!["screenshot"],
            (Kind::AgentBrowser, ["go", url]) => vec!["open", url],
            (Kind::AgentBrowser, ["title"]) => vec!["get", "title"],
            (Kind::AgentBrowser, ["text", selector]) => vec!["get", "text", selector],
            (Kind::AgentBrowser, ["map"]) => vec!["snapshot", "-i"],
            (Kind::AgentBrowser, ["viewport", width, height]) => vec!["set", "viewport", width, height],
            (Kind::AgentBrowser, ["scroll", "into-view", selector]) => vec!["scrollintoview", selector],
            (Kind::Playwright, ["scroll", "into-view", selector]) => {
                vec!["eval", "element => element.scrollIntoView()", selector]
            }
            (Kind::Playwright, ["go", url]) => vec!["goto", url],
            (Kind::Playwright, ["title"]) => vec!["eval", "document.title"],
            (Kind::Playwright, ["text", selector]) => {
                vec!["eval", "element => element.textContent", selector]
            }
            (Kind::Playwright, ["map"]) => vec!["snapshot"],
            (Kind::Playwright, ["viewport", width, height]) => vec!["resize", width, height],
            _ => work.to_vec(),
        };
        let mut command = self.home.program(&self.program);
        command.args(words);
        command
    }

    /// How long the whole process took, and what it printed. It must succeed.
    pub fn run(&self, work: &[&str]) -> (Duration, String) {
        let (mut command, mut output) = (self.command(work), None);
        let took = time(|| output = Some(command.output().unwrap()));
        let output = output.unwrap();
        assert!(output.status.success(), "{} {work:?}: {output:?}", self.name);
        (took, String::from_utf8_lossy(&output.stdout).into())
    }

    /// Returns when nothing of it runs.
    pub fn stop(&self) {
        let _ = self.command(&["stop"]).output();
        let is_done = || self.home.processes().iter().all(|process| !process.is_running());
        eventually(&format!("{} has stopped", self.name), is_done);
    }

    /// Returns when its processes have finished starting up: a tenth of a core, or less, for 200 ms.
    pub fn settle(&self) {
        let used = || self.home.processes().iter().map(|process| process.cpu_time()).sum::<Duration>();
        eventually(&format!("{} is quiet", self.name), || {
            let before = used();
            std::thread::sleep(Duration::from_millis(200));
            used().saturating_sub(before) <= Duration::from_millis(20)
        });
    }
}

impl Drop for Tool {
    fn drop(&mut self) {
        let _ = self.command(&["stop"]).output();
    }
}

pub fn named(tools: &[Tool], times: Vec<f64>) -> Vec<(&'static str, f64)> {
    tools.iter().map(|tool| tool.name).zip(times).collect()
}
