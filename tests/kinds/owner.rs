//! A Chrome that a person runs, and a proxy before it that stands for a cloud provider or an Electron application.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::processes::{SIGKILL, SIGTERM, signal};
use crate::support::{Home, LOOPBACK_ONLY, Running, await_some, checkout, http};

pub struct OwnersChrome {
    process: Child,
    profile: PathBuf,
}

impl OwnersChrome {
    /// Headless, with a debugging port that asks for no consent, and one tab.
    pub fn with_port(home: &Home, url: &str) -> Self {
        Self::start(home, "owner", &["--headless", "--remote-debugging-port=0", url])
    }

    /// `profile` is below the home directory.
    pub fn start(home: &Home, profile: &str, args: &[&str]) -> Self {
        let (profile, scratch) = (home.path(profile), home.path("owner-tmp"));
        std::fs::create_dir_all(&scratch).unwrap();
        let _ = std::fs::remove_file(profile.join("DevToolsActivePort"));
        let mut chrome = home.program(std::env::var("VIBIUM_ENGINE_PATH").unwrap_or("chromium".into()));
        chrome.arg(format!("--user-data-dir={}", profile.display())).arg(LOOPBACK_ONLY.trim_matches('\''));
        chrome.args([
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]);
        chrome.args(["--password-store=basic", "--no-default-browser-check"]);
        chrome.args(nix::unistd::geteuid().is_root().then_some("--no-sandbox")).args(args);
        chrome.env("TMPDIR", scratch).env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        let process = chrome.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        Self { process, profile }
    }

    pub fn port(&self) -> String {
        let read = || {
            Some(
                std::fs::read_to_string(self.profile.join("DevToolsActivePort"))
                    .ok()?
                    .split_once('\n')?
                    .0
                    .into(),
            )
        };
        await_some("the browser listens", read)
    }

    /// The URLs of its tabs, sorted, as its own HTTP endpoint has them.
    pub fn tabs(&self) -> Vec<String> {
        let list = std::process::Command::new("curl")
            .args(["-s", "--noproxy", "*", &format!("http://127.0.0.1:{}/json/list", self.port())])
            .output();
        let list: Vec<Value> = serde_json::from_slice(&list.unwrap().stdout).unwrap();
        let mut urls: Vec<String> = list
            .iter()
            .filter(|it| it["type"] == "page")
            .map(|it| it["url"].as_str().unwrap().into())
            .collect();
        urls.sort();
        urls
    }

    pub fn quit(&mut self) {
        signal(self.process.id() as i32, SIGTERM);
        self.process.wait().unwrap();
    }
}

impl Drop for OwnersChrome {
    fn drop(&mut self) {
        signal(-(self.process.id() as i32), SIGKILL);
        let _ = self.process.wait();
    }
}

/// See `cdp-proxy.js`.
pub struct Proxy {
    pub address: String,
    _process: Running,
}

impl Proxy {
    pub fn before(home: &Home, chrome: &OwnersChrome, mode: &str) -> Self {
        let mut process = Running::start(
            home.program("node").arg(checkout("tests/kinds/cdp-proxy.js")).args([&chrome.port(), mode]),
        );
        let mut port = String::new();
        BufReader::new(process.child().stdout.as_mut().unwrap()).read_line(&mut port).unwrap();
        Self { address: format!("127.0.0.1:{}", port.trim()), _process: process }
    }

    /// `connections` so far, those that are `open`, and every message that was `sent` to the browser.
    pub fn seen(&self) -> Value {
        serde_json::from_str(&http(&self.address, "GET /seen HTTP/1.0\r\n\r\n").1).unwrap()
    }
}
