//! MCP's transport over standard input and output. rmcp's own transport silently drops a line that it
//! cannot parse, such as one with a lone surrogate, and the caller would then wait for ever.

use std::io::{self, BufRead, Write};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, JsonRpcError, ProtocolVersion, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::wire::frame;

const IMPLICIT_INITIALIZE_ID: &str = "vibium:initialize";

pub struct Stdio(mpsc::UnboundedReceiver<ClientJsonRpcMessage>);

impl Stdio {
    pub fn open() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        std::thread::spawn(move || {
            let lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
            let mut is_initialized = false;
            for line in lines.filter(|line| !line.trim_ascii().is_empty()) {
                let handshake =
                    if is_initialized { Vec::new() } else { implicit_handshake(&line, &mut is_initialized) };
                for message in handshake.into_iter().chain(read(&line)) {
                    let _ = sender.send(message);
                }
            }
        });
        Self(receiver)
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        mut message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        // rmcp uses the method's name as the message, where JSON-RPC specifies "Method not found".
        if let ServerJsonRpcMessage::Error(JsonRpcError { error, .. }) = &mut message
            && error.code == ErrorCode::METHOD_NOT_FOUND
        {
            error.data = Some(std::mem::replace(&mut error.message, "Method not found".into()).into());
        }
        let answers_implicit_initialize = matches!(&message, ServerJsonRpcMessage::Response(it) if it.id.to_string() == IMPLICIT_INITIALIZE_ID);
        std::future::ready(if answers_implicit_initialize { Ok(()) } else { write(&message) })
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write(message: &impl serde::Serialize) -> io::Result<()> {
    let line = frame::encode(message).map_err(io::Error::other)?;
    io::stdout().lock().write_all(&line)
}

/// Parses a line. An invalid one is answered with a JSON-RPC error here, and gives `None`.
fn read(line: &[u8]) -> Option<ClientJsonRpcMessage> {
    let refuse = |id: &Value, code: ErrorCode, message: &str| {
        let mut answer = json!({"jsonrpc": "2.0", "error": {"code": code, "message": message}});
        if !id.is_null() {
            answer["id"] = id.clone();
        }
        let _ = write(&answer);
    };
    let Ok(mut value) = crate::bidi::json::parse(line) else {
        refuse(&Value::Null, ErrorCode::PARSE_ERROR, "Parse error");
        return None;
    };
    if value["method"] == "initialize" {
        complete_initialize(&mut value["params"]);
    }
    // Nothing may answer a notification.
    let (id, is_notification) = (value["id"].clone(), value["method"].is_string() && value["id"].is_null());
    let message = serde_json::from_value(value).ok();
    if message.is_none() && !is_notification {
        refuse(&id, ErrorCode::INVALID_REQUEST, "Invalid request");
    }
    message
}

/// Makes up the handshake for a client that asks for tools without `initialize`, which Vibium allows. A
/// request that names its protocol version needs none.
fn implicit_handshake(line: &[u8], is_initialized: &mut bool) -> Vec<ClientJsonRpcMessage> {
    let request = crate::bidi::json::parse(line).unwrap_or_default();
    let is_for_tools = request["method"].as_str().is_some_and(|method| method.starts_with("tools/"));
    *is_initialized = is_for_tools || request["method"] == "initialize";
    if !is_for_tools || !request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].is_null() {
        return Vec::new();
    }
    let initialize = json!({"jsonrpc": "2.0", "id": IMPLICIT_INITIALIZE_ID, "method": "initialize"});
    let done = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    [initialize, done].iter().filter_map(|message| read(message.to_string().as_bytes())).collect()
}

/// Fills in the fields that an `initialize` lacks, since Vibium does not require them.
fn complete_initialize(params: &mut Value) {
    let mut whole = json!({
        "protocolVersion": ProtocolVersion::V_2024_11_05,
        "capabilities": {},
        "clientInfo": {"name": "unknown", "version": "0"},
    });
    for (key, value) in params.as_object().into_iter().flatten() {
        whole[key] = value.clone();
    }
    *params = whole;
}
