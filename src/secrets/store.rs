//! The list of secrets, in a file that only the user can read. The values are in the system's keyring where there is one,
//! and else in that file too. Everything here blocks.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::paths::{self, Paths};
use crate::wire::{Code, Error, Outcome, Result, frame};

/// A later format needs a higher number, and a migration from this one.
const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Secret {
    pub origins: Vec<String>,
    /// It is a seed, and only its codes are entered.
    #[serde(default)]
    pub totp: bool,
    /// `None` if the keyring has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) value: Option<String>,
}

impl Secret {
    pub fn is_in_keyring(&self) -> bool {
        self.value.is_none()
    }
}

#[derive(Serialize, Deserialize)]
struct File {
    version: u32,
    secrets: BTreeMap<String, Secret>,
}

#[derive(Clone)]
pub struct Store {
    file: PathBuf,
    /// The keyring's name for this instance's entries.
    service: String,
    is_separate: bool,
}

impl Store {
    pub fn of(paths: &Paths) -> Self {
        let service =
            paths.separate.as_ref().map_or("vibium".into(), |home| format!("vibium {}", home.display()));
        Self { file: paths.state().join("secrets.json"), service, is_separate: paths.separate.is_some() }
    }

    pub fn is_at(&self, path: &Path) -> bool {
        let identity = |path: &Path| path.metadata().map(|it| (it.dev(), it.ino())).ok();
        path == self.file || identity(&self.file).is_some_and(|own| Some(own) == identity(path))
    }

    /// Differs after every change. `None` if there has never been a secret.
    pub fn stamp(&self) -> Option<(SystemTime, u64)> {
        self.file.metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok()
    }

    pub fn all(&self) -> Result<BTreeMap<String, Secret>> {
        let bytes = match std::fs::read(&self.file) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(BTreeMap::new()),
            bytes => bytes.map_err(|reason| Error::io("read", &self.file, reason))?,
        };
        // serde's own message may quote the file.
        let file = serde_json::from_slice::<File>(&bytes).ok().filter(|file| file.version == VERSION);
        Ok(file.ok_or_else(|| Error::io("read", &self.file, "it is damaged, or of a later release"))?.secrets)
    }

    pub fn find(&self, name: &str) -> Result<Secret> {
        self.all()?.remove(name).ok_or_else(|| missing(name))
    }

    /// A locked keyring asks its owner first.
    pub fn value(&self, name: &str, secret: &Secret) -> Result<String> {
        let of_keyring = || self.entry(name).and_then(|entry| entry.get_password());
        secret
            .value
            .clone()
            .map_or_else(of_keyring, Ok)
            .map_err(|reason| keyring_failure("read", name, &reason))
    }

    /// Returns whether the keyring has taken the value.
    pub fn set(&self, name: &str, origins: Vec<String>, totp: bool, value: &str) -> Result<bool> {
        self.change(|secrets| {
            // An instance with a home of its own may be a test's, which must not find the desktop's bus unasked.
            let may_have_keyring = !self.is_separate || paths::env("DBUS_SESSION_BUS_ADDRESS").is_some();
            let entry = may_have_keyring.then(|| self.entry(name).ok()).flatten();
            let in_keyring = entry.is_some_and(|entry| entry.set_password(value).is_ok());
            secrets.insert(name.into(), Secret { origins, totp, value: (!in_keyring).then(|| value.into()) });
            Ok(in_keyring)
        })
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        self.change(|secrets| {
            if secrets.remove(name).ok_or_else(|| missing(name))?.value.is_some() {
                return Ok(());
            }
            match self.entry(name).and_then(|entry| entry.delete_credential()) {
                Ok(()) | Err(keyring::Error::NoEntry) => Ok(()),
                Err(reason) => Err(keyring_failure("delete", name, &reason)),
            }
        })
    }

    /// What `secret list` answers.
    pub fn listing(&self) -> Result<Outcome> {
        let (mut lines, mut data) = (Vec::new(), Vec::new());
        for (name, Secret { origins, totp, value }) in self.all()? {
            let place = if value.is_some() { "file" } else { "keyring" };
            lines.push(format!("{name} {} ({}{place})", origins.join(" "), if totp { "totp, " } else { "" }));
            data.push(json!({"name": name, "origins": origins, "totp": totp, "store": place}));
        }
        Ok(Outcome::new(if lines.is_empty() { "No secrets".into() } else { lines.join("\n") }, data.into()))
    }

    fn entry(&self, name: &str) -> keyring::Result<keyring::Entry> {
        keyring::Entry::new(&self.service, name)
    }

    /// Under a lock, so that two commands at once lose neither's change.
    fn change<T>(&self, change: impl FnOnce(&mut BTreeMap<String, Secret>) -> Result<T>) -> Result<T> {
        paths::make_private(self.file.parent().unwrap_or(&self.file))?;
        let path = self.file.with_extension("lock");
        let _lock = std::fs::File::create(&path)
            .and_then(|lock| lock.lock().map(|()| lock))
            .map_err(|reason| Error::io("lock", &path, reason))?;
        let mut secrets = self.all()?;
        let result = change(&mut secrets)?;
        paths::write_private(&self.file, &frame::encode(&File { version: VERSION, secrets })?, true)?;
        Ok(result)
    }
}

fn missing(name: &str) -> Error {
    Error::invalid(format!("there is no secret {name:?}; `vibium secret list` lists them"))
}

fn keyring_failure(verb: &str, name: &str, reason: &keyring::Error) -> Error {
    Error::new(Code::Io, format!("cannot {verb} the secret {name:?} in the system's keyring: {reason}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_1_file_opens_whole() {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/secrets-v1.json").into();
        let store = Store { file, service: String::new(), is_separate: true };
        assert_eq!(
            store.listing().unwrap().text,
            "code https://a.test (totp, keyring)\nsite https://a.test https://b.test (file)"
        );
        assert_eq!(store.value("site", &store.find("site").unwrap()).unwrap(), "not a real password");
    }
}
