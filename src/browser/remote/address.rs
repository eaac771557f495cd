//! A remote end's URL and headers. They hold keys, so only the origin is ever shown.

use std::fmt;

use base64::Engine;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::handshake::client::Request;
use ureq::http::{HeaderMap, HeaderName, HeaderValue};
use url::{Host, Url};

use crate::wire::{Error, Result};

/// Shorter values, such as the `1` of `?v=1`, are no keys, and hiding them would garble messages.
const SHORTEST_KEY: usize = 4;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Address {
    /// Without a user and password, which have become a header.
    url: Url,
    headers: Vec<(String, String)>,
    /// Every text that must not be repeated, longest first.
    keys: Vec<String>,
}

impl Address {
    pub fn parse(url: &str, headers: &[String]) -> Result<Self> {
        let is_known = |url: &Url| matches!(url.scheme(), "ws" | "wss" | "http" | "https");
        let url = Url::parse(url.trim()).ok().filter(is_known).ok_or_else(|| {
            Error::invalid("invalid remote URL: use ws://, wss://, http:// or https:// and a host")
        })?;
        let header = |line: &String| {
            let (name, value) = line.split_once(':').map(|(name, value)| (name.trim(), value.trim()))?;
            let is_valid = HeaderName::try_from(name).is_ok() && HeaderValue::try_from(value).is_ok();
            is_valid.then(|| (name.to_owned(), value.to_owned()))
        };
        let headers = headers.iter().map(header).collect::<Option<_>>().ok_or_else(|| {
            Error::invalid("invalid header for the remote browser: use \"Name: value\", on one line")
        })?;
        Ok(Self::new(url, headers, Vec::new()))
    }

    fn new(mut url: Url, mut headers: Vec<(String, String)>, mut keys: Vec<String>) -> Self {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (user, password) = (url.username(), url.password().unwrap_or_default());
        if !user.is_empty() || !password.is_empty() {
            let login = base64::prelude::BASE64_STANDARD.encode(decoded(&format!("{user}:{password}")));
            headers.insert(0, ("Authorization".into(), format!("Basic {login}")));
        }
        let query = url.query().unwrap_or_default().split('&');
        let in_url = query.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        keys.extend(in_url.chain([user, password]).flat_map(|key| [key.to_owned(), decoded(key)]));
        keys.extend(headers.iter().flat_map(|(_, value)| value.rsplit([' ', '=']).map(String::from)));
        keys.retain(|key| key.len() >= SHORTEST_KEY && !matches!(key.as_str(), "Basic" | "Bearer"));
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        let _ = (url.set_username(""), url.set_password(None));
        url.set_fragment(None);
        Self { url, headers, keys }
    }

    pub fn is_websocket(&self) -> bool {
        self.url.scheme().starts_with("ws")
    }

    pub fn is_same_place(&self, other: &Self) -> bool {
        self.url == other.url
    }

    pub fn is_browserstack(&self) -> bool {
        self.url.domain().is_some_and(|domain| domain.ends_with(".browserstack.com"))
    }

    pub fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }

    /// The same place, spoken to as a WebSocket.
    pub fn as_websocket(&self) -> Self {
        let mut socket = self.clone();
        let _ = socket.url.set_scheme(&self.url.scheme().replace("http", "ws"));
        socket
    }

    /// Where a WebDriver server takes requests for a session.
    pub fn sessions(&self) -> Self {
        let is_there = self.url.path().trim_end_matches('/').ends_with("/session");
        self.below((!is_there).then_some("session"))
    }

    pub fn below<'a>(&self, segments: impl IntoIterator<Item = &'a str>) -> Self {
        let mut below = self.clone();
        let _ = below.url.path_segments_mut().map(|mut path| _ = path.pop_if_empty().extend(segments));
        below
    }

    /// The WebSocket that this server named. The headers go along only to the same host, and never
    /// from TLS to plain text.
    pub fn referral(&self, url: &str) -> Option<Self> {
        let mut url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "ws" | "wss"))?;
        // A server behind a TLS proxy does not know that it is.
        if self.url.scheme() == "https" && (url.host(), url.port()) == (self.url.host(), self.url.port()) {
            url.set_scheme("wss").ok()?;
        }
        let is_trusted =
            url.host() == self.url.host() && (url.scheme() == "wss" || self.url.scheme() == "http");
        Some(Self::new(url, if is_trusted { self.headers.clone() } else { Vec::new() }, self.keys.clone()))
    }

    /// For the request itself, and nothing else.
    pub fn secret_url(&self) -> &str {
        self.url.as_str()
    }

    /// Of two with one name, the later counts.
    pub fn secret_headers(&self) -> HeaderMap {
        let mut map = HeaderMap::new();
        for (name, value) in &self.headers {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
                map.insert(name, value);
            }
        }
        map
    }

    /// The request that opens its WebSocket.
    pub fn handshake(&self) -> Result<Request, &'static str> {
        let mut request = self.secret_url().into_client_request().map_err(|_| "the URL is not valid")?;
        request.headers_mut().extend(self.secret_headers());
        Ok(request)
    }

    /// For text from the remote end, which may quote the request.
    pub fn redact(&self, text: &str) -> String {
        self.keys.iter().fold(text.into(), |text: String, key| text.replace(key, "***"))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url.origin().ascii_serialization())
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_session_path_is_added_once_and_the_query_kept() {
        for given in
            ["http://a.test/wd/hub?k=1", "http://a.test/wd/hub/?k=1", "http://a.test/wd/hub/session?k=1"]
        {
            let address = Address::parse(given, &[]).unwrap();
            assert_eq!(address.sessions().secret_url(), "http://a.test/wd/hub/session?k=1");
        }
    }

    #[test]
    fn headers_follow_a_referral_only_to_the_same_host_and_over_tls() {
        let address = Address::parse("https://ann:pw@a.test", &[]).unwrap();
        let count = |url| address.referral(url).unwrap().secret_headers().len();
        assert_eq!(["wss://a.test:9/x", "wss://b.test/x", "ws://a.test:9/x"].map(count), [1, 0, 0]);
    }
}
