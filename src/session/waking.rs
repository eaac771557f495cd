//! What a session that is woken reads from its directory, and the browser that it asks for as a result.

use std::sync::Arc;

use super::handle::Session;
use super::lifecycle::Change;
use super::lodging::Lodging;
use super::status::Window;
use crate::browser::{Options, Profile};
use crate::persist::{Checkpoint, ProfileLock, Snapshot, Store};
use crate::wire::{Code, Error, LaunchRequest, Result};

/// How a session that has been woken is to get its browsers.
pub struct Plan {
    pub request: LaunchRequest,
    pub options: Arc<Options>,
    pub checkpoint: Option<Checkpoint>,
}

impl Session {
    /// `running` has the options of a browser that the session is in already.
    pub(super) async fn wake_up(
        &self,
        lodging: &Lodging,
        lock: &mut Option<ProfileLock>,
        running: Option<Arc<Options>>,
    ) -> Result<Plan> {
        self.change(Change::Woken);
        if self.is_orphaned() {
            return Err(self.orphaned_error());
        }
        if self.store.persistent {
            *lock = Some(self.checkpointer.on_disk(Store::lock).await?);
        }
        let is_void = self.checkpointer.on_disk(Store::is_void).await;
        let checkpoint = self.checkpointer.load().await;
        if is_void && checkpoint.is_none() && running.is_none() {
            self.distrust_profile(lodging).await;
        }
        let mut request = self.status.borrow().launch.clone();
        // A joined session has no say in its browser.
        if let Some(checkpoint) = checkpoint.as_ref().filter(|_| self.terms.joined.is_none()) {
            request = self.resume(checkpoint, request)?;
        }
        self.status.send_modify(|status| {
            status.launch =
                LaunchRequest { allowed_domains: None, allowed_at_most: Vec::new(), ..request.clone() }
        });
        self.status.send_modify(|status| {
            status.window = match std::mem::take(&mut status.window) {
                Window::Wanted(env) => {
                    request =
                        LaunchRequest { headless: Some(false), env, ..request.clone() }.resuming(&request);
                    Window::Shown
                }
                Window::Shown if running.is_none() => Window::Hidden,
                same => same,
            }
        });
        // A session's fence can only ever narrow.
        let stored = self.checkpointer.on_disk(Store::fence).await?;
        request.allowed_at_most.extend(stored.iter().chain(&self.terms.inherited_fence).cloned());
        self.network.load().await?;
        let options = match running {
            Some(options) => options,
            None => lodging.options(self, &request).await?,
        };
        let fence = options.reach().fence.as_ref().map(ToString::to_string);
        // That of the settings binds it only for as long as it is there.
        let is_own = request.allowed_domains.is_some()
            || !request.allowed_at_most.is_empty()
            || self.terms.joined.is_some();
        if let Some(list) = fence.filter(|list| is_own && Some(list) != stored.as_ref()) {
            self.checkpointer.on_disk(move |store| store.keep_fence(&list)).await?;
        }
        Ok(Plan { request, options, checkpoint })
    }

    /// A session that wakes may change its options, but not its engine or the machine that gets its cookies.
    fn resume(&self, stored: &Checkpoint, asked: LaunchRequest) -> Result<LaunchRequest> {
        let settings = &self.host.settings().launch;
        let request =
            if stored.stopped { asked.over(&stored.launch) } else { asked.resuming(&stored.launch) };
        let (before, now) = (stored.launch.clone().over(settings), request.clone().over(settings));
        if before.engine != now.engine && self.store.persistent {
            let (name, engine) = (&self.name, before.engine.unwrap_or_default());
            let way_out = format!("delete it with `vibium sessions remove {name}`, or use another --session");
            let message = format!("session {name:?} keeps a profile of {engine}; {way_out}");
            return Err(Error::new(Code::OptionsConflict, message));
        }
        if before.engine != now.engine {
            return Err(self.conflict(&format!("on {}", before.engine.unwrap_or_default())));
        }
        if (before.connect_url != now.connect_url || before.attaches_to() != now.attaches_to())
            && !stored.stopped
        {
            return Err(self.conflict("on another browser"));
        }
        if before.user_data_dir != now.user_data_dir {
            return Err(self.conflict("on another profile"));
        }
        Ok(request)
    }

    /// A profile that the user keeps loses only its cookies, which a restore deletes first.
    async fn distrust_profile(&self, lodging: &Lodging) {
        if self.keeps_profile() {
            self.checkpointer.seed(LaunchRequest::default(), Snapshot::default().with_blank_tabs());
        } else {
            self.remove_profile(lodging).await;
        }
    }

    pub(super) async fn remove_profile(&self, lodging: &Lodging) {
        let profile = lodging.profile();
        self.checkpointer.on_disk(move |_| profile.iter().for_each(Profile::remove)).await;
    }
}
