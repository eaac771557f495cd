//! The new service's half of an upgrade: it gives each session its place in a browser that has gone on running.

use std::sync::Arc;

use futures_util::future::{join, join_all};
use tokio::sync::oneshot;

use super::freezing::{FrozenPool, FrozenSession, Occupied};
use super::handle::Session;
use super::host::Host;
use super::inheritance::{Deferral, Hold, Inheritance, Inherited, Resumption};
use super::lifecycle::BrowserStatus;
use super::readiness::Need;
use super::spare::Warm;
use crate::bidi::Connection;
use crate::browser::{self, BrowserHandle, Options, Profile};
use crate::driver::{Browser, FrozenWorkspace};
use crate::os;
use crate::persist::StorageTracker;
use crate::sync::Locked;
use crate::wire::{LaunchRequest, NoticeKind, Result};

/// A browser that the service has in hand again, and the sessions that were in it.
pub struct InheritedBrowser {
    options: Arc<Options>,
    profile: Profile,
    handle: BrowserHandle,
    bidi: Connection,
    sessions: Vec<FrozenSession>,
}

struct Heir {
    session: Arc<Session>,
    frozen: FrozenWorkspace,
    place: oneshot::Sender<Inherited>,
}

impl Occupied {
    /// `None` if one of its sessions is not among `stored`. The browser then ends as the descriptors are dropped.
    pub fn inherit(self, descriptors: &mut os::Inherited, stored: &[String]) -> Option<InheritedBrowser> {
        let Self { browser, sessions } = self;
        let (options, profile) =
            (Options::Local(browser.options().clone()).into(), browser.profile().clone());
        sessions.iter().all(|session| stored.contains(&session.name)).then_some(())?;
        let (handle, bidi) = browser::inherit(browser, descriptors).ok()?;
        Some(InheritedBrowser { options, profile, handle, bidi, sessions })
    }
}

impl FrozenPool {
    /// Call it before any command can come. The future gives the names of the sessions whose pages have gone on.
    pub fn thaw(
        self,
        host: &Arc<Host>,
        browsers: Vec<InheritedBrowser>,
        sessions: Vec<Arc<Session>>,
    ) -> impl Future<Output = Vec<String>> + use<> {
        let named = |name: &str| sessions.iter().find(|session| session.name == name).cloned();
        for (session, notices) in
            self.notices.into_iter().filter_map(|(name, notices)| Some((named(&name)?, notices)))
        {
            notices.into_iter().for_each(|notice| session.notify(notice.kind, notice.message));
        }
        let mut kept = Vec::new();
        for FrozenSession { name, workspace, .. } in self.attached {
            if let Some(session) = named(&name) {
                *session.inheritance.locked() = Some(Inheritance::Tabs(workspace.into()));
                kept.push(name);
            }
        }
        let mut tasks = Vec::new();
        for mut browser in browsers {
            let frozen = std::mem::take(&mut browser.sessions).into_iter();
            let heirs = frozen.filter_map(|frozen| Some(Heir::of(named(&frozen.name)?, frozen))).collect();
            tasks.push(tokio::spawn(host.clone().take_up(browser, heirs)));
        }
        let has_no_place = |session: &&Arc<Session>| session.inheritance.locked().is_none();
        for session in sessions.iter().filter(|it| self.awake.contains(&it.name)).filter(has_no_place) {
            let message =
                "the service was upgraded, and this session's browser could not go on running through that";
            session.notify(NoticeKind::Service, message);
        }
        async move { join_all(tasks).await.into_iter().flatten().flatten().chain(kept).collect() }
    }
}

impl Heir {
    fn of(session: Arc<Session>, FrozenSession { launch, window, workspace, .. }: FrozenSession) -> Self {
        let (place, given) = oneshot::channel();
        *session.inheritance.locked() = Some(Inheritance::Browser(given));
        session.status.send_modify(|status| (status.launch, status.window) = (launch, window));
        Self { session, frozen: workspace, place }
    }
}

impl Host {
    /// Returns the names of the sessions that are at work in `browser` again.
    async fn take_up(self: Arc<Self>, browser: InheritedBrowser, heirs: Vec<Heir>) -> Vec<String> {
        let portable = browser.handle.instance().and_then(|instance| instance.portable());
        let sessions: Vec<_> = heirs.iter().map(|heir| heir.session.clone()).collect();
        let launches: Vec<LaunchRequest> =
            sessions.iter().map(|it| it.status.borrow().launch.clone()).collect();
        let patience = self.settings().launch_timeout;
        let woken =
            sessions.iter().zip(&launches).map(|(it, launch)| it.ready(launch, patience, Need::Browser));
        join(join_all(woken), self.give_places(browser, heirs)).await;
        let Some(portable) = portable else { return Vec::new() };
        let is_there =
            |session: &&Arc<Session>| session.summary().pids.is_some_and(|it| it.keeper == portable.id());
        sessions.iter().filter(is_there).map(|session| session.name.clone()).collect()
    }

    /// If the browser cannot be used, it is ended, and its sessions wake from their checkpoints.
    async fn give_places(self: &Arc<Self>, inherited: InheritedBrowser, heirs: Vec<Heir>) {
        let InheritedBrowser { options, profile, mut handle, bidi, .. } = inherited;
        let slot = self.slots.take_anyway();
        let is_light =
            |heir: &&Heir| heir.session.terms.joined.is_none() && heir.session.terms.kind.is_light();
        let seats = heirs.iter().filter(is_light).count();
        let (browser, storages) = match self.first_contact(&options, open_workspaces(bidi, &heirs)).await {
            Ok(opened) => opened,
            Err(error) => {
                tracing::warn!("a browser did not outlast the upgrade: {error}");
                self.close(&mut handle, std::time::Duration::ZERO).await;
                if seats > 0 {
                    crate::blocking::run(move || profile.remove()).await;
                }
                return;
            }
        };
        let status = BrowserStatus::of(&options, handle.instance());
        let deferral = status.portable.clone().map(Deferral::new);
        let warm = Warm { slot, handle, profile, browser };
        let mut holds = if seats > 0 {
            self.share_inherited(&options, warm, seats).into_iter().map(Hold::Seat).collect()
        } else {
            vec![Hold::Own(warm.into())]
        };
        for (Heir { frozen, place, .. }, storage) in heirs.into_iter().zip(storages) {
            // Guests come last.
            let hold = holds.pop().unwrap_or(Hold::Host);
            let resumption = Resumption { frozen, deferral: deferral.clone() };
            let _ = place.send(Inherited { hold, storage, status: status.clone(), resumption });
        }
    }
}

async fn open_workspaces(bidi: Connection, heirs: &[Heir]) -> Result<(Browser, Vec<StorageTracker>)> {
    let browser = Host::prepare(bidi).await?;
    let mut storages: Vec<StorageTracker> = Vec::new();
    for Heir { session, frozen, .. } in heirs {
        let is_host = |heir: &Heir| session.terms.kind.join.as_ref() == Some(&heir.session.name);
        let host = heirs.iter().position(is_host).and_then(|index| storages.get(index));
        let place = host.map_or(&browser, |host| host.workspace().browser());
        let workspace = frozen.thaw(place, session.log.clone()).await?;
        storages.push(match host {
            Some(host) => host.for_guest(workspace),
            None if session.terms.kind.is_light() => StorageTracker::without_profile(workspace),
            None => StorageTracker::new(workspace),
        });
    }
    Ok((browser, storages))
}
