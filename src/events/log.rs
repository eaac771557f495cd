//! The bounded sequence of entries, and the cursors into it.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio::sync::watch;

use super::views::Views;
use crate::bidi::{EventData, json};
use crate::model::SessionEvent;
use crate::sync::Locked;

/// How far a cursor may fall behind, in bytes of memory, before it misses entries.
const MAX_BYTES: usize = 32 << 20;

/// How many entries that a page waits on are kept for a cursor past that limit, and how large they may be.
const MAX_RESCUED: usize = 256;
const MAX_RESCUED_BYTES: usize = 64 << 10;

/// Clones share the log. It keeps an entry only while a cursor has yet to pass it.
#[derive(Clone, Default)]
pub struct EventLog(Arc<Shared>);

#[derive(Default)]
struct Shared {
    backlog: Mutex<Backlog>,
    views: Mutex<Views>,
    appended: watch::Sender<()>,
}

#[derive(Debug)]
pub struct Entry {
    pub sequence: u64,
    pub at: Instant,
    pub event: SessionEvent,
    bytes: usize,
}

/// What a cursor finds next.
#[derive(Debug)]
pub enum Next {
    Entry(Arc<Entry>),
    /// This many entries that it wanted were dropped, because it had fallen too far behind.
    Missed(u64),
}

/// One reader's place in the log. Dropping it lets go of the entries that it has not read.
pub struct Cursor {
    log: EventLog,
    id: u64,
}

#[derive(Default)]
struct Backlog {
    entries: VecDeque<Arc<Entry>>,
    bytes: usize,
    next_sequence: u64,
    places: HashMap<u64, Place>,
    last_cursor: u64,
}

struct Place {
    /// The sequence number of the first entry that the cursor has not passed.
    sequence: u64,
    missed: u64,
    /// Entries that it would have missed, but has to act on.
    rescued: VecDeque<Arc<Entry>>,
    wants: fn(&SessionEvent) -> bool,
}

impl EventLog {
    /// Never waits for a reader.
    pub fn append(&self, event: SessionEvent) {
        self.0.views.locked().apply(&event);
        if self.0.backlog.locked().push(event) {
            self.0.appended.send_replace(());
        }
    }

    /// A cursor that gives the events from now on for which `wants` is true.
    pub fn cursor(&self, wants: fn(&SessionEvent) -> bool) -> Cursor {
        let mut backlog = self.0.backlog.locked();
        backlog.last_cursor += 1;
        let (id, sequence) = (backlog.last_cursor, backlog.next_sequence);
        backlog.places.insert(id, Place { sequence, missed: 0, rescued: VecDeque::new(), wants });
        Cursor { log: self.clone(), id }
    }

    /// The sequence number that the next entry will get.
    pub fn head(&self) -> u64 {
        self.0.backlog.locked().next_sequence
    }

    /// The notices, console messages and requests, which are always up to date with the log.
    pub fn views<T>(&self, read: impl FnOnce(&mut Views) -> T) -> T {
        read(&mut self.0.views.locked())
    }
}

impl Backlog {
    /// Returns whether any cursor wants the event.
    fn push(&mut self, event: SessionEvent) -> bool {
        if !self.places.values().any(|place| (place.wants)(&event)) {
            return false;
        }
        let bytes = size_of::<Entry>() + weight(&event);
        self.entries.push_back(Arc::new(Entry {
            sequence: self.next_sequence,
            at: Instant::now(),
            event,
            bytes,
        }));
        self.bytes += bytes;
        self.next_sequence += 1;
        self.trim();
        true
    }

    /// Drops the entries that no cursor waits for, and the oldest ones while there are too many.
    /// The newest stays for its readers however large it is.
    fn trim(&mut self) {
        while let Some(oldest) = self.entries.front().cloned() {
            let waits = |place: &Place| place.sequence <= oldest.sequence && (place.wants)(&oldest.event);
            let is_over_limit = self.bytes > MAX_BYTES && self.entries.len() > 1;
            if !is_over_limit && self.places.values().any(waits) {
                return;
            }
            for place in self.places.values_mut() {
                let has_room = place.rescued.len() < MAX_RESCUED && oldest.bytes <= MAX_RESCUED_BYTES;
                if waits(place) && has_room && needs_answer(&oldest.event) {
                    place.rescued.push_back(oldest.clone());
                } else {
                    place.missed += u64::from(waits(place));
                }
                place.sequence = place.sequence.max(oldest.sequence + 1);
            }
            self.bytes -= oldest.bytes;
            self.entries.pop_front();
        }
        // A burst must not leave its buffer behind.
        self.entries.shrink_to(64);
    }

    fn peek(&mut self, cursor: u64) -> Option<Next> {
        let place = self.places.get_mut(&cursor)?;
        if place.missed > 0 {
            return Some(Next::Missed(place.missed));
        }
        if let Some(entry) = place.rescued.front() {
            return Some(Next::Entry(entry.clone()));
        }
        let passed = place.sequence - self.entries.front()?.sequence;
        let found = self.entries.range(passed as usize..).find(|entry| (place.wants)(&entry.event));
        place.sequence = found.map_or(self.next_sequence, |entry| entry.sequence);
        found.cloned().map(Next::Entry)
    }
}

