//! What a person who watches a session is shown of its latest past.

use std::collections::VecDeque;

use serde::Serialize;

use crate::model::Point;
use crate::text::cut;
use crate::time::epoch_ms;

const MAX_ITEMS: usize = 100;

/// How many of them may be the pages' doing, so that a page that logs without end leaves the commands.
const MAX_PAGE_ITEMS: usize = 50;

const MAX_CHARS: usize = 300;

#[derive(Default)]
pub struct Timeline {
    /// Oldest first.
    items: VecDeque<Item>,
    /// Counts the changes.
    revision: u64,
    /// How many commands have ever begun.
    pub commands: u64,
}

#[derive(Clone, Serialize)]
pub struct Item {
    id: u64,
    #[serde(skip)]
    revision: u64,
    time: f64,
    kind: ItemKind,
    text: String,
    /// How often it has happened in a row.
    count: u64,
    /// A command that still runs has none.
    end: Option<End>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemKind {
    Command,
    /// A crash, a restore, sleep, or a person's coming and going.
    Session,
    Notice,
    Navigation,
    Console,
    Request,
}

/// How a command has ended.
#[derive(Clone, Serialize)]
pub struct End {
    pub ok: bool,
    pub text: String,
    pub ms: u64,
    /// Where it clicked, in the tab's viewport.
    pub point: Option<Point>,
}

impl ItemKind {
    fn is_of_page(self) -> bool {
        !matches!(self, Self::Command | Self::Session)
    }
}

impl Timeline {
    /// Returns the item's id.
    pub fn add(&mut self, kind: ItemKind, text: &str) -> u64 {
        self.revision += 1;
        self.commands += u64::from(kind == ItemKind::Command);
        let (revision, text) = (self.revision, cut(text, MAX_CHARS));
        let is_repeat = |last: &&mut Item| kind.is_of_page() && last.kind == kind && last.text == text;
        if let Some(last) = self.items.back_mut().filter(is_repeat) {
            last.count += 1;
            last.revision = revision;
            return last.id;
        }
        if kind.is_of_page() && self.items.iter().filter(|it| it.kind.is_of_page()).count() == MAX_PAGE_ITEMS
        {
            self.items
                .iter()
                .position(|it| it.kind.is_of_page())
                .and_then(|oldest| self.items.remove(oldest));
        } else if self.items.len() == MAX_ITEMS {
            self.items.pop_front();
        }
        self.items.push_back(Item {
            id: revision,
            revision,
            time: epoch_ms(),
            kind,
            text,
            count: 1,
            end: None,
        });
        revision
    }

    pub fn end(&mut self, id: u64, end: End) {
        if let Some(item) = self.items.iter_mut().rfind(|item| item.id == id) {
            self.revision += 1;
            item.revision = self.revision;
            item.end = Some(End { text: cut(&end.text, MAX_CHARS), ..end });
        }
    }

    /// The items that have changed since the reader's `revision`, which is brought up to date.
    pub fn changes(&self, revision: &mut u64) -> Vec<Item> {
        let known = std::mem::replace(revision, self.revision);
        self.items.iter().filter(|item| item.revision > known).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(timeline: &Timeline, revision: &mut u64) -> Vec<String> {
        timeline.changes(revision).into_iter().map(|item| item.text).collect()
    }

    #[test]
    fn a_reader_gets_a_command_when_it_begins_and_again_when_it_ends() {
        let (mut timeline, mut revision) = (Timeline::default(), 0);
        let id = timeline.add(ItemKind::Command, "click a");
        timeline.add(ItemKind::Console, "oops");
        assert_eq!(texts(&timeline, &mut revision), ["click a", "oops"]);
        timeline.end(id, End { ok: true, text: "Clicked".into(), ms: 1, point: None });
        assert_eq!(texts(&timeline, &mut revision), ["click a"]);
        assert!(texts(&timeline, &mut revision).is_empty());
    }

    #[test]
    fn a_page_that_logs_without_end_leaves_the_commands() {
        let mut timeline = Timeline::default();
        timeline.add(ItemKind::Command, "click a");
        (0..1000).for_each(|number| _ = timeline.add(ItemKind::Console, &(number / 2).to_string()));
        let texts = texts(&timeline, &mut 0);
        assert_eq!((texts.len(), &*texts[0], &*texts[1]), (MAX_PAGE_ITEMS + 1, "click a", "450"));
    }
}
