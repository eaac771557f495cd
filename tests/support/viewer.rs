//! `vibium watch`, and a client that says to it what its page would.

use std::io::{BufRead, BufReader, ErrorKind};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use super::{Home, Running, WAIT_LIMIT};

pub struct Watch {
    pub url: url::Url,
    process: Running,
}

impl Watch {
    pub fn start(home: &Home) -> Self {
        let mut process = home.spawn(&["watch", "--no-open", "--json"]);
        let mut line = String::new();
        BufReader::new(process.child().stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let greeting: Value = serde_json::from_str(&line).unwrap();
        Self { process, url: greeting["url"].as_str().unwrap().parse().unwrap() }
    }

    pub fn pid(&mut self) -> i32 {
        self.process.pid()
    }
}

pub struct Viewer {
    socket: WebSocket<TcpStream>,
    /// The sessions as it was last told them.
    pub sessions: Value,
    /// Every item of a timeline that it has been sent.
    pub timeline: Vec<Value>,
    /// Whether it asks for the next picture when it has got one.
    pub takes_pictures: bool,
}

impl Viewer {
    /// Returns once it has been told of the sessions.
    pub fn connect(url: &url::Url) -> Self {
        let stream = TcpStream::connect(url.authority()).unwrap();
        stream.set_nodelay(true).unwrap();
        let (socket, _) =
            tungstenite::client(format!("ws://{}{}socket", url.authority(), url.path()), stream).unwrap();
        let mut viewer = Self { socket, sessions: Value::Null, timeline: Vec::new(), takes_pictures: true };
        viewer.next("sessions");
        viewer
    }

    pub fn send(&mut self, message: Value) {
        self.socket.send(Message::text(message.to_string())).unwrap();
    }

    pub fn open(&mut self, session: &str) {
        self.send(json!({"type": "look", "visible": true, "open": session, "tiles": []}));
    }

    /// The next message, if one comes in time.
    pub fn read(&mut self, patience: Duration) -> Option<Value> {
        let give_up = Instant::now() + patience;
        let message: Value = loop {
            let left = give_up.checked_duration_since(Instant::now()).filter(|left| !left.is_zero())?;
            self.socket.get_ref().set_read_timeout(Some(left)).unwrap();
            match self.socket.read() {
                Ok(Message::Text(text)) => break serde_json::from_str(&text).unwrap(),
                Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return None,
                other => drop(other.unwrap()),
            }
        };
        match message["type"].as_str().unwrap() {
            "sessions" => self.sessions = message["sessions"].clone(),
            "timeline" => self.timeline.extend(message["items"].as_array().unwrap().iter().cloned()),
            "picture" if self.takes_pictures => {
                self.send(json!({"type": "seen", "session": message["session"]}))
            }
            _ => {}
        }
        Some(message)
    }

    /// Reads until `check` gives something for the viewer and its latest message.
    #[track_caller]
    fn read_until<T>(&mut self, what: &str, mut check: impl FnMut(&Self, Value) -> Option<T>) -> T {
        let (started, mut message) = (Instant::now(), Value::Null);
        loop {
            if let Some(found) = check(self, message) {
                return found;
            }
            let next = self.read(WAIT_LIMIT.saturating_sub(started.elapsed()));
            message =
                next.unwrap_or_else(|| panic!("no {what} in {} and {:?}", self.sessions, self.timeline));
        }
    }

    #[track_caller]
    pub fn next(&mut self, kind: &str) -> Value {
        self.read_until(kind, |_, message| (message["type"] == kind).then_some(message))
    }

    /// The session `name`, once `holds` is true of it.
    #[track_caller]
    pub fn await_session(&mut self, name: &str, holds: impl Fn(&Value) -> bool) -> Value {
        self.read_until("such session", |viewer, _| {
            viewer
                .sessions
                .as_array()?
                .iter()
                .find(|session| session["name"] == name && holds(session))
                .cloned()
        })
    }

    /// The first item of the timeline whose JSON has every one of `parts`.
    #[track_caller]
    pub fn await_item(&mut self, parts: &[&str]) -> Value {
        self.read_until(&format!("item with {parts:?}"), |viewer, _| {
            viewer
                .timeline
                .iter()
                .find(|item| parts.iter().all(|part| item.to_string().contains(part)))
                .cloned()
        })
    }

    #[track_caller]
    pub fn take_over(&mut self, session: &str) {
        self.await_session(session, |_| true);
        self.open(session);
        self.send(json!({"type": "take", "session": session}));
        self.await_item(&["a person took over"]);
        self.timeline.clear();
    }

    pub fn gesture(&mut self, gesture: Value) {
        self.send(json!({"type": "gesture", "gesture": gesture, "modifiers": ""}));
    }

    pub fn press(&mut self, key: &str) {
        [true, false]
            .into_iter()
            .for_each(|down| self.gesture(json!({"kind": "key", "key": key, "down": down})));
    }

    /// Presses "Done" or "Cancel" once the session asks. Returns what it had asked.
    #[track_caller]
    pub fn answer(&mut self, session: &str, is_done: bool) -> Value {
        let handoff = self.await_session(session, |it| !it["handoff"].is_null())["handoff"].take();
        self.send(json!({"type": "answer", "session": session, "since": handoff["since"], "done": is_done}));
        handoff
    }
}
