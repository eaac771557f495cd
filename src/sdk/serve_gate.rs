//! Who may connect to `serve`: this user's programs, and no web page. Whoever drives a browser can
//! read its owner's files.

use std::net::SocketAddr;

use tokio_tungstenite::tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::StatusCode;

use crate::os;
use crate::token::Token;

pub enum Gate {
    /// The kernel tells who owns the other end of a connection.
    SameUser,
    /// Where it does not, the URL holds a secret.
    Token(Token),
}

/// The verdict on one handshake.
pub struct Check<'a> {
    gate: &'a Gate,
    client: SocketAddr,
    server: SocketAddr,
}

impl Gate {
    pub fn new() -> std::io::Result<Self> {
        if os::has_socket_tables() { Ok(Self::SameUser) } else { Token::new().map(Self::Token) }
    }

    pub fn url(&self, address: SocketAddr) -> String {
        match self {
            Self::SameUser => format!("ws://{address}/session"),
            Self::Token(token) => format!("ws://{address}/session?token={token}"),
        }
    }

    pub fn check(&self, client: SocketAddr, server: SocketAddr) -> Check<'_> {
        Check { gate: self, client, server }
    }
}

impl Check<'_> {
    fn objection(&self, request: &Request) -> Option<&'static str> {
        // Every browser sends it with a page's WebSocket, and a page cannot leave it out.
        if request.headers().contains_key("origin") {
            return Some("web pages may not connect: the request has an Origin header");
        }
        match self.gate {
            Gate::SameUser => (!os::is_own_connection(self.client, self.server))
                .then_some("only the user who runs `vibium serve` may connect"),
            Gate::Token(token) => (!request
                .uri()
                .query()
                .and_then(|query| query.strip_prefix("token="))
                .is_some_and(|it| token.matches(it)))
            .then_some("the token is missing or wrong: use the whole URL that `vibium serve` printed"),
        }
    }
}

impl Callback for Check<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let Some(objection) = self.objection(request) else { return Ok(response) };
        let mut refusal = ErrorResponse::new(Some(format!("{objection}\n")));
        *refusal.status_mut() = StatusCode::FORBIDDEN;
        Err(refusal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loopback(port: u16) -> SocketAddr {
        ([127, 0, 0, 1], port).into()
    }

    #[test]
    fn only_the_printed_url_passes_a_token() {
        let gate = Gate::Token(Token::new().unwrap());
        let passes = |url: &str| {
            let request = Request::get(url).body(()).unwrap();
            gate.check(loopback(1024), loopback(9515)).objection(&request).is_none()
        };
        assert!(passes(&gate.url(loopback(9515))));
        assert!(!passes(&Gate::Token(Token::new().unwrap()).url(loopback(9515))));
        assert!(!passes("ws://127.0.0.1:9515/session"));
    }
}
