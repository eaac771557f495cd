//! A session's rules in memory and on disk. A change is on disk before its command answers.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use super::har::Recording;
use super::responses::{Recorded, Responses};
use super::rules::{Route, Rules};
use crate::driver::Workspace;
use crate::secrets::Vault;
use crate::sync::Locked;
use crate::wire::{Error, Result, frame};
use crate::{blocking, paths};

/// Clones share it.
#[derive(Clone)]
pub struct Network {
    pub vault: Vault,
    pub har: Recording,
    pub(super) shared: Arc<Shared>,
}

pub(super) struct Shared {
    dir: PathBuf,
    /// `None` until they have been read.
    rules: Mutex<Option<Rules>>,
    /// Held while the file is written, so that an older state never lands on a newer one.
    writing: Arc<tokio::sync::Mutex<()>>,
    /// A request has changed the counts of hits, or which requests have to be held.
    pub changed: Notify,
    /// A server has asked for a login, so challenges are held from then on.
    pub was_challenged: AtomicBool,
}

impl Network {
    pub fn new(dir: PathBuf, vault: Vault) -> Self {
        let har = Recording::new(dir.join("har.jsonl"), vault.clone());
        let shared = Shared {
            dir,
            rules: Mutex::default(),
            writing: Arc::default(),
            changed: Notify::new(),
            was_challenged: false.into(),
        };
        Self { vault, har, shared: shared.into() }
    }

    /// Reads what an earlier service has left, unless that has been done. Rules that cannot be read are an error each
    /// time: without them, a test's requests would reach real servers.
    pub async fn load(&self) -> Result<()> {
        if self.shared.rules.locked().is_some() {
            return Ok(());
        }
        let network = self.clone();
        let read = move || {
            network.har.resume();
            let mut rules = match std::fs::read(network.file()) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Rules::default(),
                // serde's own message may quote the file, which holds passwords.
                bytes => serde_json::from_slice(&bytes?).map_err(|_| io::Error::other("it is damaged"))?,
            };
            for route in &mut rules.routes {
                route.responses = Responses::load(&network.stem(route.id))?;
            }
            Ok(rules)
        };
        let rules: io::Result<_> = blocking::run(read).await;
        let rules = rules.map_err(|reason| {
            Error::io(
                "read the session's routes in",
                &self.shared.dir,
                format_args!("{reason}; `stop` discards them"),
            )
        })?;
        self.shared.rules.locked().get_or_insert(rules);
        Ok(())
    }

    fn file(&self) -> PathBuf {
        self.shared.dir.join("rules.json")
    }

    /// What the files of a route's responses begin with.
    pub(super) fn stem(&self, route: u64) -> PathBuf {
        self.shared.dir.join(format!("route-{route}"))
    }

    pub fn rules<T>(&self, use_them: impl FnOnce(&mut Rules) -> T) -> T {
        use_them(self.shared.rules.locked().get_or_insert_default())
    }

    /// Changes the rules, for the requests of `workspace` from now on.
    pub async fn change<T>(&self, workspace: &Workspace, change: impl FnOnce(&mut Rules) -> T) -> Result<T> {
        let ids = |rules: &Rules| rules.routes.iter().map(|route| route.id).collect::<Vec<_>>();
        let (before, result, after) = self.rules(|rules| (ids(rules), change(rules), ids(rules)));
        let removed = before.into_iter().filter(|id| !after.contains(id)).map(|id| self.stem(id)).collect();
        let (applied, saved) = tokio::join!(workspace.update_interception(), self.save(removed));
        applied
            .and(saved.map_err(|error| error.context("it holds now, but will not outlast the service")))
            .map(|()| result)
    }

    /// Adds the route that `make` gives for a new id. `fill` writes its responses, and may block.
    pub async fn add_route(
        &self,
        workspace: &Workspace,
        fill: impl FnOnce(&mut Responses) -> Result<()> + Send + 'static,
        make: impl FnOnce(u64, Vec<Recorded>) -> Route,
    ) -> Result<()> {
        let id = self.rules(|rules| {
            rules.last_route += 1;
            rules.last_route
        });
        let (dir, stem) = (self.shared.dir.clone(), self.stem(id));
        let write = move |stem: &Path| {
            paths::make_private(&dir)?;
            let unwritable = |reason| Error::io("write in", &dir, reason);
            let mut responses = Responses::create(stem).map_err(unwritable)?;
            fill(&mut responses)?;
            responses.finish(stem).map_err(unwritable)
        };
        let responses = blocking::run(move || write(&stem).inspect_err(|_| Responses::remove(&stem))).await?;
        self.change(workspace, |rules| rules.routes.push(make(id, responses))).await
    }

    /// Forgets every rule. Requests go on being held until the workspace updates its interception.
    pub async fn clear(&self) -> Result<()> {
        self.load().await?;
        let old = self.rules(|rules| {
            std::mem::replace(rules, Rules { last_route: rules.last_route, ..Rules::default() })
        });
        if old.routes.is_empty() && old.headers.is_empty() && old.logins.is_empty() {
            return Ok(());
        }
        self.save(old.routes.iter().map(|route| self.stem(route.id)).collect()).await
    }

    /// Writes the rules, and then deletes the files of `removed` routes.
    pub(super) async fn save(&self, removed: Vec<PathBuf>) -> Result<()> {
        let writing = self.shared.writing.clone().lock_owned().await;
        let (dir, file, bytes) =
            (self.shared.dir.clone(), self.file(), self.rules(|rules| frame::encode(rules))?);
        let write = move || {
            paths::make_private(&dir)?;
            paths::write_private(&file, &bytes, false)?;
            removed.iter().for_each(|stem| Responses::remove(stem));
            drop(writing);
            Ok(())
        };
        blocking::run(write).await
    }

    /// Returns when nothing is being written any more. Call it before the session's directory is removed.
    pub async fn settle(&self) {
        drop(self.shared.writing.lock().await);
        self.har.settle().await;
    }
}
