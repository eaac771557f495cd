//! A browser that is only a few lists. It has tabs and cookies, and knows one script: `wait MS`.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use crate::bidi::{Connection, Link, Vendor};
use crate::browser::Instance;
use crate::sync::Locked;
use crate::wire::Result;

/// Clones are the same browser.
#[derive(Clone, Default)]
pub struct FakeBrowser {
    state: Arc<Mutex<State>>,
    ended: CancellationToken,
}

#[derive(Default)]
struct State {
    to_service: Option<UnboundedSender<Value>>,
    /// The address of each tab. Its index is its id.
    tabs: Vec<String>,
    cookies: Vec<Value>,
    /// Every command so far, as its method and its parameters.
    received: Vec<(String, Value)>,
    is_frozen: bool,
}

impl FakeBrowser {
    pub fn crash(&self) {
        self.state.locked().to_service = None;
        self.ended.cancel();
    }

    pub fn freeze(&self) {
        self.state.locked().is_frozen = true;
    }

    pub fn is_running(&self) -> bool {
        !self.ended.is_cancelled()
    }

    pub fn emit(&self, method: &str, params: Value) {
        self.send(json!({"type": "event", "method": method, "params": params}));
    }

    pub fn tabs(&self) -> Vec<String> {
        self.state.locked().tabs.clone()
    }

    pub fn cookie_names(&self) -> Vec<Value> {
        self.state.locked().cookies.iter().map(|cookie| cookie["name"].clone()).collect()
    }

    /// As a page does, with no event.
    pub fn set_cookie(&self, name: &str) {
        let value = json!({"type": "string", "value": "1"});
        self.state
            .locked()
            .cookies
            .push(json!({"name": name, "value": value, "domain": "shop.test", "path": "/"}));
    }

    /// The parameters of each command called `method` so far.
    pub fn received(&self, method: &str) -> Vec<Value> {
        let state = self.state.locked();
        state.received.iter().filter(|(each, _)| each == method).map(|(_, params)| params.clone()).collect()
    }

    /// The scripts of the form `wait MS` that it has begun.
    pub fn scripts(&self) -> Vec<String> {
        let sources = self.received("script.evaluate").into_iter();
        let sources = sources.filter_map(|params| params["expression"].as_str().map(String::from));
        sources.filter(|source| source.starts_with("wait ")).collect()
    }

    /// Shows `url` in a tab, with the events of a navigation.
    pub fn navigate(&self, tab: &str, url: &str) {
        self.state.locked().tabs[tab.parse::<usize>().unwrap()] = url.into();
        for event in ["browsingContext.navigationStarted", "browsingContext.load"] {
            self.emit(event, json!({"context": tab, "navigation": url, "url": url}));
        }
    }

    fn send(&self, message: Value) {
        self.state.locked().to_service.iter().for_each(|to_service| drop(to_service.send(message.clone())));
    }

    async fn answer(self, command: Value) {
        let (method, params) = (command["method"].as_str().unwrap(), &command["params"]);
        if self.state.locked().is_frozen {
            return;
        }
        self.state.locked().received.push((method.into(), params.clone()));
        if let Some(ms) = params["expression"].as_str().and_then(|source| source.strip_prefix("wait ")) {
            tokio::time::sleep(Duration::from_millis(ms.parse().unwrap())).await;
        }
        let result = self.carry_out(method, params);
        self.send(json!({"id": command["id"], "type": "success", "result": result}));
    }

    fn carry_out(&self, method: &str, params: &Value) -> Value {
        if method == "browsingContext.navigate" {
            self.navigate(params["context"].as_str().unwrap(), params["url"].as_str().unwrap());
        }
        let mut state = self.state.locked();
        match method {
            "browsingContext.getTree" => {
                let info = |(index, url): (usize, &String)| json!({"context": index.to_string(), "url": url});
                json!({"contexts": state.tabs.iter().enumerate().map(info).collect::<Value>()})
            }
            "browsingContext.create" => {
                state.tabs.push("about:blank".into());
                json!({"context": (state.tabs.len() - 1).to_string()})
            }
            "storage.getCookies" => json!({"cookies": state.cookies}),
            "storage.setCookie" => {
                state.cookies.push(params["cookie"].clone());
                json!({})
            }
            "script.evaluate" | "script.callFunction" => {
                json!({"type": "success", "result": {"type": "null"}})
            }
            _ => json!({}),
        }
    }
}

#[async_trait]
impl Instance for FakeBrowser {
    async fn connect(&mut self, _: Duration) -> Result<Connection> {
        let (near, Link { tx, mut rx }) = Link::pair();
        *self.state.locked() =
            State { to_service: Some(tx), tabs: vec!["about:blank".into()], ..State::default() };
        let browser = self.clone();
        tokio::spawn(async move {
            while let Some(command) = rx.recv().await {
                tokio::spawn(browser.clone().answer(command));
            }
        });
        Ok(Connection::new(near, Vendor::Bridge(crate::bidi::Presence::Unseen)))
    }

    async fn ended(&self) -> String {
        self.ended.cancelled().await;
        "the browser was killed".into()
    }

    async fn close(self: Box<Self>, _: Duration) -> usize {
        self.crash();
        0
    }
}
