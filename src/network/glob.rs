//! Globs for URLs, as Playwright reads them.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::wire::{Error, Result};

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Glob {
    pub text: String,
    regex: Regex,
}

impl Glob {
    /// One that begins with a slash is for that path on any origin.
    pub fn parse(text: &str) -> Result<Self> {
        let invalid = |why: &str| Error::invalid(format!("invalid glob {text:?}: {why}"));
        let whole = match text.split_once("://") {
            _ if text.starts_with('/') => format!("*://*{text}"),
            // A URL has a path even where its user has left that out.
            Some((_, rest)) if !rest.contains('/') && !rest.contains("**") => format!("{text}/"),
            Some(_) => text.into(),
            None if text.starts_with("**") || text.starts_with(['{', 'h', 'w']) && text.contains("**") => {
                text.into()
            }
            None => return Err(invalid(&format!("it has to match a whole URL; try \"**/{text}\""))),
        };
        let regex =
            Regex::new(&format!("^{}$", to_regex(&whole))).map_err(|_| invalid("its braces do not pair"))?;
        Ok(Self { text: text.into(), regex })
    }

    /// For a filter, where a text without stars or braces is a part of the URL.
    pub fn or_part(text: &str) -> Result<Self> {
        if text.contains(['*', '{']) {
            return Self::parse(text);
        }
        Ok(Self {
            text: text.into(),
            regex: Regex::new(&regex_lite::escape(text))
                .map_err(|reason| Error::invalid(reason.to_string()))?,
        })
    }

    pub fn matches(&self, url: &str) -> bool {
        self.regex.is_match(url.split('#').next().unwrap_or(url))
    }
}

fn to_regex(glob: &str) -> String {
    let (mut regex, mut depth, mut rest) = (String::new(), 0, glob.chars().peekable());
    let literal = |character: char| regex_lite::escape(&character.to_string());
    while let Some(character) = rest.next() {
        regex += &match character {
            '\\' => literal(rest.next().unwrap_or(character)),
            '*' if rest.peek() != Some(&'*') => "[^/]*".into(),
            '*' => {
                while rest.next_if_eq(&'*').is_some() {}
                // `/**/` also stands for a single slash.
                if regex.ends_with('/') && rest.next_if_eq(&'/').is_some() { "(?:.*/)?" } else { ".*" }.into()
            }
            '{' => {
                depth += 1;
                "(?:".into()
            }
            '}' => {
                depth -= 1;
                ")".into()
            }
            ',' if depth > 0 => "|".into(),
            other => literal(other),
        };
    }
    regex
}

impl TryFrom<String> for Glob {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

impl From<Glob> for String {
    fn from(glob: Glob) -> Self {
        glob.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_whole_urls() {
        let rows = [
            ("**/*.{png,jpg}", "https://a.test/x/y.jpg", true),
            ("**/*.js", "https://a.test/x.js?v=1", false),
            ("**/api/*", "https://a.test/api/users?page=2#top", true),
            ("**/api/*", "https://a.test/api/users/1", false),
            ("**/api/**", "https://a.test/api/users/1", true),
            ("https://a.test/**/x", "https://a.test/x", true),
            ("https://a.test", "https://a.test/", true),
            ("**/search?q=a,b", "https://a.test/search?q=a,b", true),
            ("**/search?q", "https://a.test/search/q", false),
            ("/api/me", "http://127.0.0.1:80/api/me", true),
            ("/api/me", "http://a.test/v2/api/me", false),
            (r"**/\*", "https://a.test/x", false),
        ];
        for (glob, url, expected) in rows {
            assert_eq!(Glob::parse(glob).unwrap().matches(url), expected, "{glob} {url}");
        }
    }

    #[test]
    fn one_that_could_match_no_url_is_refused() {
        for glob in ["", "*.png", "api/users", "**/{a,b"] {
            assert!(Glob::parse(glob).is_err(), "{glob:?}");
        }
    }
}
