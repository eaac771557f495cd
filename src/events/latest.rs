//! A list that keeps only its latest entries.

use std::collections::VecDeque;

pub const MAX_ENTRIES: usize = 1000;

/// How much of an entry's text or URL is kept.
pub(super) const MAX_CHARS: usize = 2000;

pub struct Latest<T> {
    /// Oldest first.
    pub entries: VecDeque<T>,
    /// How many earlier ones had to make room.
    pub dropped: usize,
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), dropped: 0 }
    }
}

impl<T> Latest<T> {
    pub(super) fn push(&mut self, entry: T) {
        if self.entries.len() == MAX_ENTRIES {
            self.entries.pop_front();
            self.dropped += 1;
        }
        self.entries.push_back(entry);
    }
}
