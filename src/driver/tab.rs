//! A tab: opening it, bringing it to the front, replacing it and closing it.

use std::sync::Arc;

use super::dispatch::Scope;
use super::frame::Frame;
use super::shared::Shared;
use crate::bidi::protocol::browsing_context::{Activate, Close, ContextInfo, CreateType};
use crate::bidi::{ContextId, ErrorCode, Presence, UserContextId};
use crate::model::SessionEvent;
use crate::sync::Locked;
use crate::wire::Result;

#[derive(Clone)]
pub struct Tab {
    pub(super) shared: Arc<Shared>,
    pub(super) id: ContextId,
}

impl Frame {
    pub fn tab(&self) -> Tab {
        Tab::new(&self.shared, &self.tab_id)
    }
}

impl Tab {
    pub(super) fn new(shared: &Arc<Shared>, id: &ContextId) -> Self {
        Self { shared: shared.clone(), id: id.clone() }
    }

    /// Opens a blank tab, in the workspace's first user context unless one is given. It does not become current.
    pub(super) async fn open(shared: &Arc<Shared>, user_context: Option<&UserContextId>) -> Result<Self> {
        if !matches!(shared.scope, Scope::Guest(_)) {
            return Self::create(shared, user_context).await;
        }
        // It goes on if the caller gives up: a tab that no guest takes would be the host's.
        let (shared, user_context) = (shared.clone(), user_context.cloned());
        let created = tokio::spawn(async move {
            let tab = Self::create(&shared, user_context.as_ref()).await?;
            if shared.bidi().is_closed() {
                shared.bidi().whole().send(Close { context: tab.id.clone() }).await?;
            }
            Ok(tab)
        });
        created.await.map_err(|_| crate::bidi::Error::Closed)?
    }

    async fn create(shared: &Arc<Shared>, user_context: Option<&UserContextId>) -> Result<Self> {
        let (quirks, dispatcher) = (shared.bidi().quirks(), &shared.browser.dispatcher);
        let user_context = user_context.or(shared.scope.user_context());
        // A tab behind another session's would draw no frames.
        let shares_windows = dispatcher.users_of(user_context).len() > 1
            || shared.scope != Scope::Browser && quirks.mixes_user_contexts();
        let kind = if shares_windows { CreateType::Window } else { CreateType::Tab };
        let _opening = dispatcher.begin_opening(&shared.scope);
        let context = quirks.create_tab(kind, user_context).await?;
        let tab = Self::new(shared, &context);
        let (url, user_context) = ("about:blank".into(), user_context.cloned());
        shared.update(|model| {
            model.add_context(&ContextInfo { context, url, user_context, ..Default::default() })
        });
        tab.expect_move();
        Ok(tab)
    }

    pub fn id(&self) -> &ContextId {
        &self.id
    }

    /// The id by which users know it. Unlike [`Self::id`], it stays the same in a later browser.
    pub fn page_id(&self) -> String {
        self.shared.model().tab(&self.id).map_or_else(|| self.id.to_string(), |tab| tab.page_id.clone())
    }

    /// Gives it the id that it had in an earlier browser.
    pub fn keep_page_id(&self, page_id: &str) {
        self.shared.update(|model| model.set_page_id(&self.id, page_id));
    }

    /// Its user context, if that is one of `page new --isolated`.
    pub fn isolation(&self) -> Option<UserContextId> {
        self.shared.model().isolation_of(&self.id).cloned()
    }

    /// Where commands for this tab go: its chosen frame, or else its own.
    pub fn chosen_frame(&self) -> Frame {
        let id = self.shared.model().chosen_frame(&self.id).clone();
        self.main_frame().relative(&id)
    }

    /// Call it when a command has named this tab, after which its refs cannot be taken for a closed tab's.
    pub fn resume_refs(&self) {
        self.shared.refs.locked().last_numbered.take_if(|tab| !self.shared.model().has(tab));
    }

    pub fn main_frame(&self) -> Frame {
        Frame { shared: self.shared.clone(), id: self.id.clone(), tab_id: self.id.clone() }
    }

    pub fn url(&self) -> String {
        self.shared.model().url(&self.id).into()
    }

    /// `None` once it has closed.
    pub fn index(&self) -> Option<usize> {
        self.shared.model().index_of(&self.id)
    }

    /// Keeps its opening or its last move from being reported as something that the page did.
    pub(super) fn expect_move(&self) {
        self.shared.log.append(SessionEvent::Expected(self.id.clone()));
    }

    /// Sends later commands here, without bringing it to the front.
    pub fn make_current(&self) {
        self.shared.update(|model| model.switch_to(&self.id));
    }

    pub async fn bring_to_front(&self) -> Result<()> {
        Ok(self.shared.bidi().quirks().activate(&self.id).await?)
    }

    /// Whether a tab draws frames only in front. Where a person may lose the keyboard to it, none has to.
    pub(super) fn needs_front(&self) -> bool {
        self.shared.bidi().quirks().presence() == Presence::Unseen
    }

    /// Makes sure that it draws frames.
    pub async fn reveal(&self) -> Result<()> {
        if self.needs_front() { self.bring_to_front().await } else { Ok(()) }
    }

    /// Reveals it, and makes it current.
    pub async fn activate(&self) -> Result<()> {
        self.reveal().await?;
        self.resume_refs();
        self.make_current();
        Ok(())
    }

    /// The last tab is replaced by a blank one, because the browser would quit with it.
    pub async fn close(&self) -> Result<()> {
        if self.shared.model().tabs().len() == 1 {
            Self::open(&self.shared, None).await?;
        }
        // Forget it first, so that its end is not reported as the page's own doing.
        self.shared.update(|model| model.remove_context(&self.id));
        match self.shared.bidi().send(Close { context: self.id.clone() }).await {
            Err(error) if !error.is(ErrorCode::NoSuchFrame) => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Closes a tab that we opened for our own use, and leaves no trace of it. It does not wait, so
    /// it can be called on drop.
    pub fn discard(&self) {
        let current = self.shared.update(|model| {
            model.remove_context(&self.id);
            model.current_tab().clone()
        });
        self.shared.log.append(SessionEvent::ScratchDone(self.id.clone()));
        drop(self.shared.bidi().send(Close { context: self.id.clone() }));
        if self.needs_front() {
            drop(self.shared.bidi().send(Activate { context: current }));
        }
    }

    pub fn can_clear_history(&self) -> bool {
        self.shared.bidi().quirks().is_bridge()
    }

    /// Leaves no trace of the pages that we have shown in it for our own use.
    pub async fn clear_history(&self) -> Result<()> {
        self.shared.log.append(SessionEvent::ScratchDone(self.id.clone()));
        Ok(self.shared.bidi().quirks().clear_history(&self.id).await?)
    }

    /// Puts a blank tab in its place, under the same index.
    pub async fn replace(&self) -> Result<Self> {
        let new = Self::open(&self.shared, self.isolation().as_ref()).await?;
        self.shared.update(|model| model.replace_tab(&self.id, &new.id));
        self.close().await?;
        Ok(new)
    }

    /// Takes a crashed tab as alive again. It has to be loaded next.
    pub fn revive(&self) {
        self.shared.update(|model| model.revive(&self.id));
    }
}
