//! What pages hold in web storage, as last seen. A document that has gone cannot be asked, so this is
//! kept up as they come and go.

use std::collections::{BTreeMap, HashMap};

use super::databases::Databases;
use super::embedded::{EmbeddedSites, MAX_SITES};
use super::freshness::{Afterwards, Freshness};
use super::items::{FrameItems, Items, OriginItems, Site};
use crate::bidi::ContextId;
use crate::model::SessionEvent;

/// Past this many, the origins that changed longest ago are left to the profile alone.
const MAX_ORIGINS: usize = 200;

/// Past this many, the databases of the origins that changed longest ago are forgotten.
const MAX_DATABASE_ORIGINS: usize = 20;

#[derive(Default)]
pub struct Ledger {
    /// Local storage, in the order of the last change.
    origins: Vec<Record>,
    pub embedded: EmbeddedSites,
    tabs: HashMap<ContextId, TabStorage>,
    /// Where no profile holds them, in the order of the last change.
    databases: Vec<Databases>,
    /// The origins that tabs have shown, in the order of the last visit.
    visited: Vec<String>,
}

struct Record {
    origin: String,
    items: Items,
    freshness: Freshness,
}

/// The session storage of one tab.
#[derive(Clone, Default)]
pub struct TabStorage {
    pub by_origin: BTreeMap<String, Items>,
    pub of_frames: Vec<FrameItems>,
    /// Counts the reports that its documents have sent as they went.
    pub reports: u64,
}

impl Ledger {
    pub fn apply(&mut self, event: &SessionEvent) {
        match event {
            SessionEvent::Moved(moved) => {
                // A frame can be gone before the next checkpoint.
                if moved.is_frame {
                    self.doubt(&moved.origin);
                } else {
                    self.note_visit(&moved.origin);
                }
                if moved.is_new_document {
                    self.embedded.document_loaded(&moved.origins);
                }
            }
            SessionEvent::TabReplaced { old, new } => {
                let old = self.tabs.remove(old).unwrap_or_default();
                self.tab_mut(new).by_origin = old.by_origin;
            }
            SessionEvent::TabClosed(tab) => drop(self.tabs.remove(tab)),
            SessionEvent::Reset => *self = Self::default(),
            _ => {}
        }
    }

    pub fn tab(&self, tab: &ContextId) -> TabStorage {
        self.tabs.get(tab).cloned().unwrap_or_default()
    }

    /// Call it only for a tab that is open.
    pub fn tab_mut(&mut self, tab: &ContextId) -> &mut TabStorage {
        self.tabs.entry(tab.clone()).or_default()
    }

    /// Until `origin` is read again, its record may be old.
    pub fn doubt(&mut self, origin: &str) {
        self.origins.iter_mut().filter(|it| it.origin == origin).for_each(|it| it.freshness.doubt());
    }

    pub fn doubt_all(&mut self) {
        // What was missed may have been a logout, so no copy may outrank the profile.
        self.origins.iter_mut().for_each(|it| it.freshness = Freshness::default());
        self.embedded = EmbeddedSites::default();
    }

    /// Notes what a tab's own document holds.
    pub fn note(&mut self, tab: &ContextId, Site { origin, local, session }: Site) {
        let by_origin = &mut self.tab_mut(tab).by_origin;
        if session.is_empty() {
            by_origin.remove(&origin);
        } else {
            by_origin.insert(origin.clone(), session);
        }
        match self.origins.iter().position(|known| known.origin == origin) {
            Some(index) if self.origins[index].items == local => {
                // One copy is enough, and comparing it with itself takes no time.
                self.origins[index].items = local;
                return self.origins[index].freshness.confirm();
            }
            // An origin that was emptied stays on record: the profile may still hold its old items.
            Some(index) => drop(self.origins.remove(index)),
            None if local.is_empty() => return,
            None if self.origins.len() >= MAX_ORIGINS => drop(self.origins.remove(0)),
            None => {}
        }
        self.origins.push(Record { origin, items: local, freshness: Freshness::changed() });
    }

