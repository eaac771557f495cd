//! What a session owns in a browser: its tabs, refs, emulation and downloads.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{join_all, try_join_all};

use super::browser::Browser;
use super::call::Call;
use super::dispatch::Scope;
use super::downloads;
use super::emulation::Emulator;
use super::frame::Frame;
use super::policy::Policy;
use super::shared::Shared;
use super::tab::Tab;
use super::user_context::UserContext;
use crate::bidi::protocol::attached::ClaimTab;
use crate::bidi::protocol::browser::{CreateUserContext, RemoveUserContext};
use crate::bidi::protocol::browsing_context::{Close, GetTree};
use crate::bidi::protocol::emulation::SetScriptingEnabled;
use crate::bidi::{ContextId, UserContextId};
use crate::events::EventLog;
use crate::model::{Emulation, Model, SessionEvent};
use crate::sync::Locked;
use crate::wire::{Code, Error, Notice, NoticeKind, Result};

/// A page that takes longer to stop its scripts is stuck in one.
const STOP_PATIENCE: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub struct Workspace {
    pub(super) shared: Arc<Shared>,
    /// Where it has only a part of the browser, the connection that outlasts its own.
    pub(super) landlord: Option<Browser>,
}

impl Workspace {
    /// Takes every tab of `browser`, makes the first one current, and sends what happens to `log`.
    pub async fn open(browser: Browser, log: EventLog) -> Result<Self> {
        let shared = Shared::new(browser, Scope::Browser, log);
        let tree = shared.bidi().send(GetTree { root: None, max_depth: None }).await?;
        shared.update(|model| tree.contexts.iter().for_each(|info| model.add_context(info)));
        let workspace = Self { shared, landlord: None };
        workspace.open_first_tab().await?;
        Ok(workspace)
    }

    /// A workspace with cookies and storage of its own in a browser that others use too. It has no tab yet.
    pub async fn in_new_user_context(browser: &Browser, log: EventLog) -> Result<Self> {
        let id = browser.bidi.send(CreateUserContext {}).await?.user_context;
        let shared = Shared::new(browser.share(), Scope::UserContext(id), log);
        Ok(Self { shared, landlord: Some(browser.clone()) })
    }

    /// A workspace with the cookies and storage of this one, which it does not outlive. It has no tab yet.
    pub fn admit_guest(&self, log: EventLog) -> Self {
        let scope = Scope::Guest(self.shared.scope.user_context().cloned());
        let shared = Shared::new(self.browser().share(), scope, log);
        let directory = self.model().downloads.directory.clone();
        shared.update(|model| model.downloads.directory = directory);
        shared.settings.locked().host = Arc::downgrade(&self.shared);
        Self { shared, landlord: Some(self.browser().clone()) }
    }

    pub async fn open_first_tab(&self) -> Result<()> {
        if self.tab_count() > 0 {
            return Ok(());
        }
        match self.user_context().open_tab().await {
            // An Electron application has only the windows that it opens itself.
            Err(error) if error.code == Code::Unsupported && self.browser().is_attached() => {
                let free = self.browser().other_tabs().await?.into_iter().find(|tab| !tab.is_held);
                let window = free.ok_or_else(|| error.context("it has no free window"))?;
                self.claim(&window.context).await?;
                let message = format!(
                    "this application opens no tabs, so the session works in its window {:?}",
                    window.title
                );
                self.shared.log.append(SessionEvent::SessionNotice(Notice::new(NoticeKind::Other, message)));
                Ok(())
            }
            opened => opened.map(drop),
        }
    }

    /// Takes one of [`Browser::other_tabs`]. It does not become current.
    pub async fn claim(&self, id: &ContextId) -> Result<Tab> {
        let _opening = self.browser().dispatcher.begin_opening(&self.shared.scope);
        self.shared.bidi().send(ClaimTab { context: id.clone() }).await?;
        let tree = self.shared.bidi().send(GetTree { root: Some(id.clone()), max_depth: None }).await?;
        self.shared.update(|model| tree.contexts.iter().for_each(|info| model.add_context(info)));
        let tab = Tab::new(&self.shared, id);
        tab.expect_move();
        Ok(tab)
    }

    /// Opens a blank tab with cookies and storage of its own, which last until it and its popups have closed.
    pub async fn open_isolated_tab(&self) -> Result<Tab> {
        let workspace = self.clone();
        // It goes on if the caller gives up, since nothing would remove a user context that has no tab.
        let opened = tokio::spawn(async move {
            let bidi = workspace.shared.bidi();
            let user_context = bidi.send(CreateUserContext {}).await?.user_context;
            let opened = workspace.user_context_named(user_context.clone()).open_tab().await;
            match opened {
                Ok(_) => workspace.shared.update(|model| model.isolate(user_context)),
                Err(_) => drop(bidi.whole().send(RemoveUserContext { user_context })),
            }
            opened
        });
        let tab = opened.await.map_err(|_| crate::bidi::Error::Closed)??;
        self.update_interception().await?;
        self.emulator().extend_to_isolated().await?;
        Ok(tab)
    }

