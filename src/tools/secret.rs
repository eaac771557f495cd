//! `secret set` and `secret remove`. They never pass through the service, so no tool of an agent's can reach them.

use std::io::IsTerminal;

use serde_json::json;

use crate::client::input::read_stdin;
use crate::model::urls;
use crate::paths::Paths;
use crate::secrets::{Mask, Store, totp};
use crate::wire::{Error, Outcome, Result};

const MAX_BYTES: usize = 16 << 10;

pub fn set(paths: &Paths, name: &str, origins: &[String], is_seed: bool) -> Result<Outcome> {
    if !(1..=64).contains(&name.len())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    {
        return Err(Error::invalid(format!(
            "invalid secret name {name:?}: use letters, digits, '-', '_' and '.', 64 at most"
        )));
    }
    let origins = origins.iter().map(|origin| urls::parse_origin(origin)).collect::<Result<Vec<_>>>()?;
    let value = if std::io::stdin().is_terminal() {
        rpassword::prompt_password(format!("Value of {name} (not shown): "))
            .map_err(|reason| Error::invalid(reason.to_string()))?
    } else {
        read_stdin()?.trim_end_matches(['\r', '\n']).into()
    };
    if value.chars().count() < Mask::MIN_LENGTH || value.len() > MAX_BYTES {
        return Err(Error::invalid(format!(
            "a secret has at least {} characters, so that it can be masked, and at most 16 KiB",
            Mask::MIN_LENGTH
        )));
    }
    if value.contains(|c: char| c.is_control()) {
        return Err(Error::invalid("a secret is one line, with no tab or other control character"));
    }
    let is_seed = is_seed || value.starts_with("otpauth:");
    if is_seed {
        totp::parse(&value)?;
    }
    let listed = origins.join(" and ");
    let in_keyring = Store::of(paths).set(name, origins, is_seed, &value)?;
    let place = if in_keyring {
        "the system's keyring"
    } else {
        "a file that only you can read, since no keyring took it"
    };
    Ok(Outcome::new(
        format!("Secret {name} for {listed} is kept in {place}"),
        json!({"name": name, "store": if in_keyring { "keyring" } else { "file" }}),
    ))
}

pub fn remove(paths: &Paths, name: &str) -> Result<Outcome> {
    Store::of(paths).remove(name).map(|()| Outcome::text(format!("Secret {name} removed")))
}
