//! The floor under each row: the fewest DevTools messages that do the work on Chrome's pipe, with no client process,
//! no waiting for an element and no check of the result.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use base64::Engine;
use serde_json::{Value, json};

use crate::report::time;
use crate::tools::{Kind, Tool};

const LIST_CONTROLS: &str = "[...document.querySelectorAll('a, button, input, select, textarea')]\
    .filter((it) => it.checkVisibility()).map((it) => it.localName + it.textContent).join()";

/// Launches browsers with the flags that the service gives them.
pub struct Floor {
    /// Only its home and its browser are used.
    pub tool: Tool,
    flags: Vec<String>,
}

pub struct Chrome {
    process: Child,
    from_chrome: BufReader<ChildStdout>,
    session: Value,
    target: Value,
    last_id: u64,
    is_attentive: bool,
    profile: tempfile::TempDir,
}

impl Floor {
    pub fn new() -> Self {
        let tool = Tool::new(Kind::Ours);
        let spy = tool.home.script("spy", "printf '%s\\n' \"$@\" >\"$HOME/flags\"");
        tool.home.command(&["start", "--headless"]).env("VIBIUM_ENGINE_PATH", spy).output().unwrap();
        let flags = std::fs::read_to_string(tool.home.path("flags")).unwrap();
        let is_ours = |flag: &&str| flag.starts_with("--user-data-dir") || flag.starts_with("--vibium");
        Self { flags: flags.lines().filter(|flag| !is_ours(flag)).map(String::from).collect(), tool }
    }

    /// Returns once its tab can be told to go somewhere.
    pub fn launch(&self) -> Chrome {
        let (home, profile) = (&self.tool.home, tempfile::tempdir_in(self.tool.home.dir()).unwrap());
        let mut command = home.program("sh");
        command.args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null"#, "sh"]);
        command.arg(home.path("cache/chrome-for-testing/1/chrome"));
        command.arg(format!("--user-data-dir={}", profile.path().display())).args(&self.flags);
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("TMPDIR", profile.path());
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let from_chrome = BufReader::with_capacity(1 << 16, process.stdout.take().unwrap());
        let mut chrome = Chrome {
            process,
            from_chrome,
            session: Value::Null,
            target: Value::Null,
            last_id: 0,
            is_attentive: false,
            profile,
        };
        let attach = json!({"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true, "filter": [{"type": "page"}]});
        chrome.send("Target.setAutoAttach", attach);
        chrome.take_next_tab();
        chrome
    }
}

impl Chrome {
    /// Raises this floor by what Chrome itself spends on a tool that checks its work. It tells of the page's console and
    /// requests, and gives each document a sandbox with an empty `beforeunload` listener, in the place of saving its
    /// storage. A click moves the pointer there first, and is followed by a script that does nothing, in the place of
    /// reading what it caused.
    pub fn attend(&mut self) {
        self.is_attentive = true;
        self.ask("Runtime.enable", json!({}));
        self.ask("Network.enable", json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}));
        let script = json!({"source": "addEventListener('beforeunload', () => {})", "worldName": "sandbox"});
        self.ask("Page.addScriptToEvaluateOnNewDocument", script);
    }

    /// `work` is in our words.
    pub fn run(&mut self, work: &[&str]) -> Duration {
        time(|| match work {
            ["eval", script] => _ = self.evaluate(script),
            ["title"] => _ = self.evaluate("document.title"),
            ["text", selector] => {
                _ = self.evaluate(&format!("document.querySelector({selector:?}).innerText"))
            }
            ["map"] => _ = self.evaluate(LIST_CONTROLS),
            ["click", selector] => {
                let at = self.evaluate(&format!(
                    "document.querySelector({selector:?}).getBoundingClientRect().toJSON()"
                ));
                let [x, y] = ["x", "y"].map(|axis| at[axis].as_f64().unwrap() + 5.0);
                let event = |kind| json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
                if self.is_attentive {
                    self.send("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": x, "y": y}));
                }
                self.send("Input.dispatchMouseEvent", event("mousePressed"));
                self.ask("Input.dispatchMouseEvent", event("mouseReleased"));
                if self.is_attentive {
                    self.evaluate("0");
                }
            }
            ["fill", selector, text] => {
                let select =
                    format!("{{ const it = document.querySelector({selector:?}); it.focus(); it.select() }}");
                self.evaluate(&format!("{select} document.execCommand('insertText', false, {text:?})"));
            }
            ["screenshot", "-o", name] => {
                let shot = self.ask("Page.captureScreenshot", json!({"optimizeForSpeed": true}));
                let png = base64::prelude::BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
                std::fs::write(self.profile.path().join(name), png).unwrap();
            }
            ["go", url] => {
                let loader = self.ask("Page.navigate", json!({"url": url}))["loaderId"].take();
                self.read_until(|it| it["params"]["name"] == "load" && it["params"]["loaderId"] == loader);
            }
            ["viewport"] => {
                let size = json!({"width": 1280, "height": 720, "deviceScaleFactor": 0, "mobile": false});
                self.ask("Emulation.setDeviceMetricsOverride", size);
            }
            ["reset"] => {
                let old = std::mem::take(&mut self.target);
                self.session = Value::Null;
                self.send("Target.createTarget", json!({"url": "about:blank"}));
                self.send("Target.closeTarget", json!({"targetId": old}));
                self.take_next_tab();
                self.ask("Storage.clearDataForOrigin", json!({"origin": "*", "storageTypes": "all"}));
            }
            other => panic!("{other:?} has no floor"),
        })
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.ask("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}))["result"]["value"].take()
    }

    fn take_next_tab(&mut self) {
        let mut attached = self.read_until(|message| message["method"] == "Target.attachedToTarget");
        self.session = attached["params"]["sessionId"].take();
        self.target = attached["params"]["targetInfo"]["targetId"].take();
        self.send("Page.enable", json!({}));
        self.send("Page.setLifecycleEventsEnabled", json!({"enabled": true}));
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut reply = self.read_until(|message| message["id"] == id);
        assert_eq!(reply["error"], Value::Null, "{method}");
        reply["result"].take()
    }

    fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let mut message = json!({"id": self.last_id, "method": method, "params": params});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes()).unwrap();
        self.last_id
    }

    fn read_until(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        let mut messages =
            self.from_chrome.by_ref().split(0).map(|it| serde_json::from_slice(&it.unwrap()).unwrap());
        messages.find(|message| is_it(message)).expect("Chrome has closed its pipe")
    }
}

impl Drop for Chrome {
    /// Chrome exits when its pipe closes.
    fn drop(&mut self) {
        self.process.stdin.take();
        let _ = self.process.wait();
    }
}