    /// Notes what a frame at `origins` holds. `is_leaving` says that its page is about to be left.
    pub fn note_frame(&mut self, tab: &ContextId, origins: Vec<String>, site: Site, is_leaving: bool) {
        let known = &mut self.tab_mut(tab).of_frames;
        known.retain(|it| it.origins != origins && it.origins.first() == origins.first());
        if !site.session.is_empty() {
            known.push(FrameItems { origins: origins.clone(), items: site.session });
        }
        known.sort_by(|one, other| one.origins.cmp(&other.origins));
        known.truncate(MAX_SITES);
        self.embedded.note(FrameItems { origins, items: site.local }, is_leaving);
    }

    pub fn note_visit(&mut self, origin: &str) {
        if origin.contains("://") {
            self.visited.retain(|known| known != origin);
            self.visited.drain(..self.visited.len().saturating_sub(MAX_ORIGINS - 1));
            self.visited.push(origin.into());
        }
    }

    pub fn visited(&self) -> Vec<String> {
        self.visited.clone()
    }

    pub fn note_databases(&mut self, read: Databases) {
        if self.databases.contains(&read) {
            return;
        }
        self.databases.retain(|known| known.origin != read.origin);
        if !read.is_empty() {
            self.databases.drain(..self.databases.len().saturating_sub(MAX_DATABASE_ORIGINS - 1));
            self.databases.push(read);
        }
    }

    pub fn databases(&self) -> Vec<Databases> {
        self.databases.clone()
    }

    /// Keeps saved storage that a restore could not put back, for the next browser.
    pub fn keep_unrestored(&mut self, saved: &OriginItems) {
        if self.origins.iter().all(|known| known.origin != saved.origin) {
            let mut freshness = Freshness::default();
            if !saved.may_be_old {
                freshness.confirm();
            }
            self.origins.push(Record { origin: saved.origin.clone(), items: saved.items.clone(), freshness });
        }
    }

    pub fn local_storage(&self, afterwards: Afterwards) -> Vec<OriginItems> {
        let saved = |record: &Record| OriginItems {
            origin: record.origin.clone(),
            items: record.items.clone(),
            may_be_old: !record.freshness.outranks_profile(afterwards),
        };
        self.origins.iter().map(saved).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items(value: &str) -> Items {
        BTreeMap::from_iter((!value.is_empty()).then(|| ("key".into(), value.into()))).into()
    }

    fn site(origin: &str, local: &str) -> Site {
        Site { origin: origin.into(), local: items(local), session: items("of the tab") }
    }

    fn origins(ledger: &Ledger) -> Vec<String> {
        ledger.local_storage(Afterwards::Closes).into_iter().map(|saved| saved.origin).collect()
    }

    #[test]
    fn an_origin_that_never_stored_anything_is_not_on_record() {
        let mut ledger = Ledger::default();
        ledger.note(&"tab".into(), site("a", ""));
        assert!(origins(&ledger).is_empty());
    }

    #[test]
    fn a_logout_stays_on_record() {
        let mut ledger = Ledger::default();
        ["token", ""].iter().for_each(|local| ledger.note(&"tab".into(), site("a", local)));
        let emptied = OriginItems { origin: "a".into(), items: items(""), may_be_old: false };
        assert_eq!(ledger.local_storage(Afterwards::Closes), [emptied]);
    }

    #[test]
    fn the_origin_that_changed_longest_ago_makes_room() {
        let mut ledger = Ledger::default();
        (0..MAX_ORIGINS).for_each(|number| ledger.note(&"tab".into(), site(&number.to_string(), "old")));
        ledger.note(&"tab".into(), site("0", "new"));
        ledger.note(&"tab".into(), site("one more", "new"));
        let origins = origins(&ledger);
        assert_eq!((origins.len(), origins[0].as_str()), (MAX_ORIGINS, "2"));
    }

    #[test]
    fn session_storage_passes_to_the_tab_that_replaces_a_stuck_one() {
        let mut ledger = Ledger::default();
        ledger.note(&"old".into(), site("a", ""));
        ledger.apply(&SessionEvent::TabReplaced { old: "old".into(), new: "new".into() });
        ledger.apply(&SessionEvent::TabClosed("old".into()));
        assert_eq!(ledger.tab(&"new".into()).by_origin["a"], items("of the tab"));
    }
}
