//! The two endpoints, each with a browser of its own.
//!
//! They are found and flagged as the service's are, but started without a keeper: that would be
//! `vibiumd`, which a unit test does not have.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::json;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::bidi::{Connection, Presence, Vendor, websocket};
use crate::browser::locate::Search;
use crate::browser::{CHROME_FLAGS, driver_port_flag};
use crate::paths::{self, Paths};

const OWN_FLAGS: [&str; 4] = [
    "--headless",
    "--site-per-process",
    "--window-size=800,600",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
];

pub struct Endpoint {
    pub bidi: Connection,
    process: Child,
    _scratch: TempDir,
}

fn search() -> Search {
    Search::new(&mut BTreeMap::new(), &Paths::from_env().unwrap())
}

fn browser() -> PathBuf {
    let engine_path = paths::env("VIBIUM_ENGINE_PATH").map(PathBuf::from);
    search().browser(&crate::wire::LaunchRequest { engine_path, ..Default::default() }).unwrap()
}

fn flags(scratch: &TempDir) -> Vec<String> {
    let profile = format!("--user-data-dir={}", scratch.path().join("profile").display());
    let as_root = nix::unistd::geteuid().is_root().then_some("--no-sandbox");
    CHROME_FLAGS.iter().copied().chain(OWN_FLAGS).chain(as_root).map(String::from).chain([profile]).collect()
}

/// Chrome exits when its pipe closes, so ending this one process ends them all.
fn spawn(command: &mut Command, scratch: &TempDir) -> Child {
    command.env("TMPDIR", scratch.path()).env("DBUS_SESSION_BUS_ADDRESS", "disabled:").kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

impl Endpoint {
    pub fn bridge() -> Self {
        let scratch = TempDir::new().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"exec "$@" about:blank 3<&0 4>&1 </dev/null >/dev/null"#, "sh"]).arg(browser());
        let mut process = spawn(shell.args(flags(&scratch)), &scratch);
        let (link, _) = crate::bridge::start(
            process.stdout.take().unwrap(),
            process.stdin.take().unwrap(),
            Presence::Unseen,
            crate::bridge::Windows { has_first_tab: true, display: None },
            None,
        );
        Self { bidi: Connection::new(link, Vendor::Bridge(Presence::Unseen)), process, _scratch: scratch }
    }

    pub async fn chromedriver() -> Self {
        let scratch = TempDir::new().unwrap();
        let mut process =
            spawn(Command::new(search().driver(None, &browser()).unwrap()).arg(driver_port_flag()), &scratch);
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let port = loop {
            let line = lines.next_line().await.unwrap().expect("chromedriver did not start");
            if let Some((_, port)) = line.split_once("successfully on port ") {
                break port.trim_end_matches('.').to_owned();
            }
        };
        let link = websocket::connect(format!("ws://127.0.0.1:{port}/session")).await.unwrap();
        let bidi = Connection::new(link, Vendor::Chromedriver);
        let capabilities = json!({"alwaysMatch": {
            "webSocketUrl": true,
            "unhandledPromptBehavior": {"default": "ignore", "beforeUnload": "ignore"},
            "goog:chromeOptions": {"binary": browser(), "args": flags(&scratch)},
        }});
        bidi.send_raw("session.new", json!({"capabilities": capabilities})).await.unwrap();
        Self { bidi, process, _scratch: scratch }
    }

    pub async fn close(mut self) {
        let _ = self.bidi.send_raw("browser.close", json!({})).await;
        self.bidi.closed().await;
        let _ = self.process.kill().await;
    }
}
