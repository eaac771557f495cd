//! The numbers that stand for elements, and the last map and snapshots, against which diffs are taken.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::entry::Entry;
use super::locator::{Locator, Node};
use super::outline::{Capture, Reach, Snapshot};
use crate::bidi::ContextId;

/// How many nodes that a page no longer shows keep their numbers, in case it shows them again.
const MAX_UNSEEN: usize = 10_000;

/// An entry and the number of its ref.
pub type Numbered = (u32, Entry);

#[derive(Default)]
pub struct Refs {
    /// The refs that commands accept now.
    table: Numbering,
    last_map: Option<LastMap>,
    /// For each frame that has had a snapshot, the last one and its numbers.
    snapshots: HashMap<ContextId, (Arc<Snapshot>, Numbering)>,
    /// The document that a modal dialog has covered since it was first printed.
    still_folded: Option<String>,
    /// The page before the action whose `--diff` a dialog has interrupted.
    pub(super) before_dialog: Option<Capture>,
}

#[derive(Clone, Default)]
struct Numbering {
    numbers: HashMap<Node, u32>,
    /// No number up to this one is given to a further node.
    highest: u32,
}

impl Numbering {
    fn number(&mut self, node: Node) -> u32 {
        *self.numbers.entry(node).or_insert_with(|| {
            self.highest += 1;
            self.highest
        })
    }

    /// Whether a number stands for one node here and for another in `other`.
    fn contradicts(&self, other: &Self) -> bool {
        let theirs: HashMap<_, _> = other.numbers.iter().map(|(node, number)| (number, node)).collect();
        self.numbers.iter().any(|(node, number)| theirs.get(number).is_some_and(|their| *their != node))
    }

    /// Forgets the nodes that are not among `seen`, once they are too many.
    fn prune<'a>(&mut self, seen: impl Iterator<Item = &'a Node>) {
        if self.numbers.len() <= MAX_UNSEEN {
            return;
        }
        let seen: HashSet<_> = seen.collect();
        if self.numbers.len() > seen.len() + MAX_UNSEEN {
            self.numbers.retain(|node, _| seen.contains(node));
        }
    }
}

struct LastMap {
    scope: Option<Locator>,
    entries: Vec<Numbered>,
    /// The highest number given out since the map was made. None is given out twice.
    highest: u32,
}

#[derive(Default)]
pub struct Diff {
    pub removed: Vec<Numbered>,
    pub added: Vec<Numbered>,
    /// A ref that was valid now stands for another element.
    pub has_repointed: bool,
}

impl Refs {
    /// Refs with these numbers, and no map or snapshot to take a diff against.
    pub fn of(table: impl Iterator<Item = (u32, Node)>) -> Self {
        let numbers: HashMap<_, _> = table.map(|(number, node)| (node, number)).collect();
        let highest = numbers.values().copied().max().unwrap_or(0);
        Self { table: Numbering { numbers, highest }, ..Self::default() }
    }

    /// The refs that commands accept now.
    pub fn table(&self) -> Vec<(u32, Node)> {
        self.table.numbers.iter().map(|(node, number)| (*number, node.clone())).collect()
    }

    pub fn get(&self, number: u32) -> Option<&Node> {
        self.table.numbers.iter().find(|(_, own)| **own == number).map(|(node, _)| node)
    }

    /// Numbers `entries` from 1, in place of all earlier refs.
    pub fn replace(&mut self, entries: Vec<Entry>) -> Vec<Numbered> {
        let numbered: Vec<_> = (1..).zip(entries).collect();
        self.point_at(&numbered);
        numbered
    }

    /// [`Self::replace`], for a map that a diff may follow.
    pub fn replace_map(&mut self, scope: Option<Locator>, entries: Vec<Entry>) -> Vec<Numbered> {
        let numbered = self.replace(entries);
        let highest = numbered.last().map_or(0, |(number, _)| *number);
        self.table.highest = highest;
        self.last_map = Some(LastMap { scope, entries: numbered.clone(), highest });
        numbered
    }

    /// What the last map was limited to; `None` if there was no map.
    pub fn last_scope(&self) -> Option<Option<Locator>> {
        self.last_map.as_ref().map(|map| map.scope.clone())
    }

