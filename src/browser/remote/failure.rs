//! Puts a remote end's refusal into words.

use tokio_tungstenite::tungstenite;
use ureq::http::StatusCode;

pub fn of_socket(error: tungstenite::Error) -> String {
    match error {
        tungstenite::Error::Http(response) => refusal(response.status()),
        tungstenite::Error::Io(reason) => reason.to_string(),
        tungstenite::Error::Tls(reason) => reason.to_string(),
        _ => "it does not answer as a WebSocket server".into(),
    }
}

pub fn refusal(status: StatusCode) -> String {
    let advice = match status.as_u16() {
        401 | 403 => "; check VIBIUM_CONNECT_API_KEY, --connect-header or remote.headers",
        300..=399 => "; redirects are not followed, so give the final URL",
        _ => "; check the URL",
    };
    format!("it answered HTTP {status}{advice}")
}

/// The start of a server's message, on one line. The rest tends to be a stack trace.
pub fn gist(message: &str) -> String {
    let lines: Vec<_> = message.lines().take(2).map(str::trim).collect();
    lines.join(" ").chars().filter(|c| !c.is_control()).take(400).collect()
}
