//! Takes a login out of the running browser, and puts one into it.

use serde_json::json;

use super::freshness::Afterwards;
use super::items::{Items, Site, merged};
use super::login::Reading;
use super::storage_file::StorageState;
use super::tracker::StorageTracker;
use super::web_storage::{Replacement, harmless_url};
use crate::bidi::protocol::script::AddPreloadScript;
use crate::driver::{Call, Frame, Tab, UserContext};
use crate::injected::{SANDBOX, SEED_SESSION_STORAGE};
use crate::model::urls::origin_of;
use crate::model::{Model, Phase};
use crate::time::epoch_ms;
use crate::wire::{Code, Error, NoticeKind, Result};

impl StorageTracker {
    /// All cookies, both areas of the origin that `frame` shows, and the local storage of the others.
    pub async fn export(&self, call: &Call, frame: &Frame, with_databases: bool) -> Result<StorageState> {
        let page = self.read_page(call, frame).await?;
        self.snapshot().await?;
        let local_storage = self.ledger().await.local_storage(Afterwards::KeepsRunning);
        let site = |origin, local| Site { origin, local, session: Items::default() };
        let mut others: Vec<_> = local_storage.into_iter().map(|it| site(it.origin, it.items)).collect();
        others.retain(|site| {
            !site.local.is_empty() && page.as_ref().is_none_or(|page| page.origin != site.origin)
        });
        let Reading { found: databases, losses } =
            if with_databases { self.read_databases().await? } else { Reading::default() };
        losses.into_iter().for_each(|loss| call.notify(NoticeKind::Truncated, loss));
        Ok(StorageState { cookies: self.user_context().cookies().await?, page, others, databases })
    }

    /// Adds `state` to what `user_context` holds, all of it or none, except that databases stay once written.
    /// `frame` is in one of its tabs.
    /// Returns how many cookies it set.
    pub async fn import(
        &self,
        call: &Call,
        user_context: &UserContext,
        frame: &Frame,
        StorageState { mut cookies, page, others, databases }: StorageState,
    ) -> Result<usize> {
        let listed = cookies.len();
        cookies.retain(|cookie| cookie.expiry.is_none_or(|seconds| seconds * 1000.0 > epoch_ms()));
        let sites: Vec<_> = others.into_iter().chain(page).collect();

        let shown = self.read_page(call, frame).await?.map(|site| site.origin);
        let mut writer =
            Writer { storage: self, user_context, frame, shown, scratch: None, overwritten: Vec::new() };
        let written = async {
            for site in &sites {
                writer.merge(site).await.map_err(|error| error.context(&site.origin))?;
            }
            self.write_databases(user_context, &databases).await?;
            user_context.set_cookies(&cookies).await
        };
        if let Err(error) = written.await {
            writer.roll_back().await?;
            return Err(error);
        }
        for site in sites.iter().filter(|site| !site.session.is_empty() && !writer.shows(&site.origin)) {
            self.seed_session_storage(frame.tab(), site.origin.clone(), &site.session).await?;
        }
        if cookies.len() < listed {
            let message =
                format!("{} of the {listed} cookies had expired and were left out", listed - cookies.len());
            call.notify(NoticeKind::Truncated, message);
        }
        Ok(cookies.len())
    }

    /// The storage of each origin that a tab of `user_context` shows.
    pub async fn shown_sites(&self, user_context: &UserContext) -> Result<Vec<Site>> {
        let mut sites: Vec<Site> = Vec::new();
        for tab in user_context.tabs() {
            let site = self.read(&tab.main_frame()).await?;
            sites.extend(site.filter(|site| sites.iter().all(|seen| seen.origin != site.origin)));
        }
        Ok(sites)
    }