    /// Makes `entries` the last map. Nodes that it had keep their numbers.
    pub fn advance(&mut self, entries: Vec<Entry>) -> Diff {
        let mut diff = Diff::default();
        let Some(mut map) = self.last_map.take() else { return diff };
        let mut old: HashMap<_, _> = map.entries.drain(..).map(|each| (each.1.node.clone(), each)).collect();
        let mapped = map.highest;
        map.highest = mapped.max(self.table.highest);
        for entry in entries {
            let before = old.remove(&entry.node);
            // An action's diff or a snapshot may have given it a number since.
            let given = || self.table.numbers.get(&entry.node).copied().filter(|number| *number > mapped);
            let number = before.as_ref().map(|(number, _)| *number).or_else(given).unwrap_or(map.highest + 1);
            map.highest = map.highest.max(number);
            // Its row is named only while it has a twin, which is no change of its own.
            if before.as_ref().is_none_or(|(_, before)| before.facts() != entry.facts()) {
                diff.removed.extend(before);
                diff.added.push((number, entry.clone()));
            }
            map.entries.push((number, entry));
        }
        diff.removed.extend(old.into_values());
        diff.removed.sort_by_key(|(number, _)| *number);
        let earlier = self.table.clone();
        self.point_at(&map.entries);
        diff.has_repointed = self.table.contradicts(&earlier);
        self.last_map = Some(map);
        diff
    }

    /// Numbers a snapshot of `frame`. Its refs, and those of earlier ones of its document, replace all others.
    pub fn number_snapshot(&mut self, frame: &ContextId, mut capture: Capture) -> Arc<Snapshot> {
        let last = self.snapshots.remove(frame);
        capture.document = capture.document.or_else(|| last.as_ref()?.0.document.clone());
        let last = last.filter(|(last, _)| last.document == capture.document);
        let is_first = last.is_none();
        let mut numbering = last.map(|(_, numbering)| numbering).unwrap_or_default();
        numbering.prune(capture.nodes());
        // Refs that a map or an action's diff has given out on this page keep their numbers, where those are free.
        let documents: HashSet<_> =
            capture.nodes().map(|node| &node.document).chain(&capture.document).collect();
        if self.table.numbers.keys().any(|node| documents.contains(&node.document)) {
            for (node, &number) in
                self.table.numbers.iter().filter(|(_, number)| **number > numbering.highest)
            {
                numbering.numbers.entry(node.clone()).or_insert(number);
            }
            numbering.highest = self.table.numbers.values().copied().fold(numbering.highest, u32::max);
        }
        self.follow_fold(&mut capture, is_first);
        let snapshot = Arc::new(capture.numbered(|node| numbering.number(node)));
        self.table = numbering.clone();
        self.snapshots.insert(frame.clone(), (snapshot.clone(), numbering));
        snapshot
    }

    /// Numbers the page before and after an action. Nobody has asked for new refs, so no number that is
    /// out changes its meaning.
    pub fn number_action(
        &mut self,
        frame: &ContextId,
        before: Option<Capture>,
        mut after: Capture,
    ) -> (Option<Snapshot>, Snapshot) {
        let before = before.filter(|before| before.document == after.document);
        self.follow_fold(&mut after, before.is_none());
        let table = &mut self.table;
        table.prune(before.iter().flat_map(Capture::nodes).chain(after.nodes()));
        // A `find` since the last snapshot has put that one's refs out of use, but not out of mind.
        if let Some((_, last)) = self.snapshots.get(frame).filter(|(last, _)| last.document == after.document)
        {
            let taken: HashSet<_> = table.numbers.values().copied().collect();
            for (node, number) in last.numbers.iter().filter(|(_, number)| !taken.contains(number)) {
                table.numbers.entry(node.clone()).or_insert(*number);
            }
            table.highest = table.highest.max(last.highest);
        }
        let before = before.map(|before| before.numbered(|node| table.number(node)));
        (before, after.numbered(|node| table.number(node)))
    }

    /// Marks the first capture without a modal dialog, of a document whose first one had that.
    fn follow_fold(&mut self, capture: &mut Capture, is_first: bool) {
        if capture.view.scope.is_some() {
            return;
        }
        if !capture.lines.iter().any(|line| line.reach == Reach::BehindModal) {
            capture.is_newly_unfolded =
                self.still_folded.take_if(|it| Some(&*it) == capture.document.as_ref()).is_some();
        } else if is_first {
            self.still_folded = capture.document.clone();
        }
    }

    /// Whether the refs of the last snapshot of `frame` would give a valid ref another meaning.
    pub fn would_repoint(&self, frame: &ContextId) -> bool {
        self.snapshots.get(frame).is_some_and(|(_, numbering)| numbering.contradicts(&self.table))
    }

    pub fn last_snapshot(&self, frame: &ContextId) -> Option<Arc<Snapshot>> {
        self.snapshots.get(frame).map(|(snapshot, _)| snapshot.clone())
    }

    pub fn forget_frames(&mut self, is_gone: impl Fn(&ContextId) -> bool) {
        self.snapshots.retain(|frame, _| !is_gone(frame));
    }

    fn point_at(&mut self, entries: &[Numbered]) {
        self.table.numbers = entries.iter().map(|(number, entry)| (entry.node.clone(), *number)).collect();
        self.table.highest = entries.iter().map(|(number, _)| *number).fold(self.table.highest, u32::max);
    }
}