/// Whether a page or a client would wait for ever if the event were dropped, or a reader keep what is private.
fn needs_answer(event: &SessionEvent) -> bool {
    match event {
        SessionEvent::Protocol { event, .. } => {
            matches!(event.data, EventData::UserPromptOpened(_))
                || event.network().is_some_and(|it| it.is_blocked)
        }
        other => matches!(other, SessionEvent::BrowserClosed | SessionEvent::Private(_)),
    }
}

fn weight(event: &SessionEvent) -> usize {
    match event {
        // The decoded form takes about half as much again.
        SessionEvent::Protocol { event, .. } | SessionEvent::TabMessage { event, .. } => {
            json::weight(&event.params) / 2 * 3
        }
        _ => 256,
    }
}

impl Cursor {
    pub fn log(&self) -> &EventLog {
        &self.log
    }

    /// What comes next, without passing it.
    pub fn peek(&self) -> Option<Next> {
        self.log.0.backlog.locked().peek(self.id)
    }

    /// Passes what [`Self::peek`] gave.
    pub fn pass(&self, next: &Next) {
        let mut backlog = self.log.0.backlog.locked();
        if let Some(place) = backlog.places.get_mut(&self.id) {
            match next {
                Next::Entry(entry) => {
                    place.rescued.retain(|rescued| rescued.sequence > entry.sequence);
                    place.sequence = place.sequence.max(entry.sequence + 1);
                }
                Next::Missed(count) => place.missed = place.missed.saturating_sub(*count),
            }
        }
        backlog.trim();
    }

    pub fn try_next(&self) -> Option<Next> {
        self.peek().inspect(|next| self.pass(next))
    }

    /// Returns once there is something to read.
    pub async fn ready(&self) {
        let mut appended = self.log.0.appended.subscribe();
        while self.peek().is_none() {
            let _ = appended.changed().await;
        }
    }
}

impl Drop for Cursor {
    fn drop(&mut self) {
        let mut backlog = self.log.0.backlog.locked();
        backlog.places.remove(&self.id);
        backlog.trim();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::bidi::Event;

    fn protocol(bytes: usize) -> SessionEvent {
        let event = Event::decode("test.event".into(), json!("x".repeat(bytes)));
        SessionEvent::Protocol { event: event.into(), tab: None }
    }

    /// Each entry's sequence number, and each gap as a negative count.
    fn read_all(cursor: &Cursor) -> Vec<i64> {
        let number = |next| match next {
            Next::Entry(entry) => entry.sequence as i64,
            Next::Missed(count) => -(count as i64),
        };
        std::iter::from_fn(|| cursor.try_next()).map(number).collect()
    }

    fn kept_bytes(log: &EventLog) -> usize {
        log.0.backlog.locked().bytes
    }

    #[test]
    fn a_reader_takes_nothing_from_another() {
        let log = EventLog::default();
        let cursors = [log.cursor(|_| true), log.cursor(|_| true)];
        (0..3).for_each(|_| log.append(protocol(1)));
        assert_eq!(cursors.each_ref().map(read_all), [[0, 1, 2], [0, 1, 2]]);
    }

    #[test]
    fn a_reader_gets_only_what_it_wants() {
        let log = EventLog::default();
        let (_all, resets) = (log.cursor(|_| true), log.cursor(|event| matches!(event, SessionEvent::Reset)));
        [protocol(1), SessionEvent::Reset, protocol(1)].into_iter().for_each(|event| log.append(event));
        assert_eq!(read_all(&resets), [1]);
    }

    #[test]
    fn a_stalled_reader_is_told_what_it_missed_and_holds_up_nobody() {
        let log = EventLog::default();
        let (stalled, quick) = (log.cursor(|_| true), log.cursor(|_| true));
        for sequence in 0..10 {
            log.append(protocol(MAX_BYTES / 4));
            assert_eq!(read_all(&quick), [sequence]);
            assert!(kept_bytes(&log) <= MAX_BYTES);
        }
        assert_eq!(read_all(&stalled), [-8, 8, 9]);
    }

    #[test]
    fn a_stalled_reader_still_gets_the_dialog_that_it_has_to_answer() {
        let log = EventLog::default();
        let stalled = log.cursor(|_| true);
        let dialog = Event::decode("browsingContext.userPromptOpened".into(), json!({"context": "tab"}));
        log.append(SessionEvent::Protocol { event: dialog.into(), tab: None });
        (0..4).for_each(|_| log.append(protocol(MAX_BYTES / 4)));
        assert_eq!(read_all(&stalled), [-2, 0, 3, 4]);
    }

    #[test]
    fn an_entry_above_the_limit_still_reaches_a_reader_that_keeps_up() {
        let log = EventLog::default();
        let cursor = log.cursor(|_| true);
        log.append(protocol(MAX_BYTES));
        assert_eq!(read_all(&cursor), [0]);
    }

    #[test]
    fn nothing_is_kept_for_a_reader_that_has_gone() {
        let log = EventLog::default();
        let cursor = log.cursor(|_| true);
        log.append(protocol(1));
        drop(cursor);
        log.append(protocol(1));
        assert_eq!(kept_bytes(&log), 0);
    }
}
