//! Addresses as users type them, as patterns match them, and as messages show them.

use crate::wire::{Error, Result};

/// A URL short enough for a message; a `data:` URL can be megabytes.
pub fn brief(url: &str) -> String {
    crate::text::cut(url, 300)
}

/// `https://example.com`, `file://` for any file, and `null` or nothing for a URL without an origin.
pub fn origin_of(url: &str) -> String {
    match url::Url::parse(url) {
        Ok(url) if url.scheme() == "file" => "file://".into(),
        parsed => parsed.map(|url| url.origin().ascii_serialization()).unwrap_or_default(),
    }
}

/// The origin that a user means by `given`, which may lack its scheme or have a path.
pub fn parse_origin(given: &str) -> Result<String> {
    let origin = complete(given).map(|url| origin_of(&url)).unwrap_or_default();
    if !origin.starts_with("http") || origin.contains('*') {
        return Err(Error::invalid(format!(
            "invalid origin {:?}: use one such as https://example.com",
            brief(given)
        )));
    }
    Ok(origin)
}

/// Whether the pieces of `pattern` between its stars appear in `url`, in order.
pub fn matches(url: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(url, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

/// Whether `to` names another place in the document at `from`.
pub fn is_other_fragment(from: &str, to: &str) -> bool {
    let (Ok(from), Ok(to)) = (url::Url::parse(from), url::Url::parse(to)) else { return false };
    let end = url::Position::AfterQuery;
    from[..end] == to[..end] && to.fragment().is_some() && from.fragment() != to.fragment()
}

/// Fills in a missing scheme: `http` for this machine and for bare addresses, else `https`.
pub fn complete(given: &str) -> Result<String> {
    let given = given.trim();
    let completed = if crate::command::has_scheme(given) {
        given.to_owned()
    } else if given.starts_with('/') {
        format!("file://{given}")
    } else {
        let local = url::Url::parse(&format!("http://{given}")).is_ok_and(|url| match url.host() {
            Some(url::Host::Domain(name)) => !name.contains('.') || name.ends_with(".localhost"),
            _ => true,
        });
        format!("{}://{given}", if local { "http" } else { "https" })
    };
    match url::Url::parse(&completed) {
        Ok(_) => Ok(completed),
        Err(reason) => Err(Error::invalid(format!("invalid URL {:?}: {reason}", brief(given)))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_scheme_is_filled_in() {
        for (given, completed) in [
            ("example.com/a?next=http://b", "https://example.com/a?next=http://b"),
            ("example.com:8443", "https://example.com:8443"),
            ("localhost:3000/a", "http://localhost:3000/a"),
            ("127.0.0.1:8000", "http://127.0.0.1:8000"),
            ("[::1]:8000", "http://[::1]:8000"),
            ("/srv/page.html", "file:///srv/page.html"),
            ("about:blank", "about:blank"),
            ("data:text/html,<p>x", "data:text/html,<p>x"),
        ] {
            assert_eq!(complete(given).unwrap(), completed);
        }
        assert!(complete("").is_err());
        assert!(complete("not a url").is_err());
    }

    #[test]
    fn a_pattern_is_a_part_of_the_url_with_stars_for_anything() {
        let url = "https://shop.test/orders/17/done?x=1";
        assert!(["/orders", "**/done", "orders/*/done", ""].iter().all(|pattern| matches(url, pattern)));
        assert!(!["/cart", "done*orders", "ORDERS"].iter().any(|pattern| matches(url, pattern)));
    }
}
