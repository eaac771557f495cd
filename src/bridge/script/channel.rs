//! Channels, through which a script sends messages to the client.
//!
//! A channel is a named console of its own. So a message takes no round trip, keeps its place
//! among the other events, and arrives even if the document is about to go.

use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::remote_value::Serialization;
use crate::bridge::cdp::runtime::{ConsoleApiCalled, RemoteObject};
use crate::bridge::error::{Result, invalid};
use crate::bridge::json::{parse, to_json};

/// The name of the channels' console. A page cannot guess it, so it cannot forge a message.
static CONSOLE_NAME: OnceLock<String> = OnceLock::new();

pub fn console_name() -> &'static str {
    CONSOLE_NAME.get_or_init(|| format!("channel-{:x}", RandomState::new().hash_one(0)))
}

/// Goes on with the name that the service had before an upgrade. Call it before any browser is launched.
pub fn keep_console_name(name: String) {
    CONSOLE_NAME.get_or_init(|| name);
}

/// A `script.ChannelProperties`. It goes into the page as JSON text, and comes back with each message.
#[derive(Default, Serialize, Deserialize)]
pub struct ChannelProperties {
    pub channel: Option<String>,
    #[serde(flatten)]
    pub serialization: Serialization,
}

impl ChannelProperties {
    pub fn parse(written: Value) -> Result<Self> {
        let properties: Self = parse(written)?;
        if properties.channel.is_none() {
            return Err(invalid("a channel needs a name"));
        }
        Ok(properties)
    }

    /// The JSON text, as a string value.
    pub fn to_argument(&self) -> Value {
        to_json(self).to_string().into()
    }
}

/// The source of a channel's function, given an expression for [`ChannelProperties::to_argument`].
pub fn function_source(properties: &str) -> String {
    // With a number first, the console looks for no format specifiers.
    format!("console.context('{}').debug.bind(null, 0, {properties})", console_name())
}

pub fn is_message(call: &ConsoleApiCalled) -> bool {
    call.context.starts_with(console_name())
}

/// Reads the arguments of a call that a channel's function made: its properties, and the message.
pub fn read_message(arguments: Vec<RemoteObject>) -> (ChannelProperties, RemoteObject) {
    let mut arguments = arguments.into_iter().skip(1);
    let properties = arguments.next().and_then(|text| serde_json::from_str(text.as_str()?).ok());
    let undefined = || RemoteObject { r#type: "undefined".into(), ..RemoteObject::default() };
    (properties.unwrap_or_default(), arguments.next().unwrap_or_else(undefined))
}
