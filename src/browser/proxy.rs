//! The proxy of `--proxy`.

use std::collections::BTreeMap;
use std::fmt;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::bidi::protocol::network::Credentials;
use crate::wire::{Code, Error, Result};

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Proxy {
    /// `http`, `https`, `socks4` or `socks5`.
    pub scheme: String,
    /// As a URL spells it.
    pub host: String,
    pub port: u16,
    pub login: Option<Credentials>,
    /// The hosts that are reached directly.
    pub bypass: Vec<String>,
}

impl Proxy {
    /// The errors do not quote `url`, which may hold a password.
    pub fn parse(url: &str, bypass: Option<&str>) -> Result<Self> {
        let invalid = || {
            Error::invalid(
                "invalid proxy: use [SCHEME://][USER:PASSWORD@]HOST:PORT, with http, https, socks4 or socks5",
            )
        };
        let url = url.trim();
        let url = Url::parse(&if url.contains("://") { url.into() } else { format!("http://{url}") })
            .map_err(|_| invalid())?;
        let scheme = match url.scheme() {
            "socks" | "socks5h" => "socks5",
            scheme @ ("http" | "https" | "socks4" | "socks5") if matches!(url.path(), "" | "/") => scheme,
            _ => return Err(invalid()),
        };
        let host = url.host_str().filter(|host| is_pattern(host)).ok_or_else(invalid)?;
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = (!url.username().is_empty()).then(|| Credentials {
            username: decoded(url.username()),
            password: decoded(url.password().unwrap_or_default()),
        });
        if login.is_some() && scheme.starts_with("socks") {
            return Err(Error::new(
                Code::Unsupported,
                "the browser cannot log in to a SOCKS proxy; use an HTTP one",
            ));
        }
        let bypass: Vec<_> = bypass
            .unwrap_or_default()
            .split([',', ';', ' '])
            .filter(|it| !it.is_empty())
            .map(String::from)
            .collect();
        if let Some(wrong) = bypass.iter().find(|entry| !is_pattern(entry)) {
            return Err(Error::invalid(format!(
                "invalid proxy bypass {wrong:?}: use hosts such as localhost or *.example.com"
            )));
        }
        Ok(Self {
            scheme: scheme.into(),
            host: host.into(),
            port: url.port_or_known_default().unwrap_or(1080),
            login,
            bypass,
        })
    }

    /// The one that the client's variables name.
    pub fn of_variables(env: &BTreeMap<String, String>) -> Result<Option<Self>> {
        let get = |name: &str| env.get(name).or_else(|| env.get(&name.to_uppercase())).map(String::as_str);
        let url = ["https_proxy", "http_proxy", "all_proxy"].into_iter().find_map(get);
        url.map(|url| Self::parse(url, get("no_proxy")).map_err(|error| error.context("the proxy variables")))
            .transpose()
    }
}

fn is_pattern(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.*:[]/<>".contains(c))
}

/// Without its password.
impl fmt::Debug for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}:{}", self.scheme, self.host, self.port)
    }
}
