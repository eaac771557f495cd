//! Exports a login, and loads one into the running browser.

use std::path::Path;

use serde_json::json;

use super::files::{self, Readers};
use super::sandbox::SANDBOX;
use super::state::Phase;
use super::storage_file::{Site, StorageState};
use super::web_storage::{Items, Report, origin_of};
use super::{Call, Pages, Snapshot};
use crate::bidi::json;
use crate::command::Storage;
use crate::injected::SEED_SESSION_STORAGE;
use crate::time::epoch_ms;
use crate::wire::{Code, Error, NoticeKind, Outcome, Result};

pub async fn run(call: &Call, command: Storage) -> Result<Outcome> {
    match command {
        Storage::Export { output } => {
            let file = export(call).await.map_err(|error| error.context("failed to get storage"))?.to_json();
            let Some(output) = output else { return Ok(Outcome::new(format!("{file:#}"), file)) };
            let path = call.path(&output)?;
            files::save(&path, format!("{file:#}").into_bytes(), Readers::Owner).await?;
            Ok(Outcome::new(format!("State saved to {output}"), json!({"path": path.display().to_string()})))
        }
        Storage::Restore { path } => {
            let path = call.path(&path)?;
            let restored = async { restore(call, read(call, &path).await?).await };
            let cookies = restored.await.map_err(|error| error.context("failed to restore storage"))?;
            let path = path.display().to_string();
            let text = format!("Storage state restored from {path} ({cookies} cookies)");
            Ok(Outcome::new(text, json!({"path": path, "cookies": cookies})))
        }
    }
}

async fn read(call: &Call, path: &Path) -> Result<StorageState> {
    let text = files::read_text(path).await?;
    let file =
        json::parse(text.as_bytes()).map_err(|error| Error::invalid(format!("it is not JSON: {error}")));
    let sites = file.iter().filter_map(|file| file["origins"].as_array()).flatten();
    for site in sites.filter(|site| site["indexedDB"].as_array().is_some_and(|all| !all.is_empty())) {
        call.notify(NoticeKind::Truncated, format!("the IndexedDB of {} is left out", site["origin"]));
    }
    file.and_then(|file| StorageState::from_json(&file)).map_err(|error| error.context(path.display()))
}

pub async fn export(call: &Call) -> Result<StorageState> {
    call.usable(call.context()).await?;
    let shown = call.unless_dialog(call.pages.read_storage(call.context())).await??;
    let page = shown.map(|Report { origin, local, session }| Site { origin, local, session });
    let Snapshot { cookies, local_storage, .. } = call.pages.snapshot().await?;
    let others = local_storage
        .iter()
        .map(Site::from)
        .filter(|site| !site.local.is_empty() && page.as_ref().is_none_or(|page| page.origin != site.origin));
    Ok(StorageState { cookies, others: others.collect(), page })
}

/// Adds `state` to what the browser holds, all of it or none. Returns how many cookies it set.
pub async fn restore(call: &Call, state: StorageState) -> Result<usize> {
    let StorageState { mut cookies, page, others } = state;
    let listed = cookies.len();
    cookies.retain(|cookie| cookie.expiry.is_none_or(|seconds| seconds * 1000.0 > epoch_ms()));
    let sites: Vec<_> = others.into_iter().chain(page).collect();

    call.usable(call.context()).await?;
    let shown =
        call.unless_dialog(call.pages.read_storage(call.context())).await??.map(|report| report.origin);
    let mut writer = Writer { call, shown, scratch: None };
    let mut overwritten = Vec::new();
    let written = async {
        for site in &sites {
            writer.merge(site, &mut overwritten).await.map_err(|error| error.context(&site.origin))?;
        }
        call.pages.set_cookies(&cookies).await
    };
    if let Err(error) = written.await {
        for Report { origin, local, session } in overwritten.iter().rev() {
            let context = writer.open(origin).await?;
            call.pages.write_storage(&context, Some(local), Some(session)).await?;
        }
        return Err(error);
    }
    for site in sites.iter().filter(|site| !site.session.is_empty() && !writer.shows(&site.origin)) {
        call.pages.seed_session_storage(call.tab(), site.origin.clone(), &site.session).await?;
    }
    if cookies.len() < listed {
        let message =
            format!("{} of the {listed} cookies had expired and were left out", listed - cookies.len());
        call.notify(NoticeKind::Truncated, message);
    }
    Ok(cookies.len())
}

