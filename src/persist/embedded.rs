//! The local storage of embedded sites, as last seen.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::Instant;

use super::freshness::{Afterwards, Freshness};
use super::items::FrameItems;
use crate::bidi::ContextId;
use crate::model::Model;
use crate::model::urls::origin_of;

/// How many embedded sites are read in a tab, and how many are on record. Restoring one may take a process.
pub const MAX_SITES: usize = 32;

/// How long after its last reading a page that is being left may still be there for a snapshot to read.
const LEAVING_TIME: Duration = Duration::from_millis(500);

/// Oldest first.
#[derive(Default)]
pub struct EmbeddedSites(Vec<Record>);

struct Record {
    saved: FrameItems,
    freshness: Freshness,
    /// When it was read as its page was left, if nothing can have written to it since.
    left: Option<Instant>,
    /// Another place that shares its storage has been shown since, and so has the later record.
    is_superseded: bool,
}

impl EmbeddedSites {
    /// Records that have just been put into a browser.
    pub fn restored(saved: &[FrameItems]) -> Self {
        let record = |saved: &FrameItems| Record {
            saved: saved.clone(),
            freshness: Freshness::changed(),
            left: Some(Instant::now()),
            is_superseded: false,
        };
        Self(saved.iter().map(record).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `is_leaving` says that the site's page is about to be left.
    pub fn note(&mut self, saved: FrameItems, is_leaving: bool) {
        let known = self.0.iter().position(|it| it.saved.origins == saved.origins);
        // A snapshot may come between the last reading and the navigation.
        let was_leaving = known.and_then(|index| self.0[index].left).filter(|at| at.elapsed() < LEAVING_TIME);
        let left = is_leaving.then(Instant::now).or(was_leaving);
        let record = Record { saved, freshness: Freshness::changed(), left, is_superseded: false };
        match known {
            // A site that was emptied stays on record: the profile may still hold its old items.
            Some(index) => self.0[index] = record,
            None if record.saved.items.is_empty() => {}
            None => {
                self.0.drain(..self.0.len().saturating_sub(MAX_SITES - 1));
                self.0.push(record);
            }
        }
    }

    /// A new document at `origins` may write to the storage of a frame that has gone.
    pub fn document_loaded(&mut self, origins: &[String]) {
        for record in self.0.iter_mut().filter(|it| partition(&it.saved.origins) == partition(origins)) {
            record.freshness = Freshness::default();
            record.is_superseded |= record.saved.origins != origins;
            record.left = None;
        }
    }

    /// The records that outrank the profile. `shown` has the origins that lead to each open document.
    pub fn take_snapshot(&mut self, shown: &[Vec<String>], afterwards: Afterwards) -> Vec<FrameItems> {
        let mut due = Vec::new();
        for record in &mut self.0 {
            let own = &record.saved.origins;
            // Another page may write to the same storage at any time.
            if shown.iter().any(|other| other != own && partition(other) == partition(own)) {
                record.left = None;
                record.is_superseded |= !shown.contains(own);
            }
            // A frame that went without a last reading may have written, so it is left to the profile.
            // One that is only late with its answer keeps what was last seen.
            let is_accounted_for = record.left.is_some() || shown.contains(own);
            let is_due = match afterwards {
                Afterwards::LosesProfile => !record.is_superseded,
                _ if is_accounted_for => record.freshness.outranks_profile(afterwards),
                _ => record.freshness.outranks_profile(Afterwards::Closes),
            };
            if is_due {
                due.push(record.saved.clone());
            }
            record.freshness.doubt();
        }
        due
    }
}

/// One frame for each storage in `tab` that is not the tab's own, with the origins that lead to it.
pub fn frames_with_storage(model: &Model, tab: &ContextId) -> Vec<(Vec<String>, ContextId)> {
    let top = origin_of(model.url(tab));
    let embedded = |frame: ContextId| {
        let origins = model.origins(&frame);
        let is_embedded = *origins.first()? == top
            && *origins.last()? == origin_of(model.url(&frame))
            && origins.iter().any(|origin| *origin != top);
        is_embedded.then_some(((origins.len(), origins), frame))
    };
    let outermost_first: BTreeMap<_, _> =
        model.subtree(tab).into_iter().skip(1).filter_map(embedded).collect();
    outermost_first.into_iter().take(MAX_SITES).map(|((_, origins), frame)| (origins, frame)).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    fn place(top: &str) -> Vec<String> {
        vec![format!("https://{top}"), "https://pay.test".into()]
    }

    /// A record of `pay.test` in `shop.test`, of which one snapshot has been taken already.
    fn seen(is_leaving: bool) -> EmbeddedSites {
        let mut sites = EmbeddedSites::default();
        let items = BTreeMap::from([("token".into(), "1".into())]).into();
        sites.note(FrameItems { origins: place("shop.test"), items }, is_leaving);
        assert_eq!(sites.take_snapshot(&[], Afterwards::KeepsRunning).len(), 1);
        sites
    }

    #[test]
    fn a_frame_that_was_not_read_again_is_kept_only_if_nothing_can_have_written_unseen() {
        let cases = [
            ("it is shown, and late with its answer", false, vec![place("shop.test")], true),
            ("it went without a last reading", false, vec![], false),
            ("it was read as its page was left", true, vec![], true),
            ("another page shares its storage", true, vec![place("www.shop.test")], false),
            ("another site embeds it, with other storage", true, vec![place("news.test")], true),
        ];
        for (name, is_leaving, shown, is_kept) in cases {
            let saved = seen(is_leaving).take_snapshot(&shown, Afterwards::KeepsRunning);
            assert_eq!(!saved.is_empty(), is_kept, "{name}");
        }
    }

    #[test]
    fn without_a_profile_a_frame_is_kept_until_another_place_has_shown_its_storage() {
        let mut sites = seen(false);
        sites.document_loaded(&place("shop.test"));
        assert_eq!(sites.take_snapshot(&[], Afterwards::LosesProfile).len(), 1);
        sites.document_loaded(&place("www.shop.test"));
        assert_eq!(sites.take_snapshot(&[], Afterwards::LosesProfile), []);
    }

    #[test]
    fn a_new_document_in_the_same_partition_leaves_the_storage_to_the_profile() {
        let mut sites = seen(true);
        sites.document_loaded(&place("shop.test"));
        assert_eq!(sites.take_snapshot(&[place("shop.test")], Afterwards::KeepsRunning), []);
    }
}