    /// From now on `policy` decides on its requests.
    pub async fn set_policy(&self, policy: Arc<dyn Policy>) -> Result<()> {
        self.shared.router.locked().policy = Some(policy);
        self.update_interception().await
    }

    /// Call it when the policy's needs may have changed.
    pub async fn update_interception(&self) -> Result<()> {
        self.shared.update_interception().await
    }

    /// The tab that users know by `id`.
    pub fn page(&self, id: &str) -> Result<Tab> {
        let missing = || {
            Error::new(Code::NoSuchPage, format!("there is no page {id:?}; `pages --json` lists their ids"))
        };
        self.model().page(id).map(|tab| Tab::new(&self.shared, &tab.id)).ok_or_else(missing)
    }

    /// Puts the tabs in the order of these ids.
    pub fn order_pages(&self, ids: &[String]) {
        self.shared.update(|model| model.order_pages(ids));
    }

    /// Lets go of a browser that stays, and takes its tabs out of it; with them its user context, if that is its own.
    pub async fn vacate(&self) {
        let Some(Browser { bidi, dispatcher, .. }) = &self.landlord else { return };
        self.browser().disconnect();
        let mut own = self.model().isolations().to_vec();
        if let Scope::UserContext(id) = &self.shared.scope {
            own.push(id.clone());
        }
        join_all(own.into_iter().map(|user_context| bidi.send(RemoveUserContext { user_context }))).await;
        // A guest's pages may open further tabs meanwhile.
        while self.is_guest() && !bidi.is_closed() && self.tab_count() > 0 {
            let tabs = self.tabs();
            join_all(tabs.iter().map(|tab| bidi.send(Close { context: tab.id().clone() }))).await;
            self.shared.update(|model| tabs.iter().for_each(|tab| model.remove_context(tab.id())));
        }
        self.shared.router.locked().policy = None;
        let _ = self.update_interception().await;
        dispatcher.remove(&*self.shared);
    }

    pub fn is_guest(&self) -> bool {
        matches!(self.shared.scope, Scope::Guest(_))
    }

    /// Whether [`Self::reset`] can make it as new. If not, only another browser or user context is.
    pub fn can_reset(&self) -> bool {
        self.shared.scope == Scope::Browser
            && !self.shared.settings.locked().is_inherited
            && self.shared.bidi().quirks().can_clear_site_data()
    }

    pub fn browser(&self) -> &Browser {
        &self.shared.browser
    }

    pub fn log(&self) -> &EventLog {
        &self.shared.log
    }

