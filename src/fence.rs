//! The hosts that a session's browser may reach.

use std::fmt;

use url::{Host, Url};

use crate::wire::{Code, Error, Result};

/// Never empty. Each entry is a host as URLs spell it, or `*.` and a domain for all its subdomains. None covers another.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Fence(Vec<String>);

impl Fence {
    /// `list` has commas or white space between its entries.
    pub fn parse(list: &str) -> Result<Self> {
        let entries = list.split(|c: char| c == ',' || c.is_whitespace()).filter(|entry| !entry.is_empty());
        let fence = Self::of(entries.map(parse_entry).collect::<Result<_>>()?);
        fence.ok_or_else(|| Error::invalid("the list of allowed domains is empty"))
    }

    fn of(mut entries: Vec<String>) -> Option<Self> {
        entries.sort();
        entries.dedup();
        let all = entries.clone();
        entries.retain(|entry| !all.iter().any(|other| other != entry && covers(other, entry)));
        (!entries.is_empty()).then_some(Self(entries))
    }

    /// The fence that was `asked` for, which must lie within each of `limits`, or else what those have in common.
    pub fn within(asked: Option<&[String]>, limits: &[String]) -> Result<Option<Self>> {
        let mut fence = asked.map(|lists| Self::parse(&lists.join(","))).transpose()?;
        for limit in limits {
            let limit = Self::parse(limit)?;
            let refuse = |what: String| {
                Error::new(Code::NotAllowed, format!("the allowed domains are {limit}, and {what}"))
            };
            fence = Some(match fence {
                None => limit,
                Some(fence) if asked.is_none() => fence
                    .intersection(&limit)
                    .ok_or_else(|| refuse(format!("none of them is among {fence}")))?,
                Some(fence) if limit.contains(&fence) => fence,
                Some(fence) => return Err(refuse(format!("cannot be widened to {fence}"))),
            });
        }
        Ok(fence)
    }

    fn intersection(&self, other: &Self) -> Option<Self> {
        let of_one = |one: &Self, other: &Self| {
            one.0.iter().filter(|entry| other.allows(entry)).cloned().collect::<Vec<_>>()
        };
        Self::of([of_one(self, other), of_one(other, self)].concat())
    }

    pub fn contains(&self, other: &Self) -> bool {
        other.0.iter().all(|entry| self.allows(entry))
    }

    pub fn entries(&self) -> &[String] {
        &self.0
    }

    fn allows(&self, host: &str) -> bool {
        self.0.iter().any(|entry| covers(entry, host))
    }

    /// What is outside the fence in `url`: its host, or its scheme.
    pub fn breach(&self, url: &str) -> Option<String> {
        let Ok(url) = Url::parse(url) else { return Some("an invalid URL".into()) };
        match (url.scheme(), url.host_str().unwrap_or_default()) {
            // A URL's host may hold a star, and would then pass for a pattern.
            ("http" | "https" | "ws" | "wss", host) => {
                (host.contains('*') || !self.allows(host)).then(|| host.into())
            }
            ("data" | "blob", _) => None,
            ("about", _) if matches!(url.path(), "blank" | "srcdoc") => None,
            (scheme, _) => Some(format!("{scheme}:")),
        }
    }

    /// The error for a command that would go to `breach`.
    pub fn refusal(&self, breach: &str) -> Error {
        Error::new(Code::NotAllowed, format!("{breach} is outside this session's allowed domains ({self})"))
    }
}

/// `inner` is a host, or an entry.
fn covers(entry: &str, inner: &str) -> bool {
    entry == inner || entry.strip_prefix('*').is_some_and(|suffix| inner.ends_with(suffix))
}

fn parse_entry(entry: &str) -> Result<String> {
    let (star, host) = entry.strip_prefix("*.").map_or(("", entry), |domain| ("*.", domain));
    let is_plain = |name: &str| {
        name.split('.').all(|label| {
            !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        })
    };
    match host.parse().map(Host::Ipv6).or_else(|_| Host::parse(host.strip_suffix('.').unwrap_or(host))) {
        Ok(Host::Domain(name)) if is_plain(&name) => Ok(format!("{star}{name}")),
        Ok(address @ (Host::Ipv4(_) | Host::Ipv6(_))) if star.is_empty() => Ok(address.to_string()),
        _ => Err(Error::invalid(format!(
            "invalid allowed domain {entry:?}: use a host such as example.com, *.example.com or 127.0.0.1, with no scheme, port or path"
        ))),
    }
}

impl fmt::Display for Fence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_inside_only_by_its_whole_host() {
        let fence = Fence::parse("Example.com, *.cdn.test\n127.0.0.1 ::1,bücher.test.").unwrap();
        let inside = [
            "https://example.com:8443/",
            "ws://a.b.cdn.test",
            "http://2130706433",
            "http://[::1]",
            "http://BÜCHER.test",
            "about:blank",
        ];
        assert_eq!(inside.map(|url| fence.breach(url)), [const { None }; 6]);
        let outside = [
            ("https://www.example.com", "www.example.com"),
            ("https://example.com@evil.test", "evil.test"),
            ("https://example.com.evil.test", "example.com.evil.test"),
            ("https://cdn.test", "cdn.test"),
            ("https://evilcdn.test", "evilcdn.test"),
            ("file:///etc/passwd", "file:"),
            ("about:version", "about:"),
            ("view-source:https://example.com", "view-source:"),
        ];
        for (url, breach) in outside {
            assert_eq!(fence.breach(url).as_deref(), Some(breach));
        }
    }

    #[test]
    fn a_list_that_may_mean_something_else_is_refused() {
        for list in [
            "",
            " , ",
            "*",
            "a.*.test",
            "*.1",
            "https://a.test",
            "a.test:80",
            "a.test/x",
            "10.0.0.0/8",
            "a;b",
            "a..test",
        ] {
            assert!(Fence::parse(list).is_err(), "{list:?}");
        }
    }

    #[test]
    fn limits_narrow_and_nothing_widens() {
        let within = |asked: Option<&str>, limits: &[&str]| {
            let (asked, limits): (_, Vec<_>) =
                (asked.map(|it| [it.to_owned()]), limits.iter().map(|it| it.to_string()).collect());
            Fence::within(asked.as_ref().map(|it| &it[..]), &limits)
                .map(|fence| fence.unwrap().to_string())
                .ok()
        };
        assert_eq!(within(None, &["*.a.test,b.test", "x.a.test,c.test"]).as_deref(), Some("x.a.test"));
        assert_eq!(within(Some("*.x.a.test"), &["*.a.test"]).as_deref(), Some("*.x.a.test"));
        assert_eq!(within(Some("*.a.test"), &["x.a.test"]), None);
        assert_eq!(within(None, &["a.test", "b.test"]), None);
    }
}
