//! The numbers that stand for elements, and the last map, against which a diff is taken.

use std::collections::HashMap;

use super::entry::Entry;
use super::locator::{Locator, Node};

/// An entry and the number of its ref.
pub type Numbered = (u32, Entry);

#[derive(Default)]
pub struct Refs {
    table: HashMap<u32, Node>,
    last_map: Option<LastMap>,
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
}

impl Refs {
    pub fn get(&self, number: u32) -> Option<&Node> {
        self.table.get(&number)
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
        for entry in entries {
            let before = old.remove(&entry.node);
            let number = before.as_ref().map_or(map.highest + 1, |(number, _)| *number);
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
        self.point_at(&map.entries);
        self.last_map = Some(map);
        diff
    }

    fn point_at(&mut self, entries: &[Numbered]) {
        self.table = entries.iter().map(|(number, entry)| (*number, entry.node.clone())).collect();
    }
}
