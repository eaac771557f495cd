//! Local and session storage: following what pages hold, and putting it back for any origin.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Pages;
use super::sandbox::SANDBOX;
use super::state::State;
use crate::bidi::json;
use crate::injected::WEB_STORAGE;
use crate::wire::Result;

const CHANNEL: &str = "vibium:storage";
/// For an endpoint whose channels work only where the page could forge a report.
const EXPOSED_CHANNEL: &str = "vibium:exposed-storage";
const STAND_IN: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;

/// Past this many, the origins that changed longest ago are left to the profile alone.
const MAX_ORIGINS: usize = 200;

/// Chrome may take a minute to write local storage to the profile.
pub const WRITTEN_AFTER: Duration = Duration::from_secs(120);

/// A document that does not answer in this time keeps the storage that was last seen.
pub const READ_TIME: Duration = Duration::from_millis(500);

pub type Items = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OriginItems {
    pub origin: String,
    pub items: Items,
    /// A document that was not read, such as a frame, may have written since. A snapshot says so only
    /// if the profile is sure to be no older.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_be_old: bool,
}

/// Both areas of one document.
#[derive(Debug, Deserialize)]
pub struct Report {
    pub origin: String,
    pub local: Items,
    pub session: Items,
}

impl Report {
    fn from_remote(remote: &Value) -> Option<Self> {
        serde_json::from_value(json::parse(remote["value"].as_str()?.as_bytes()).ok()?).ok()
    }
}

impl State {
    pub(super) fn storage_reported(&mut self, message: &Value) -> bool {
        let channel = message["channel"].as_str().filter(|name| [CHANNEL, EXPOSED_CHANNEL].contains(name));
        let report = channel.and_then(|_| Report::from_remote(&message["data"]));
        let tab = message["source"]["context"].as_str().unwrap_or_default();
        // A report may come after the next page. One that could be forged may not speak for another origin.
        let report = report.filter(|it| channel == Some(CHANNEL) || it.origin == origin_of(&self.url(tab)));
        let report = report.filter(|_| self.contexts.contains_key(tab));
        let Some(report) = report else { return false };
        self.tab(tab).into_iter().for_each(|tab| tab.storage_reports += 1);
        self.note_storage(tab, &report);
        true
    }

    /// Until it is read again, the record of the origin that `context` shows may be old.
    pub(super) fn doubt_storage(&mut self, context: &str) {
        let origin = origin_of(&self.url(context));
        self.local_storage.iter_mut().filter(|it| it.origin == origin).for_each(|it| it.may_be_old = true);
    }

    /// The records for a snapshot.
    pub(super) fn local_storage_records(&mut self) -> Vec<OriginItems> {
        self.unwritten_storage.retain(|_, changed| changed.elapsed() < WRITTEN_AFTER);
        let record = |it: &OriginItems| OriginItems {
            may_be_old: it.may_be_old
                && (self.is_closing || !self.unwritten_storage.contains_key(&it.origin)),
            ..it.clone()
        };
        self.local_storage.iter().map(record).collect()
    }

    fn note_storage(&mut self, tab: &str, Report { origin, local, session }: &Report) {
        // A frame's storage may not be the one that its origin has in a tab.
        let Some(tab) = self.tab(tab) else { return };
        if session.is_empty() {
            tab.session_storage.remove(origin);
        } else {
            tab.session_storage.insert(origin.clone(), session.clone());
        }
        let known = self.local_storage.iter().position(|known| known.origin == *origin);
        known.into_iter().for_each(|index| self.local_storage[index].may_be_old = false);
        // An origin that was emptied stays on record: the profile may still hold its old items.
        if known.map_or(local.is_empty(), |index| self.local_storage[index].items == *local) {
            return;
        }
        if let Some(index) = known.or((self.local_storage.len() >= MAX_ORIGINS).then_some(0)) {
            self.local_storage.remove(index);
        }
        self.unwritten_storage.insert(origin.clone(), Instant::now());
        self.local_storage.push(OriginItems {
            origin: origin.clone(),
            items: local.clone(),
            may_be_old: false,
        });
    }
}

impl Pages {
    /// Has every document report its storage as it goes, since nothing can read it afterwards.
    pub(super) async fn watch_storage(&self) -> Result<()> {
        let is_sandboxed = self.bidi().has_sandboxed_channels();
        let name = if is_sandboxed { CHANNEL } else { EXPOSED_CHANNEL };
        let channel = json!({"type": "channel", "value": {"channel": name}});
        let mut script = json!({"functionDeclaration": WEB_STORAGE, "arguments": [channel]});
        if is_sandboxed {
            script["sandbox"] = SANDBOX.into();
        }
        self.bidi().send("script.addPreloadScript", script).await?;
        Ok(())
    }

