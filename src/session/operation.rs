//! What a front end can ask of a session.

use serde_json::Value;

use crate::command::library::{Method, Params};
use crate::command::{Command, Spec};

pub enum Operation {
    /// Only starts the browser, for the command of this definition.
    Start(&'static Spec),
    /// A command of the CLI or MCP, which [`crate::command::check`] has passed.
    Command(&'static Spec, Command),
    /// A method of the client libraries. Its result is the outcome's data.
    Method(&'static Method, Params),
    /// A client's own BiDi command. Its result is the outcome's data.
    Bidi {
        method: String,
        params: Value,
        /// Put a blank tab in the place of the last one if the client closes it, so that the browser stays.
        keeps_a_tab: bool,
    },
    /// What the `acceptInsecureCerts` capability asks for, in a browser that already runs.
    AcceptInsecureCerts,
}

impl Operation {
    /// Its label in the metrics. A client can choose any BiDi method, so those share one.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Start(spec) | Self::Command(spec, _) => spec.name,
            Self::Method(method, _) => method.name,
            Self::Bidi { .. } | Self::AcceptInsecureCerts => "bidi",
        }
    }
}
