//! URL patterns. They have no wildcards: a part that is given must be equal, and any other is free.

use serde::Deserialize;
use url::Url;

use crate::bridge::error::{Result, invalid};
use crate::bridge::params::require;

/// A `network.UrlPattern`, as the client writes it.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum UrlPattern {
    String {
        pattern: String,
    },
    Pattern {
        protocol: Option<String>,
        hostname: Option<String>,
        port: Option<String>,
        pathname: Option<String>,
        search: Option<String>,
    },
}

/// The protocol, host name, port, path and query that a URL must have. `None` matches anything.
pub struct Pattern([Option<String>; 5]);

fn parts(url: &Url) -> [String; 5] {
    let port = url.port_or_known_default().map(|port| port.to_string()).unwrap_or_default();
    [url.scheme(), url.host_str().unwrap_or_default(), &port, url.path(), url.query().unwrap_or_default()]
        .map(Into::into)
}

/// The specification keeps these characters for wildcards to come, unless a backslash goes before.
fn unescape(text: &str) -> Result<String> {
    let mut plain = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '(' | ')' | '*' | '{' | '}' => {
                return Err(invalid(format!("{character} in {text} needs a backslash")));
            }
            '\\' => plain.extend(characters.next()),
            _ => plain.push(character),
        }
    }
    Ok(plain)
}

impl Pattern {
    pub fn parse(pattern: &UrlPattern) -> Result<Self> {
        let (text, given) = match pattern {
            UrlPattern::String { pattern } => (pattern.clone(), [true; 5]),
            UrlPattern::Pattern { protocol, hostname, port, pathname, search } => {
                let has =
                    |part: &Option<String>, any: &[char]| part.as_ref().is_some_and(|it| it.contains(any));
                let spills =
                    has(hostname, &['/', '?', '#']) || has(pathname, &['?', '#']) || has(search, &['#']);
                require(!spills, "a part of a URL pattern must not reach into the next")?;
                require(port.as_deref() != Some(""), "the port of a URL pattern must not be empty")?;
                let is_file = protocol.as_deref().is_some_and(|it| it.trim_end_matches(':') == "file");
                require(!is_file || hostname.is_none(), "a pattern for files cannot have a hostname")?;
                let text = format!(
                    "{}://{}{}/{}?{}",
                    protocol.as_deref().unwrap_or("http").trim_end_matches(':'),
                    hostname.as_deref().unwrap_or("placeholder"),
                    port.as_ref().map(|port| format!(":{port}")).unwrap_or_default(),
                    pathname.as_deref().map_or("", |path| path.strip_prefix('/').unwrap_or(path)),
                    search.as_deref().map_or("", |query| query.strip_prefix('?').unwrap_or(query)),
                );
                (text, [protocol, hostname, port, pathname, search].map(Option::is_some))
            }
        };
        let url = Url::parse(&unescape(&text)?)
            .map_err(|reason| invalid(format!("{text} is no URL pattern: {reason}")))?;
        let mut given = given.into_iter();
        Ok(Self(parts(&url).map(|part| given.next().unwrap_or_default().then_some(part))))
    }

    pub fn matches(&self, url: &Url) -> bool {
        self.0
            .iter()
            .zip(parts(url))
            .all(|(wanted, part)| wanted.as_ref().is_none_or(|wanted| *wanted == part))
    }
}