    /// The browser is about to be closed in good order, and so to write its profile.
    pub fn expect_close(&self) {
        self.state().is_closing = true;
    }

    /// `None` for a document that has no storage, such as `about:blank`.
    pub(super) async fn read_storage(&self, context: &str) -> Result<Option<Report>> {
        self.run_storage_script(context, json!([])).await
    }

    /// Replaces the given areas of the document in `context`.
    pub(super) async fn write_storage(
        &self,
        context: &str,
        local: Option<&Items>,
        session: Option<&Items>,
    ) -> Result<()> {
        let request = json!({"local": local, "session": session}).to_string();
        self.run_storage_script(context, json!([{"type": "string", "value": request}])).await.map(drop)
    }

    /// Puts saved local storage into the document in `context`, which is of its origin.
    pub(super) async fn restore_local_storage(&self, context: &str, saved: &OriginItems) -> Result<()> {
        if saved.may_be_old && self.read_storage(context).await?.is_some_and(|held| !held.local.is_empty()) {
            return Ok(());
        }
        self.write_storage(context, Some(&saved.items), None).await
    }

    async fn run_storage_script(&self, context: &str, arguments: Value) -> Result<Option<Report>> {
        let reports = || self.state().tab(context).map(|tab| tab.storage_reports);
        let before = reports();
        let report = Report::from_remote(&self.call_function(context, WEB_STORAGE, arguments).await?);
        // A document's last report can overtake this answer. It brings on another checkpoint.
        if let Some(report) = report.as_ref().filter(|_| reports() == before) {
            self.state().note_storage(context, report);
        }
        Ok(report)
    }

    /// Shows an empty document at `url` in `tab` without asking the server, which opens that
    /// origin's storage to [`Self::write_storage`].
    pub(super) async fn stand_in(&self, tab: &str, url: &str) -> Result<()> {
        let params = json!({"context": tab, "url": url, "wait": "complete"});
        self.with_stand_ins(tab, async {
            Ok(self.bidi().send("browsingContext.navigate", params).await.map(drop)?)
        })
        .await
    }

    /// Answers each request of `tab` and its frames with an empty document while `work` runs.
    pub(super) async fn with_stand_ins(
        &self,
        tab: &str,
        work: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let bidi = self.bidi();
        let _answering = bidi.listen({
            let (pages, tab) = (self.clone(), tab.to_owned());
            move |event| {
                let params = &event.params;
                if event.method == "network.beforeRequestSent"
                    && params["isBlocked"] == true
                    && pages.state().lineage(params["context"].as_str().unwrap_or_default()).contains(&tab)
                {
                    let headers = [("Content-Type", "text/html"), ("Cache-Control", "no-store")].map(
                        |(name, value)| json!({"name": name, "value": {"type": "string", "value": value}}),
                    );
                    let body = json!({"type": "string", "value": STAND_IN});
                    let request = &params["request"]["request"];
                    let response =
                        json!({"request": request, "statusCode": 200, "headers": headers, "body": body});
                    drop(pages.bidi().send("network.provideResponse", response));
                }
            }
        });
        let added = bidi
            .send("network.addIntercept", json!({"phases": ["beforeRequestSent"], "contexts": [tab]}))
            .await?;
        let intercept = Intercept(self, added);
        work.await?;
        intercept.remove().await
    }

    pub(super) async fn stand_in_origin(&self, tab: &str, origin: &str) -> Result<()> {
        self.stand_in(tab, &harmless_url(origin)).await
    }
}

/// An address for a stand-in that does no harm even if a service worker lets it through.
pub fn harmless_url(origin: &str) -> String {
    format!("{origin}/{}", if origin == "file://" { "" } else { "robots.txt" })
}

pub fn origin_of(url: &str) -> String {
    match url::Url::parse(url) {
        Ok(url) if url.scheme() == "file" => "file://".into(),
        parsed => parsed.map(|url| url.origin().ascii_serialization()).unwrap_or_default(),
    }
}

/// Removes an intercept even when its user is cancelled: a forgotten one blocks every request.
struct Intercept<'a>(&'a Pages, Value);

impl Intercept<'_> {
    async fn remove(mut self) -> Result<()> {
        self.0.bidi().send("network.removeIntercept", self.1.take()).await?;
        Ok(())
    }
}

impl Drop for Intercept<'_> {
    fn drop(&mut self) {
        if !self.1.is_null() {
            drop(self.0.bidi().send("network.removeIntercept", self.1.take()));
        }
    }
}