    /// The tabs and frames as they are now. Do not hold it across an await.
    pub fn model(&self) -> impl std::ops::Deref<Target = Model> + use<'_> {
        self.shared.model()
    }

    /// Returns once `holds` is true of the model.
    pub async fn wait_until(&self, holds: impl FnMut(&Model) -> bool) {
        self.shared.wait_until(holds).await;
    }

    /// Returns at the next event, or after `at_most`.
    pub async fn next_change(&self, at_most: Duration) {
        self.shared.next_change(at_most).await;
    }

    /// In the order of their indices.
    pub fn tabs(&self) -> Vec<Tab> {
        self.model().tabs().iter().map(|tab| Tab::new(&self.shared, &tab.id)).collect()
    }

    pub fn tab_count(&self) -> usize {
        self.model().tabs().len()
    }

    pub fn current_tab(&self) -> Tab {
        Tab::new(&self.shared, self.model().current_tab())
    }

    /// Where commands go: the chosen frame, or else the current tab's own.
    pub fn current_frame(&self) -> Frame {
        Frame::current(&self.shared)
    }

    pub fn frame(&self, id: &ContextId) -> Result<Frame> {
        let gone = || Error::new(Code::NoSuchPage, "no such frame: the page or frame has been closed");
        Some(Frame::new(&self.shared, id)).filter(Frame::exists).ok_or_else(gone)
    }

    /// Sends later commands to `frame`, until another tab becomes current.
    pub fn choose_frame(&self, frame: &Frame) {
        self.shared.update(|model| model.choose_frame(frame.id()));
    }

    /// False while there is no tab, or one has crashed and awaits its revival.
    pub fn is_usable(&self) -> bool {
        let model = self.model();
        !model.tabs().is_empty() && model.tabs().iter().all(|tab| !tab.is_crashed)
    }

    /// Returns the first tab whose renderer has died, once there is one.
    pub async fn crashed_tab(&self) -> Tab {
        let crashed =
            |model: &Model| model.tabs().iter().find(|tab| tab.is_crashed).map(|tab| tab.id.clone());
        Tab::new(&self.shared, &self.shared.wait_for(crashed).await)
    }

    /// The user context that the workspace began with.
    pub fn user_context(&self) -> UserContext {
        UserContext::first_of(&self.shared)
    }

    pub fn user_context_named(&self, id: UserContextId) -> UserContext {
        UserContext { shared: self.shared.clone(), id: Some(id) }
    }

    /// Makes a user context whose downloads go where the others' do.
    pub async fn create_user_context(&self) -> Result<UserContext> {
        let created =
            self.user_context_named(self.shared.bidi().send(CreateUserContext {}).await?.user_context);
        if self.shared.settings.locked().default_download_dir.is_some() {
            created.direct_downloads().await?;
        }
        Ok(created)
    }

    /// Changes the emulation of every tab.
    pub fn emulator(&self) -> Emulator {
        Emulator { shared: self.shared.clone(), only_tab: None }
    }

    /// Names the directory for downloads until the user chooses one. For a browser on this machine.
    /// If that refuses, as an old one does, the session gets a notice.
    pub async fn keep_downloads_in(&self, directory: PathBuf) -> Result<()> {
        self.shared.settings.locked().default_download_dir = Some(directory);
        self.user_context().direct_downloads().await.inspect_err(|error| {
            let message = format!("downloads will go where the browser chooses, if anywhere: {error}");
            self.shared.log.append(SessionEvent::SessionNotice(Notice::new(NoticeKind::Download, message)));
        })
    }

    /// Where its downloads end up, and where they arrive if that is elsewhere. Empty unless we have chosen these.
    pub fn download_dirs(&self) -> Vec<PathBuf> {
        let has_own = self.shared.settings.locked().default_download_dir.is_some();
        let directory = self.model().downloads.directory.clone().filter(|_| has_own);
        directory.into_iter().chain(self.shared.bidi().staging().map(PathBuf::from)).collect()
    }

    /// The oldest download not yet waited for, once it has ended: its path and its URL.
    pub async fn wait_for_download(&self, call: &Call) -> Result<(PathBuf, String)> {
        downloads::wait(&self.shared, call).await
    }

    /// Keeps the tabs' scripts from running again, even as their pages close. Returns whether that is sure.
    pub async fn stop_scripts(&self) -> bool {
        let contexts = self.tabs().iter().map(|tab| tab.id().clone()).collect();
        let stopped = self.shared.bidi().send(SetScriptingEnabled { enabled: false, contexts });
        matches!(tokio::time::timeout(STOP_PATIENCE, stopped).await, Ok(Ok(_)))
    }

    /// Leaves one blank tab, and nothing that a site has stored or the user has set. This is several
    /// times faster than starting another browser. Returns false if the browser may still hold an
    /// HTTP login, which only its end makes it forget.
    pub async fn reset(&self) -> Result<bool> {
        // The pages go first: they could store something again, and a stuck one would hold up the rest.
        let mut tab = self.replace_all_tabs().await?;
        let (emulator, user_context, quirks) =
            (self.emulator(), self.user_context(), self.shared.bidi().quirks());
        let old = emulator.settings();
        tokio::try_join!(
            emulator.change(|emulation| *emulation = Emulation::default()),
            tab.restore_window(),
            user_context.set_passkeys(None),
            async { Ok(quirks.clear_site_data(tab.id()).await?) },
        )?;
        // Only now, since a service worker could have been given another until it was cleared.
        user_context.delete_cookies(None).await?;
        // These scripts have already run in the blank document.
        if old.clock.is_some() || !old.init_scripts.is_empty() {
            tab = self.replace_all_tabs().await?;
        }
        *self.shared.refs.locked() = Default::default();
        let had_http_login = self.shared.update(|model| {
            model.downloads.forget();
            model.switch_to(tab.id());
            std::mem::take(&mut model.has_http_login)
        });
        self.shared.publish([SessionEvent::Reset, SessionEvent::StateChanged]);
        Ok(!had_http_login)
    }

    /// Opens a tab and closes every other, those that pages open meanwhile included.
    async fn replace_all_tabs(&self) -> Result<Tab> {
        let kept = self.user_context().open_tab().await?;
        kept.make_current();
        loop {
            let mut others = self.tabs();
            others.retain(|tab| tab.id() != kept.id());
            if others.is_empty() {
                return Ok(kept);
            }
            try_join_all(others.iter().map(Tab::close)).await?;
        }
    }
}
