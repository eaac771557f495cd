//! What an earlier service left on disk: sessions to take up, and remains to sweep.

use std::path::Path;
use std::time::SystemTime;

use crate::browser::Profile;
use crate::browser::claim::{self, Claim};
use crate::os::{self, Identity};
use crate::paths::{self, Paths};
use crate::persist::Store;
use crate::record;
use crate::secrets::Vault;
use crate::wire::{Kind, Notice, NoticeKind};

pub struct Stored {
    pub name: String,
    pub store: Store,
    pub owner: Option<Identity>,
    pub kind: Kind,
    /// A persistent session that was stopped.
    pub stopped: bool,
    pub last_awake: SystemTime,
}

/// The sessions that can come back.
pub fn stored_sessions(paths: &Paths) -> Vec<Stored> {
    let mut stored = stored_sessions_but(paths, |_| false);
    let hosts: Vec<_> =
        stored.iter().filter(|it| !it.stopped && it.kind.join.is_none()).map(|it| it.name.clone()).collect();
    stored.retain(|it| it.kind.join.as_ref().is_none_or(|host| hosts.contains(host)));
    stored
}

pub fn stored_sessions_but(paths: &Paths, skip: impl Fn(&str) -> bool) -> Vec<Stored> {
    let stored = |(name, store): (String, Store)| {
        let last_awake = store.last_awake()?;
        let (owner, kind, stopped) = match store.peek() {
            Ok(Some(it)) if store.persistent => (None, it.kind, it.stopped),
            Ok(Some(it)) if it.boot == os::boot_id() && it.owner.as_ref().is_none_or(Identity::is_alive) => {
                (it.owner, it.kind, false)
            }
            Ok(_) => return None,
            // Its next command sets it aside, and says so.
            Err(_) => (None, Kind::default(), false),
        };
        Some(Stored { name, store, owner, kind, stopped, last_awake })
    };
    Store::all(paths).into_iter().filter(|(name, _)| !skip(name)).filter_map(stored).collect()
}

/// Saves the recordings that were running when a service was killed, and returns what to tell each session. Call it
/// while no service runs, and before [`Leftovers::sweep`].
pub async fn salvage_recordings(paths: &Paths) -> Vec<(String, Notice)> {
    let (vault, mut notices) = (Vault::new(paths), Vec::new());
    for (name, store) in Store::all(paths) {
        if !paths::entries(&store.recording_dir()).is_empty() {
            vault.refresh().await;
            let message = record::salvage(&store.recording_dir(), &vault.mask());
            notices.extend(message.map(|message| (name, Notice::new(NoticeKind::Recovery, message))));
        }
    }
    notices
}

/// What belongs to no session. Meaningful only while no service runs.
pub struct Leftovers {
    claims: Vec<Claim>,
    sessions: Vec<Store>,
    profiles: Vec<Profile>,
}

impl Leftovers {
    pub fn find(paths: &Paths) -> Self {
        let kept = stored_sessions(paths);
        let used: Vec<_> = kept.iter().filter_map(|stored| stored.store.profile()).collect();
        let is_over = |(name, store): &(String, Store)| {
            !store.persistent && !kept.iter().any(|kept| kept.name == *name)
        };
        Self {
            claims: claim::on_record(paths),
            sessions: Store::all(paths).into_iter().filter(is_over).map(|(_, store)| store).collect(),
            profiles: paths::entries(&paths.profiles())
                .into_iter()
                .map(Profile)
                .filter(|it| !used.contains(it))
                .collect(),
        }
    }

    /// Leaves out a browser that goes on running, with its profile.
    pub fn spare(&mut self, claim: &Path, profile: &Profile) {
        self.claims.retain(|each| each.file != claim);
        self.profiles.retain(|each| each != profile);
    }

    /// How many processes, and how many directories.
    pub fn count(&self) -> (usize, usize) {
        let is_running = |process: &&&os::Process| process.status != os::Status::Zombie;
        let processes = self
            .claims
            .iter()
            .map(|claim| claim.members(&claim.reaping.table()).iter().filter(is_running).count());
        (processes.sum(), self.claims.len() + self.sessions.len() + self.profiles.len())
    }

    /// Returns how many processes it killed.
    pub fn sweep(self) -> usize {
        let killed = self.claims.iter().map(|claim| claim.sweep(None)).sum();
        self.sessions.iter().for_each(|store| _ = store.remove());
        self.profiles.iter().for_each(Profile::remove);
        killed
    }
}
