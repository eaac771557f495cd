//! The service's view of the secrets: the values to mask, and the one to enter.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use super::mask::Mask;
use super::store::{Secret, Store};
use super::totp;
use crate::blocking;
use crate::paths::Paths;
use crate::sync::Locked;
use crate::wire::{Code, Error, Result};

/// How long a command waits for the keyring before it goes on without the values there. A locked one asks its owner.
const KEYRING_PATIENCE: Duration = Duration::from_secs(3);
/// How long a keyring that has refused is left in peace.
const RETRY_PAUSE: Duration = Duration::from_secs(300);

/// How long a one-time code is masked. Servers take it for a step or two.
const CODE_LIFE: Duration = Duration::from_secs(120);
/// A code with less life than this would be old by the time that it is submitted.
const MIN_CODE_SECONDS: u64 = 3;

/// Clones share it.
#[derive(Clone)]
pub struct Vault(Arc<Shared>);

struct Shared {
    store: Store,
    /// That of the file when it was last read. It is locked while it is being read.
    stamp: tokio::sync::Mutex<Option<(SystemTime, u64)>>,
    /// When to ask again for values that could not be read.
    retry_at: Mutex<Option<Instant>>,
    /// A secret that is replaced or removed stays in here, since pages may still show it.
    values: Mutex<Mask>,
    codes: Mutex<Vec<(Instant, String)>>,
}

/// What to enter, and where that is allowed.
pub struct Revealed {
    pub text: String,
    pub origins: Vec<String>,
}

impl Vault {
    pub fn new(paths: &Paths) -> Self {
        Self(Arc::new(Shared {
            store: Store::of(paths),
            stamp: Default::default(),
            retry_at: Mutex::default(),
            values: Mutex::default(),
            codes: Mutex::default(),
        }))
    }

    /// Learns the values that have been stored since the last call.
    pub async fn refresh(&self) {
        let mut known = self.0.stamp.lock().await;
        let stamp = self.0.store.stamp();
        let is_due = self.0.retry_at.locked().take_if(|at| *at <= Instant::now()).is_some();
        if stamp == *known && !is_due {
            return;
        }
        let (vault, (done, finished)) = (self.clone(), tokio::sync::oneshot::channel::<()>());
        // Not on the blocking pool, since the keyring's question may never be answered.
        let _ = std::thread::Builder::new().spawn(move || {
            let mut secrets = Vec::from_iter(vault.0.store.all().unwrap_or_default());
            secrets.sort_by_key(|(_, secret)| secret.is_in_keyring());
            if secrets.iter().filter(|(name, secret)| vault.read(name, secret).is_err()).count() > 0 {
                tracing::warn!("the keyring did not give every secret; those are not masked until it does");
                *vault.0.retry_at.locked() = Some(Instant::now() + RETRY_PAUSE);
            }
            drop(done);
        });
        let _ = tokio::time::timeout(KEYRING_PATIENCE, finished).await;
        *known = stamp;
    }

    fn read(&self, name: &str, secret: &Secret) -> Result<String> {
        let value = self.0.store.value(name, secret)?;
        let mut values = self.0.values.locked();
        values.add(&value);
        if secret.totp || value.starts_with("otpauth:") {
            values.add(&totp::bare(&value));
        }
        Ok(value)
    }

    /// Fails for the file that holds the secrets, which no command may read or write.
    pub fn check_path(&self, path: &Path) -> Result<()> {
        if self.0.store.is_at(path) {
            Err(Error::new(Code::NotAllowed, format!("{} holds the secrets", path.display())))
        } else {
            Ok(())
        }
    }

    /// Masks `spelling` from now on. It is a secret in a form that the mask would not know.
    pub fn mask_also(&self, spelling: &str) {
        self.0.values.locked().add(spelling);
    }

    pub fn mask(&self) -> Mask {
        let (mut mask, mut codes) = (self.0.values.locked().clone(), self.0.codes.locked());
        codes.retain(|(made, _)| made.elapsed() < CODE_LIFE);
        codes.iter().for_each(|(_, code)| mask.add(code));
        mask
    }

    /// The secret's value, or with `as_code` its current code. It is masked from now on.
    pub async fn reveal(&self, name: &str, as_code: bool) -> Result<Revealed> {
        let (vault, name) = (self.clone(), name.to_owned());
        let read =
            move || vault.0.store.find(&name).and_then(|secret| Ok((vault.read(&name, &secret)?, secret)));
        let (value, Secret { origins, totp, .. }) = blocking::run(read).await?;
        if !(as_code || totp || value.starts_with("otpauth:")) {
            return Ok(Revealed { text: value, origins });
        }
        let generator = totp::parse(&value)?;
        if generator.ttl() < MIN_CODE_SECONDS {
            tokio::time::sleep(Duration::from_secs(generator.ttl())).await;
        }
        let text = generator.generate_current().to_string();
        self.0.codes.locked().push((Instant::now(), text.clone()));
        Ok(Revealed { text, origins })
    }

    /// The secret's value, if it may go to `origin`.
    pub async fn reveal_to(&self, name: &str, origin: &str) -> Result<String> {
        let Revealed { text, origins } = self.reveal(name, false).await?;
        let refusal = || {
            Error::new(
                Code::NotAllowed,
                format!("the secret is for {}, and not for {origin}", origins.join(" and ")),
            )
        };
        origins.iter().any(|own| own == origin).then_some(text).ok_or_else(refusal)
    }
}