    /// Empties what [`Self::shown_sites`] reads.
    pub async fn clear_shown_sites(&self, user_context: &UserContext) -> Result<()> {
        let empty = Replacement { local: Some(Items::default()), session: Some(Items::default()) };
        for tab in user_context.tabs() {
            if self.read(&tab.main_frame()).await?.is_some() {
                self.write(&tab.main_frame(), empty.clone()).await?;
            }
        }
        Ok(())
    }

    async fn read_page(&self, call: &Call, frame: &Frame) -> Result<Option<Site>> {
        frame.usable(call).await?;
        frame.unless_dialog(call, self.read(frame)).await?
    }

    /// Session storage belongs to a tab, so it has to wait there until the tab comes to `origin`.
    async fn seed_session_storage(&self, tab: Tab, origin: String, items: &Items) -> Result<()> {
        // A preload script can take no values as arguments; a JSON string is a safe literal.
        let seed = json!(json!({"origin": origin, "items": items}).to_string());
        let script = AddPreloadScript {
            function_declaration: format!("() => ({SEED_SESSION_STORAGE})({seed})"),
            contexts: Some(vec![tab.id().clone()]),
            sandbox: Some(SANDBOX),
            ..AddPreloadScript::default()
        };
        let script = self.workspace.browser().add_preload_script(script).await?;
        let mut ledger = self.ledger().await;
        if tab.index().is_some() {
            let known = ledger.tab_mut(tab.id()).by_origin.entry(origin.clone()).or_default();
            *known = merged(known, items);
        }
        let workspace = self.workspace.clone();
        tokio::spawn(async move {
            let is_used = |model: &Model| {
                let is_parsed = model.navigation(tab.id()).is_some_and(|it| it.phase >= Phase::Parsed);
                !model.has(tab.id()) || is_parsed && origin_of(model.url(tab.id())) == origin
            };
            tokio::select! {
                () = workspace.wait_until(is_used) => workspace.browser().remove_preload_script(script),
                () = workspace.browser().disconnected() => {}
            }
        });
        Ok(())
    }
}

/// Reaches the page's own origin through the page, and any other through a tab of its own.
struct Writer<'a> {
    storage: &'a StorageTracker,
    user_context: &'a UserContext,
    frame: &'a Frame,
    /// The origin that `frame` shows.
    shown: Option<String>,
    scratch: Option<Tab>,
    /// What each origin held before it was written to.
    overwritten: Vec<Site>,
}

impl Writer<'_> {
    fn shows(&self, origin: &str) -> bool {
        self.shown.as_deref() == Some(origin)
    }

    async fn open(&mut self, origin: &str) -> Result<Frame> {
        if self.shows(origin) {
            return Ok(self.frame.clone());
        }
        let scratch = match &self.scratch {
            Some(scratch) => scratch,
            None => self.scratch.insert(self.user_context.open_tab().await?),
        };
        scratch.show_stand_in(&harmless_url(origin)).await?;
        Ok(scratch.main_frame())
    }

    async fn merge(&mut self, site: &Site) -> Result<()> {
        let session = Some(&site.session).filter(|items| self.shows(&site.origin) && !items.is_empty());
        if site.local.is_empty() && session.is_none() {
            return Ok(());
        }
        let frame = self.open(&site.origin).await?;
        let before = self.storage.read(&frame).await?;
        let before =
            before.ok_or_else(|| Error::new(Code::BrowserError, "the browser gives it no storage"))?;
        let replacement = Replacement {
            local: Some(merged(&before.local, &site.local)),
            session: session.map(|new| merged(&before.session, new)),
        };
        self.overwritten.push(before);
        self.storage.write(&frame, replacement).await
    }

    async fn roll_back(&mut self) -> Result<()> {
        while let Some(Site { origin, local, session }) = self.overwritten.pop() {
            let frame = self.open(&origin).await?;
            self.storage.write(&frame, Replacement { local: Some(local), session: Some(session) }).await?;
        }
        Ok(())
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        if let Some(scratch) = &self.scratch {
            scratch.discard();
        }
    }
}
