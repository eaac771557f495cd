//! A BiDi client that writes down what it is told, less whatever differs from run to run.

use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;

use super::fields::Fields;
use super::site::Site;
use crate::bidi::{Connection, Error, Listening};
use crate::sync::Locked;

const PATIENCE: Duration = Duration::from_secs(60);

/// Each endpoint makes these up. The transcript numbers them as they first appear.
const IDS: &str = "context parent originalOpener navigation realm sharedId handle internalId request \
                   intercept intercepts script subscription collector userContext download";

/// Times, sizes on the wire, what the specification leaves to the endpoint, and what it deprecates.
const LEFT_OUT: &str = "timestamp timings clientWindow stackTrace lineNumber columnNumber headers \
    headersSize cookies bytesReceived bodySize content initiator initiatorType destination protocol";

pub struct Client {
    pub bidi: Connection,
    pub site: Site,
    /// The first tab.
    pub tab: String,
    /// Events that have come and that nothing has taken yet.
    events: watch::Sender<Vec<(String, Value)>>,
    /// The name of the case that is running, if the scenario has several.
    case: Mutex<String>,
    transcript: Mutex<Vec<String>>,
    ids: Mutex<Vec<String>>,
    _listening: Listening,
}

async fn in_time<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(|_| panic!("{what} never came"))
}

impl Client {
    pub async fn new(bidi: Connection, site: Site) -> Self {
        let events = watch::Sender::new(Vec::new());
        let inbox = events.clone();
        let _listening = bidi.listen(move |event| {
            inbox.send_modify(|all| all.push((event.method.clone(), event.params.clone())))
        });
        let tree =
            in_time("the first tab", bidi.send_raw("browsingContext.getTree", json!({}))).await.unwrap();
        let tab = tree["contexts"][0].text("context").into();
        Self {
            bidi,
            site,
            tab,
            events,
            case: Mutex::default(),
            transcript: Mutex::default(),
            ids: Mutex::default(),
            _listening,
        }
    }

    pub fn transcript(&self) -> Vec<String> {
        self.transcript.locked().clone()
    }

    /// Starts a named case. The name heads each later line of the transcript, and a failed test's
    /// output ends with the case that was running.
    pub fn case(&self, name: &str) {
        println!("case: {name}");
        *self.case.locked() = format!("[{name}] ");
    }

    pub fn record(&self, what: &str, value: &Value) {
        let line = format!("{}{what} {}", self.case.locked(), self.normalize("", value));
        println!("{line}");
        self.transcript.locked().push(line);
    }

    fn normalize(&self, key: &str, value: &Value) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.normalize(key, item)).collect(),
            Value::Object(fields) => {
                let is_noise = |key: &str| match key {
                    "cookies" if fields.contains_key("partitionKey") => false,
                    // chromedriver has begun to add it to events, ahead of the specification.
                    "userContext" => !fields.contains_key("children") && fields.len() > 1,
                    _ => key.starts_with("goog:") || LEFT_OUT.split_whitespace().any(|noise| noise == key),
                };
                let mut kept: Vec<_> = fields.iter().filter(|(key, _)| !is_noise(key)).collect();
                kept.sort_by_key(|(key, _)| *key);
                kept.into_iter().map(|(key, value)| (key, self.normalize(key, value))).collect()
            }
            Value::String(id) if IDS.split_whitespace().any(|name| name == key) && id != "default" => {
                let mut ids = self.ids.locked();
                if !ids.contains(id) {
                    ids.push(id.clone());
                }
                format!("#{}", ids.iter().take_while(|known| *known != id).count()).into()
            }
            Value::Number(number) => json!(number.as_f64()),
            _ => value.clone(),
        }
    }

    /// Sends at once, and leaves the answer out of the transcript.
    pub fn attempt<'a>(
        &self,
        method: &'a str,
        params: Value,
    ) -> impl Future<Output = Result<Value, Error>> + use<'a> {
        in_time(method, self.bidi.send_raw(method, params))
    }

    /// A command that has to succeed, and is not written down.
    pub async fn quietly(&self, method: &str, params: Value) -> Value {
        self.attempt(method, params).await.unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// Writes down the result or the error's code, and returns the same.
    pub async fn send(&self, method: &str, params: Value) -> Value {
        let answer = self.attempt(method, params).await.unwrap_or_else(|error| match error {
            Error::Remote { code, .. } => code.as_str().into(),
            other => panic!("{method}: {other}"),
        });
        self.record(method, &answer);
        answer
    }

    pub async fn subscribe(&self, events: &[&str]) {
        self.quietly("session.subscribe", json!({"events": events})).await;
    }

    /// Waits for an event and takes it, leaving any others.
    pub async fn event(&self, method: &str) -> Value {
        let position = |all: &Vec<(String, Value)>| all.iter().position(|(name, _)| name == method);
        drop(in_time(method, self.events.subscribe().wait_for(|all| position(all).is_some())).await);
        let mut taken = Value::Null;
        self.events.send_modify(|all| taken = all.remove(position(all).unwrap()).1);
        taken
    }

    /// Waits for an event, and writes it down with all that came before it.
    pub async fn events_until(&self, method: &str) -> Value {
        loop {
            drop(in_time(method, self.events.subscribe().wait_for(|all| !all.is_empty())).await);
            let mut next = Default::default();
            self.events.send_modify(|all| next = all.remove(0));
            let (name, params): (String, Value) = next;
            self.record(&name, &params);
            if name == method {
                return params;
            }
        }
    }

    /// Takes the events that have come so far.
    pub fn take_events(&self) -> Vec<(String, Value)> {
        self.events.send_replace(Vec::new())
    }

    pub async fn go(&self, url: &str) {
        self.quietly(
            "browsingContext.navigate",
            json!({"context": self.tab, "url": url, "wait": "complete"}),
        )
        .await;
    }

    pub async fn open(&self, html: &str) {
        self.go(&self.site.page(html)).await;
    }

    pub fn script(&self, context: &str, expression: &str) -> Value {
        json!({
            "expression": expression,
            "target": {"context": context},
            "awaitPromise": true,
            "userActivation": true,
        })
    }

    /// The remote value of an expression that must not throw.
    pub async fn eval_in(&self, context: &str, expression: &str) -> Value {
        let mut answer = self.quietly("script.evaluate", self.script(context, expression)).await;
        assert_eq!(answer["type"], "success", "{expression}: {answer}");
        answer.take_field("result")
    }

    pub async fn eval(&self, expression: &str) -> Value {
        self.eval_in(&self.tab, expression).await
    }

    /// Writes down what an expression comes to, and returns it if it is a primitive.
    pub async fn observe(&self, expression: &str) -> Value {
        let mut value = self.eval(expression).await;
        self.record(expression, &value);
        value.take_field("value")
    }

    /// The ids of a context's frames.
    pub async fn frames(&self, context: &str) -> Vec<String> {
        let tree = self.quietly("browsingContext.getTree", json!({"root": context})).await;
        tree["contexts"][0].list("children").iter().map(|child| child.text("context").into()).collect()
    }

    pub fn mouse(&self, context: &str, actions: Value) -> Value {
        json!({"context": context, "actions": [{"type": "pointer", "id": "mouse", "actions": actions}]})
    }

    pub fn click(&self, context: &str, x: u32, y: u32) -> impl Future<Output = Result<Value, Error>> + use<> {
        let actions = json!([
            {"type": "pointerMove", "x": x, "y": y},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]);
        self.attempt("input.performActions", self.mouse(context, actions))
    }
}
