//! The request and the reply. Both sides ignore fields that they do not know.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Error, Kind, LaunchRequest, Notice, Result};

/// Raised only when an older peer would misread a message.
pub const PROTOCOL: u32 = 1;

/// That of a request for a kind of session, which a service of the first protocol would pass over.
const PROTOCOL_WITH_KINDS: u32 = 2;

/// That of a request that names a page, a browser to attach to, a profile or what the browser may reach.
pub const NEWEST_PROTOCOL: u32 = 3;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// A command's arguments, by the names in its definition.
pub type Args = serde_json::Map<String, Value>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub protocol: u32,
    /// The command's words, such as `find role`.
    pub command: String,
    #[serde(default)]
    pub args: Args,
    pub session: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
    /// Where the client stands; relative paths in `args` start here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// If the request creates the session, it ends with the process of this pid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<i32>,
    /// The session serves this one request and is gone before the reply is sent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub oneshot: bool,
    /// The connection gets a session of its own, and after the reply carries the JSON lines of the
    /// protocol that `command` names. The session ends with the connection.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stream: bool,
    #[serde(default)]
    pub launch: LaunchRequest,
    #[serde(default, skip_serializing_if = "Kind::is_unset")]
    pub kind: Kind,
    /// The id of the page that the command is for, in place of the current one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
    /// The client reads past lines that have [`Reply::progress`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub takes_progress: bool,
}

impl Request {
    pub fn service_status() -> Self {
        Self {
            protocol: PROTOCOL,
            command: "service status".into(),
            session: "default".into(),
            ..Self::default()
        }
    }

    /// Call it last, since it also names the protocol that the request needs.
    pub fn with_kind(self, kind: Kind) -> Self {
        let steps = self.args.get("steps").and_then(Value::as_array);
        let names_page =
            self.page.is_some() || steps.into_iter().flatten().any(|step| step["page"].is_string());
        let protocol = if names_page || self.launch.is_newer() {
            NEWEST_PROTOCOL
        } else if kind.is_light() || kind.parent().is_some() {
            PROTOCOL_WITH_KINDS
        } else {
            PROTOCOL
        };
        Self { protocol, kind, ..self }
    }

    /// Bounded, so that no deadline's arithmetic overflows whatever a client sends.
    pub fn timeout(&self) -> Duration {
        self.timeout_ms.map_or(DEFAULT_TIMEOUT, |ms| Duration::from_millis(ms.min(1 << 35)))
    }
}

/// One of the `steps` of a batch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub command: String,
    #[serde(default)]
    pub args: Args,
    #[serde(default)]
    pub timeout_ms: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
}

/// What a command produced.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    /// The answer as people and scripts read it.
    pub text: String,
    /// The answer as JSON. `None` means that it is `text`, so large text crosses the socket once.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub data: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// The command worked and its answer is "no": the CLI prints it and exits 1.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub negative: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub mime: String,
    pub base64: String,
}

impl Outcome {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn new(text: impl Into<String>, data: Value) -> Self {
        Self { text: text.into(), data: Some(data), ..Self::default() }
    }

    /// The answer as JSON, whichever field holds it.
    pub fn json(&self) -> Value {
        self.data.clone().unwrap_or_else(|| Value::String(self.text.clone()))
    }
}

/// Keeps an explicit `null` apart from an absent field.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    /// With an error, what was done before it: the steps of a batch.
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
    /// The service is on its way out and did not accept the request, so it is safe to send again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub leaving: bool,
    /// What the person has to know while the command waits. Such a line is not the reply, which follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<Progress>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Progress {
    Message(String),
    /// Nobody would see a handoff, so its client is to start a view.
    Unwatched {
        unwatched: bool,
    },
}

impl Reply {
    /// A notice that the error repeats is left out.
    pub fn new(result: Result<Outcome>, mut notices: Vec<Notice>) -> Self {
        if let Err(error) = &result {
            notices.retain(|notice| !error.message.contains(&notice.message));
        }
        match result {
            Ok(outcome) => Self { outcome, notices, ..Self::default() },
            Err(error) => Self { error: Some(error), notices, ..Self::default() },
        }
    }

    pub fn into_result(self) -> Result<Outcome> {
        self.error.map_or(Ok(self.outcome), Err)
    }
}

impl From<Result<Outcome>> for Reply {
    fn from(result: Result<Outcome>) -> Self {
        Self::new(result, Vec::new())
    }
}

/// Session names become directory names, so they are kept to a safe alphabet.
pub fn check_session_name(name: &str) -> Result<()> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if (1..=64).contains(&name.len()) && name.chars().all(allowed) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "invalid session name {name:?}: use letters, digits, '-' and '_', 64 at most"
    )))
}
