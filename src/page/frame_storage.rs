//! The storage of embedded sites. Browsers key it by the documents around the frame, so only a frame
//! in the same place can read it or put it back.

use std::collections::BTreeMap;
use std::time::Instant;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::timeout;

use super::Pages;
use super::state::State;
use super::web_storage::{Items, READ_TIME, Report, WRITTEN_AFTER, harmless_url, origin_of};
use crate::injected::EMBED;
use crate::wire::Result;

/// How many are read in a tab, and how many are on record. Restoring one may take a process.
const MAX_SITES: usize = 32;

/// One area of one embedded site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameItems {
    /// Of the tab's document, and of each frame from there down to this one.
    origins: Vec<String>,
    items: Items,
}

impl FrameItems {
    pub fn top_origin(&self) -> &str {
        self.origins.first().map_or("", String::as_str)
    }
}

/// An embedded site's local storage as last seen.
pub struct Record {
    saved: FrameItems,
    /// It was read for the snapshot that is being taken.
    is_fresh: bool,
    /// When it was last read, unless a new document has come since.
    read: Option<Instant>,
    /// When it was read as its page was left, if nothing can have written to it since. A frame that
    /// went unread may have, so its storage is left to the profile.
    left: Option<Instant>,
}

impl From<&FrameItems> for Record {
    fn from(saved: &FrameItems) -> Self {
        Self { saved: saved.clone(), is_fresh: false, read: None, left: Some(Instant::now()) }
    }
}

/// Equal for any two places that share their storage. A site is taken as a host's last two labels.
fn partition(origins: &[String]) -> (Option<&String>, Option<String>, bool) {
    let site = |origin: &String| match url::Url::parse(origin).ok()?.host()? {
        url::Host::Domain(name) => Some(name.rsplit('.').take(2).collect::<Vec<_>>().join(".")),
        address => Some(address.to_string()),
    };
    let top = origins.first().and_then(site);
    let is_cross_site = origins.iter().any(|origin| site(origin) != top);
    (origins.last(), top, is_cross_site)
}

impl State {
    /// Of the documents from the tab's down to that of `context`. A blank one adds none.
    fn origins_to(&self, context: &str) -> Vec<String> {
        let origins = self.lineage(context).into_iter().rev().map(|id| origin_of(&self.url(&id)));
        origins.filter(|origin| origin.contains("://")).collect()
    }

    /// One frame for each storage in `tab` that is not the tab's own, with the origins that lead to it.
    fn embedded_sites(&self, tab: &str) -> Vec<(Vec<String>, String)> {
        let site = |frame: &String| {
            let origins = Some(frame).filter(|it| self.lineage(it).pop().is_some_and(|top| top == tab));
            let origins = self.origins_to(origins?);
            let ends = [origins.first()?, origins.last()?];
            let is_embedded = ends == [&origin_of(&self.url(tab)), &origin_of(&self.url(frame))]
                && origins.iter().any(|it| it != ends[0]);
            is_embedded.then(|| ((origins.len(), origins), frame.clone()))
        };
        let outermost_first: BTreeMap<_, _> = self.contexts.keys().filter_map(site).collect();
        outermost_first.into_iter().take(MAX_SITES).map(|((_, origins), frame)| (origins, frame)).collect()
    }

    fn note_frame_storage(&mut self, tab: &str, origins: Vec<String>, report: Report, is_leaving: bool) {
        let Report { local, session, .. } = report;
        if let Some(tab) = self.tab(tab) {
            let known = &mut tab.frame_storage;
            known.retain(|it| it.origins != origins && it.top_origin() == origins[0]);
            known.extend(
                (!session.is_empty()).then(|| FrameItems { origins: origins.clone(), items: session }),
            );
            known.sort_by(|one, other| one.origins.cmp(&other.origins));
            known.truncate(MAX_SITES);
        }
        let (records, saved) = (&mut self.frame_storage, FrameItems { origins, items: local });
        let known = records.iter().position(|it| it.saved.origins == saved.origins);
        // A snapshot may come between the last reading and the navigation.
        let was_leaving = known.and_then(|known| records[known].left).filter(|at| at.elapsed() < READ_TIME);
        let record = Record {
            saved,
            is_fresh: true,
            read: Some(Instant::now()),
            left: is_leaving.then(Instant::now).or(was_leaving),
        };
        match known {
            // A site that was emptied stays on record: the profile may still hold its old items.
            Some(known) => records[known] = record,
            None if record.saved.items.is_empty() => {}
            None => {
                records.drain(..records.len().saturating_sub(MAX_SITES - 1));
                records.push(record);
            }
        }
    }

    /// `context` has a new document, which may write to the storage of a frame that has gone.
    pub(super) fn doubt_frame_storage(&mut self, context: &str) {
        if self.frame_storage.is_empty() {
            return;
        }
        let origins = self.origins_to(context);
        let shared =
            self.frame_storage.iter_mut().filter(|it| partition(&it.saved.origins) == partition(&origins));
        shared.for_each(|it| (it.is_fresh, it.read, it.left) = (false, None, None));
    }

    /// The records for a snapshot: those just read, and those that the profile may not have yet.
    pub(super) fn frame_storage_records(&mut self) -> Vec<FrameItems> {
        let is_open = !self.is_closing;
        let shown: Vec<_> = self.contexts.keys().map(|context| self.origins_to(context)).collect();
        let due = |it: &mut Record| {
            // Another page may write to the same storage at any time.
            let own = &it.saved.origins;
            it.left.take_if(|_| shown.iter().any(|other| other != own && partition(other) == partition(own)));
            // A frame that is only late with its answer keeps what was last seen.
            let known = it.left.or(it.read.filter(|_| shown.contains(own)));
            let is_unwritten = is_open && known.is_some_and(|at| at.elapsed() < WRITTEN_AFTER);
            (std::mem::take(&mut it.is_fresh) || is_unwritten).then(|| it.saved.clone())
        };
        self.frame_storage.iter_mut().filter_map(due).collect()
    }
}

impl Pages {
    /// Brings the record of the sites that `tab` embeds up to date.
    pub(super) async fn refresh_frame_storage(&self, tab: &str, is_leaving: bool) {
        let sites = if self.is_scriptable(tab) { self.state().embedded_sites(tab) } else { Vec::new() };
        let refresh = async |(origins, frame): (Vec<String>, String)| {
            if let Ok(Ok(Some(report))) = timeout(READ_TIME, self.read_storage(&frame)).await
                && origins.last() == Some(&report.origin)
            {
                self.state().note_frame_storage(tab, origins, report, is_leaving);
            }
        };
        let refreshes: Vec<_> = sites.into_iter().map(refresh).collect();
        join_all(refreshes).await;
    }

    /// Puts storage back below the stand-in that `tab` shows. One frame's failure does not cost the rest.
    pub(super) async fn restore_frames(&self, tab: &str, saved: &[FrameItems], is_local: bool) -> Result<()> {
        let restore = async |FrameItems { origins, items }: &FrameItems| {
            let mut context = tab.to_owned();
            for origin in origins.iter().skip(1) {
                let url = json!([{"type": "string", "value": harmless_url(origin)}]);
                let windows = self.call_function(&context, EMBED, url).await?;
                context = windows["value"][0]["value"]["context"].as_str().unwrap_or_default().into();
            }
            self.write_storage(&context, is_local.then_some(items), (!is_local).then_some(items)).await
        };
        let restores: Vec<_> = saved.iter().map(restore).collect();
        self.with_stand_ins(tab, async { join_all(restores).await.into_iter().collect() }).await
    }
}
