//! The Netscape `cookies.txt`, as curl, wget and browser extensions write it.

use crate::bidi::protocol::network::Bytes;
use crate::bidi::protocol::storage::Cookie;
use crate::wire::{Error, Result};

/// Marks a cookie's line, though it looks like a comment.
const HTTP_ONLY: &str = "#HttpOnly_";

pub fn parse(text: &str) -> Result<Vec<Cookie>> {
    let is_cookie = |line: &str| !line.is_empty() && (!line.starts_with('#') || line.starts_with(HTTP_ONLY));
    let lines = (1..).zip(text.lines().map(str::trim_start)).filter(|(_, line)| is_cookie(line));
    let cookies: Vec<_> = lines
        .map(|(number, line)| parse_line(line).map_err(|error| error.context(format_args!("line {number}"))))
        .collect::<Result<_>>()?;
    if cookies.is_empty() { Err(Error::invalid("it holds no cookies")) } else { Ok(cookies) }
}

fn parse_line(line: &str) -> Result<Cookie> {
    let fields: Vec<_> =
        line.strip_prefix(HTTP_ONLY).unwrap_or(line).splitn(7, '\t').map(str::trim).collect();
    // An editor that trims lines takes the tab before an empty value.
    let [domain, subdomains, path, secure, expiry, name, ref value @ ..] = fields[..] else {
        return Err(Error::invalid(
            "it is not JSON, nor the seven fields of a cookies.txt with tabs between them",
        ));
    };
    let flag = |text: &str| {
        text.to_lowercase()
            .parse::<bool>()
            .map_err(|_| Error::invalid(format!("{text:?} must be TRUE or FALSE")))
    };
    let seconds = if expiry.is_empty() { Ok(0.0) } else { expiry.parse::<f64>() };
    let seconds =
        seconds.map_err(|_| Error::invalid(format!("the expiry {expiry:?} must be a number of seconds")))?;
    let host = domain.trim_start_matches('.');
    Ok(Cookie {
        name: name.into(),
        value: Bytes::String(value.concat()),
        domain: if flag(subdomains)? { format!(".{host}") } else { host.into() },
        path: path.into(),
        http_only: line.starts_with(HTTP_ONLY),
        secure: flag(secure)?,
        expiry: Some(seconds).filter(|seconds| *seconds > 0.0),
        ..Cookie::default()
    })
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_file_of_curls_is_read_whole() {
        let text = "# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_shop.test\tFALSE\t/\tTRUE\t0\tid\ta=b\r\n\
                    shop.test\tTRUE\t/cart\tFALSE\t4000000000\tempty\n";
        let [login, empty] = &parse(text).unwrap()[..] else { panic!("two cookies") };
        assert_eq!(
            (login.domain.as_str(), login.http_only, login.secure, login.expiry),
            ("shop.test", true, true, None)
        );
        assert_eq!(login.value.to_text(), "a=b");
        assert_eq!((empty.domain.as_str(), empty.expiry), (".shop.test", Some(4e9)));
        assert_eq!(empty.value.to_text(), "");
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (text, words) in [
            ("# Comment\nshop.test TRUE / FALSE 0 id 1", "line 2: it is not JSON, nor the seven fields"),
            ("shop.test\tyes\t/\tFALSE\t0\tid\t1", "line 1: \"yes\" must be TRUE or FALSE"),
            ("shop.test\tTRUE\t/\tFALSE\tnever\tid\t1", "line 1: the expiry"),
            ("# Netscape HTTP Cookie File\n", "no cookies"),
        ] {
            let message = parse(text).unwrap_err().message;
            assert!(message.contains(words), "{message}");
        }
    }
}
