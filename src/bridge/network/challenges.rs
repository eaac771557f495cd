//! The authentication challenges in a response's headers. The `http-auth` crate would refuse a realm that is not ASCII,
//! and the tokens of Negotiate and NTLM.

use crate::bridge::cdp::network::HeaderEntry;
use crate::bridge::macros::outgoing;

outgoing! {
    struct AuthChallenge { scheme: String, realm: String }
}

/// `None` unless the status asks for credentials.
pub fn of_response(status: i64, headers: &[HeaderEntry]) -> Option<Vec<AuthChallenge>> {
    let name = match status {
        401 => "www-authenticate",
        407 => "proxy-authenticate",
        _ => return None,
    };
    let headers = headers.iter().filter(|header| header.name.eq_ignore_ascii_case(name));
    Some(headers.flat_map(|header| parse(&header.value)).collect())
}

/// Commas part both the challenges and their parameters. A challenge begins with a word that no `=` follows.
fn parse(value: &str) -> Vec<AuthChallenge> {
    let mut challenges = Vec::new();
    for item in unquoted_items(value) {
        let mut parameter = item.trim();
        let (word, rest) = parameter.split_once(' ').unwrap_or((parameter, ""));
        if !word.is_empty() && !word.contains('=') && !rest.trim_start().starts_with('=') {
            challenges.push(AuthChallenge { scheme: word.into(), realm: String::new() });
            parameter = rest;
        }
        if let (Some((name, realm)), Some(challenge)) = (parameter.split_once('='), challenges.last_mut())
            && name.trim().eq_ignore_ascii_case("realm")
        {
            challenge.realm = realm.trim().into();
        }
    }
    challenges
}

/// Splits at the commas outside quotes, and removes the quoting.
fn unquoted_items(value: &str) -> Vec<String> {
    let (mut items, mut item, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut characters = value.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' if is_quoted => item.extend(characters.next()),
            ',' if !is_quoted => items.push(std::mem::take(&mut item)),
            _ => item.push(character),
        }
    }
    items.push(item);
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_header_can_hold_several_challenges() {
        let found = parse(r#"Digest qop="a, b", Realm = "x \"y\"", Negotiate, Basic realm=z"#);
        let found: Vec<_> = found.iter().map(|it| (it.scheme.as_str(), it.realm.as_str())).collect();
        assert_eq!(found, [("Digest", r#"x "y""#), ("Negotiate", ""), ("Basic", "z")]);
    }
}
