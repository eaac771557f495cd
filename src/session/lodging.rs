//! How a session comes by a browser, and gives it back: one of its own, a seat in a shared one, or tabs in that of
//! the session which it has joined.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::handle::Session;
use super::inheritance::{Hold, Inheritance, Inherited, Resumption};
use super::lifecycle::{BrowserStatus, Change};
use super::liveness;
use super::seats::Seat;
use super::slots::Slot;
use super::spare::Warm;
use crate::browser::{BrowserHandle, Options, Profile};
use crate::driver::{Browser, Workspace};
use crate::persist::{StorageTracker, Store};
use crate::sync::Locked;
use crate::wire::{Code, Error, LaunchRequest, Notice, Result};

/// How long a browser that stays gets to close the tabs of a session that leaves.
const VACATE_PATIENCE: Duration = Duration::from_secs(5);

pub enum Lodging {
    Own(Box<Own>),
    Light { seat: Option<Seat>, part: Option<StorageTracker> },
    Joined { host: Arc<Session>, part: Option<StorageTracker> },
}

#[derive(Default)]
pub struct Own {
    slot: Option<Slot>,
    handle: BrowserHandle,
    /// It has been launched already, and is in `handle`.
    spare: Option<Browser>,
    profile: Option<Profile>,
}

impl From<Warm> for Own {
    fn from(Warm { slot, handle, profile, browser }: Warm) -> Self {
        Self { slot: Some(slot), handle, spare: Some(browser), profile: Some(profile) }
    }
}

/// A workspace that is ready to be restored into.
pub struct Opened {
    pub storage: StorageTracker,
    pub status: BrowserStatus,
    pub warning: Option<Notice>,
    /// Set if its pages have gone on running through an upgrade of the service.
    pub resumption: Option<Resumption>,
}

/// Why a browser can no longer be used.
pub enum Loss {
    Died(String),
    Frozen,
    /// Whoever owns it has lost it, and has counted that.
    Withdrawn,
}

impl Lodging {
    pub fn new(session: &Session, profile: Option<Profile>) -> Self {
        match &session.terms.joined {
            Some(host) => Self::Joined { host: host.clone(), part: None },
            None if session.terms.kind.is_light() => Self::Light { seat: None, part: None },
            None => Self::Own(Box::new(Own { profile, ..Own::default() })),
        }
    }

    pub fn profile(&self) -> Option<Profile> {
        if let Self::Own(own) = self { own.profile.clone() } else { None }
    }

    /// Takes up the place that the session had before an upgrade, if its browser has gone on running.
    pub async fn inherit(&mut self, session: &Session) -> Option<Opened> {
        let given = session.inheritance.locked().take_if(|it| matches!(it, Inheritance::Browser(_)));
        let Some(Inheritance::Browser(given)) = given else { return None };
        let Inherited { hold, storage, status, resumption } = given.await.ok()?;
        match (hold, &mut *self) {
            (Hold::Own(warm), _) => *self = Self::Own(Box::new(Own { spare: None, ..Own::from(*warm) })),
            (Hold::Seat(seat), _) => *self = Self::Light { seat: Some(seat), part: Some(storage.clone()) },
            (Hold::Host, Self::Joined { part, .. }) => *part = Some(storage.clone()),
            (Hold::Host, _) => return None,
        }
        if !storage.workspace().is_guest() {
            keep_downloads(session, &status.options, storage.workspace()).await;
        }
        Some(Opened { storage, status, warning: None, resumption: Some(resumption) })
    }

    /// The options of the browser that it will get.
    pub async fn options(&self, session: &Session, request: &LaunchRequest) -> Result<Arc<Options>> {
        if let Self::Joined { host, .. } = self {
            let options = borrow(session, host, request).await?.1.options;
            let mut bound = request.clone();
            bound.allowed_at_most.extend(session.host.settings().fence.as_ref().map(ToString::to_string));
            return options
                .reach()
                .conflict(&bound)
                .map_or(Ok(options), |running| Err(host.conflict(&running)));
        }
        // A session keeps its kind, whatever the settings say by now.
        let (mut request, is_attached) = (request.clone(), session.terms.kind.attached);
        if !is_attached && session.host.settings().launch.attaches_to().is_some() {
            request.cdp.get_or_insert(LaunchRequest::NO_ATTACH.into());
        }
        let options = session.host.options(&request).await?;
        if options.attached().is_some() != is_attached {
            return Err(session.conflict("on another browser"));
        }
        Ok(options.into())
    }

    /// Waits until the limit on browsers lets it have one. False if the commands that wanted it gave up first.
    pub async fn make_room(
        &mut self,
        session: &Session,
        request: &LaunchRequest,
        options: &Arc<Options>,
    ) -> bool {
        let host = &session.host;
        session.change(Change::LaunchBegun(options.clone()));
        // The limit is on this machine's memory.
        if !options.is_local() || matches!(self, Self::Joined { .. }) {
            return true;
        }
        if let Self::Own(own) = self
            && own.profile.is_none()
            && let Some(warm) = host.spare.take(options).await
        {
            **own = warm.into();
            return true;
        }
        session.change(Change::SlotAwaited(options.clone()));
        let has_room = async {
            match self {
                Self::Own(own) => own.slot = Some(host.slots.take(|| host.spare.dismiss()).await),
                Self::Light { seat, .. } => seat.insert(host.take_seat(request, options)).has_room().await,
                Self::Joined { .. } => {}
            }
        };
        tokio::select! {
            biased;
            () = has_room => {}
            () = session.until(|status| status.waiters == 0) => return false,
        }
        session.change(Change::LaunchBegun(options.clone()));
        true
    }