/// Reaches the page's own origin through the page, and any other through a tab of its own.
struct Writer<'a> {
    call: &'a Call,
    shown: Option<String>,
    scratch: Option<String>,
}

impl Writer<'_> {
    fn shows(&self, origin: &str) -> bool {
        self.shown.as_deref() == Some(origin)
    }

    async fn open(&mut self, origin: &str) -> Result<String> {
        if self.shows(origin) {
            return Ok(self.call.context().into());
        }
        let scratch = match &self.scratch {
            Some(scratch) => scratch,
            None => self.scratch.insert(self.call.pages.open_tab().await?),
        };
        self.call.pages.stand_in_origin(scratch, origin).await?;
        Ok(scratch.clone())
    }

    /// Notes what was there in `overwritten` before it writes.
    async fn merge(&mut self, site: &Site, overwritten: &mut Vec<Report>) -> Result<()> {
        let session = Some(&site.session).filter(|items| self.shows(&site.origin) && !items.is_empty());
        if site.local.is_empty() && session.is_none() {
            return Ok(());
        }
        let context = self.open(&site.origin).await?;
        let before = self.call.pages.read_storage(&context).await?;
        let before =
            before.ok_or_else(|| Error::new(Code::BrowserError, "the browser gives it no storage"))?;
        let merged = |old: &Items, new: &Items| old.clone().into_iter().chain(new.clone()).collect::<Items>();
        let (local, session) =
            (merged(&before.local, &site.local), session.map(|new| merged(&before.session, new)));
        overwritten.push(before);
        self.call.pages.write_storage(&context, Some(&local), session.as_ref()).await
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        let Some(scratch) = self.scratch.take() else { return };
        let pages = &self.call.pages;
        let current = pages.update(|state| {
            state.remove_context(&scratch);
            state.activity.forget_requests_of(&scratch);
            state.current.clone()
        });
        drop(pages.bidi().send("browsingContext.close", json!({"context": scratch})));
        drop(pages.bidi().send("browsingContext.activate", json!({"context": current})));
    }
}

impl Pages {
    /// The storage of each origin that a tab of this user context shows.
    pub async fn shown_sites(&self) -> Result<Vec<Site>> {
        let mut sites: Vec<Site> = Vec::new();
        for tab in self.own_tabs() {
            let report = self.read_storage(&tab).await?;
            let unseen = report.filter(|report| sites.iter().all(|site| site.origin != report.origin));
            sites.extend(unseen.map(|Report { origin, local, session }| Site { origin, local, session }));
        }
        Ok(sites)
    }

    /// Empties what [`Self::shown_sites`] reads.
    pub async fn clear_shown_sites(&self) -> Result<()> {
        for tab in self.own_tabs() {
            if self.read_storage(&tab).await?.is_some() {
                self.write_storage(&tab, Some(&Items::new()), Some(&Items::new())).await?;
            }
        }
        Ok(())
    }

    /// Session storage belongs to a tab, so it has to wait there until the tab comes to `origin`.
    async fn seed_session_storage(&self, tab: String, origin: String, items: &Items) -> Result<()> {
        // A preload script can take no values as arguments; a JSON string is a safe literal.
        let seed = json!(json!({"origin": origin, "items": items}).to_string());
        let function = format!("() => ({SEED_SESSION_STORAGE})({seed})");
        let params = json!({"functionDeclaration": function, "contexts": [tab], "sandbox": SANDBOX});
        let script = self.bidi().send("script.addPreloadScript", params).await?;
        if let Some(tab) = self.state().tab(&tab) {
            tab.session_storage.entry(origin.clone()).or_default().extend(items.clone());
        }
        let pages = self.clone();
        tokio::spawn(async move {
            let used = pages.wait_for(|state| {
                let parsed =
                    state.navigation(&tab).is_some_and(|navigation| navigation.phase >= Phase::Parsed);
                (state.tab(&tab).is_none() || parsed && origin_of(&state.url(&tab)) == origin).then_some(())
            });
            tokio::select! {
                () = used => drop(pages.bidi().send("script.removePreloadScript", script)),
                () = pages.bidi().closed() => {}
            }
        });
        Ok(())
    }
}
