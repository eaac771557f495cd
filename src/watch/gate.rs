//! Who may use a view: its owner's own browser, at the printed address, and no other web page.

use hyper::Request;
use hyper::header::{HOST, ORIGIN};

use crate::token::Token;

/// The part of the request's path behind the token, or why the request is refused. `is_ours` says that this user
/// holds the other end of the connection.
pub fn admit<'a, B>(request: &'a Request<B>, token: &Token, is_ours: bool) -> Result<&'a str, &'static str> {
    if !is_ours {
        return Err("only the user who started this view may connect");
    }
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header(HOST).unwrap_or_default();
    // The port is not ours to know behind `ssh -L`. Any other name could be a site's own, resolved to loopback.
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    if !["127.0.0.1", "localhost", "[::1]"].contains(&name) {
        return Err("this view answers only as 127.0.0.1 or localhost");
    }
    if header(ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return Err("other web pages may not connect");
    }
    match request.uri().path().strip_prefix('/').and_then(|path| path.split_once('/')) {
        Some((given, rest)) if token.matches(given) => Ok(rest),
        _ => Err("the token is missing or wrong: use the whole address that was printed"),
    }
}