    pub async fn open(
        &mut self,
        session: &Session,
        request: &LaunchRequest,
        options: &Arc<Options>,
    ) -> Result<Opened> {
        let (host, log) = (&session.host, session.log.clone());
        match self {
            Self::Own(own) => {
                let profile = own.profile.get_or_insert_with(|| Profile::fresh(&host.paths)).clone();
                let browser = match own.spare.take() {
                    Some(browser) => browser,
                    None => host.launch(&mut own.handle, request, options, &profile).await?,
                };
                session.checkpointer.on_disk(move |store| store.adopt(&profile)).await?;
                let frozen = match session.inheritance.locked().take() {
                    Some(Inheritance::Tabs(frozen)) => Some(*frozen),
                    _ => None,
                };
                let open = async {
                    let workspace = match &frozen {
                        Some(frozen) => frozen.claim_again(browser, log).await?,
                        None => Workspace::open(browser, log).await?,
                    };
                    keep_downloads(session, options, &workspace).await;
                    Ok(workspace)
                };
                let workspace = host.first_contact(options, open).await;
                let workspace = workspace.inspect_err(|error| host.note_launch(request, Some(error)))?;
                let instance = own
                    .handle
                    .instance()
                    .ok_or_else(|| Error::new(Code::Internal, "no browser to attend"))?;
                Ok(Opened {
                    resumption: frozen
                        .filter(|it| it.is_whole_in(&workspace))
                        .map(|frozen| Resumption { frozen, deferral: None }),
                    storage: StorageTracker::new(workspace),
                    status: BrowserStatus::of(options, Some(instance)),
                    warning: instance.warning(),
                })
            }
            Self::Light { seat, part } => {
                let running = seat.get_or_insert_with(|| host.take_seat(request, options)).running().await?;
                session.checkpointer.on_disk(Store::make).await?;
                let open = async {
                    let workspace = Workspace::in_new_user_context(&running.browser, log).await?;
                    let storage = part.insert(StorageTracker::without_profile(workspace.clone())).clone();
                    let (tab, ()) = tokio::join!(
                        workspace.open_first_tab(),
                        keep_downloads(session, options, &workspace)
                    );
                    tab.map(|()| storage)
                };
                let storage = host.first_contact(options, open).await?;
                Ok(Opened { storage, status: running.status, warning: running.warning, resumption: None })
            }
            Self::Joined { host: joined, part } => {
                let (theirs, status) = borrow(session, joined, request).await?;
                let storage = part.insert(theirs.for_guest(theirs.workspace().admit_guest(log))).clone();
                host.first_contact(options, storage.workspace().open_first_tab()).await?;
                Ok(Opened {
                    storage,
                    status: BrowserStatus { is_late: false, ..status },
                    warning: None,
                    resumption: None,
                })
            }
        }
    }

    /// Watches `browser` until it is lost.
    pub async fn lost(&self, session: &Session, browser: &Browser) -> Loss {
        let Some(instance) = (if let Self::Own(own) = self { own.handle.instance() } else { None }) else {
            browser.disconnected().await;
            return Loss::Withdrawn;
        };
        tokio::select! {
            biased;
            how = instance.ended() => Loss::Died(how),
            () = browser.disconnected() => Loss::Died("the browser crashed".into()),
            () = liveness::frozen(browser, instance.pids(), |is_late| session.change(Change::Late(is_late))) => Loss::Frozen,
        }
    }

    /// Ends its own browser, which gets `grace` to save its profile, or takes its tabs out of another's.
    /// Returns whether there was anything to close.
    pub async fn close(&mut self, session: &Session, grace: Duration) -> bool {
        let (part, seat) = match self {
            Self::Own(own) => {
                let had_browser = own.handle.instance().is_some();
                own.spare = None;
                session.host.close(&mut own.handle, grace).await;
                return had_browser;
            }
            Self::Light { seat, part } => (part, Some(seat)),
            Self::Joined { part, .. } => (part, None),
        };
        // Kept until the end, so that a close which is cancelled can be taken up again.
        if let Some(storage) = part {
            let _ = timeout(VACATE_PATIENCE, storage.vacate()).await;
        }
        let had_part = part.take().is_some();
        if let Some(seat) = seat.and_then(Option::take) {
            seat.leave().await;
        }
        had_part
    }

    /// Lets another session have the room that its browser took.
    pub fn give_up_room(&mut self) {
        if let Self::Own(own) = self {
            own.slot = None;
        }
    }
}

async fn keep_downloads(session: &Session, options: &Options, workspace: &Workspace) {
    if options.is_local() {
        let _ = workspace.keep_downloads_in(session.store.downloads_dir()).await;
    }
}

async fn borrow(
    session: &Session,
    host: &Session,
    request: &LaunchRequest,
) -> Result<(StorageTracker, BrowserStatus)> {
    let lent = host.lend(request, session.host.settings().launch_timeout).await;
    lent.map_err(|error| if session.is_orphaned() { session.orphaned_error() } else { error })
}
