//! Who uses a session now, and when it was last used.

use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crate::sync::Locked;

/// A command's claim to what the pages do while it runs. Of the commands in flight, those with the
/// strongest claim get the notices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// It waits for its turn, or only looks.
    None,
    /// It may change the page, beside the command that has the turn.
    Changes,
    HasTurn,
}

pub struct Usage(Mutex<Counts>);

struct Counts {
    /// How many commands in flight have each [`Claim`].
    in_flight: [usize; 3],
    successes: u64,
    /// Wall time, since it has to count across restarts of the service.
    last_used: SystemTime,
    /// When it last had a browser.
    last_awake: SystemTime,
}

/// Counts a command as in flight, so that the session is not idle.
pub struct InFlight<'a> {
    usage: &'a Usage,
    claim: Claim,
}

impl Usage {
    pub fn new(last_awake: SystemTime) -> Self {
        Self(Mutex::new(Counts { in_flight: [0; 3], successes: 0, last_used: last_awake, last_awake }))
    }

    pub fn begin(&self) -> InFlight<'_> {
        self.0.locked().in_flight[Claim::None as usize] += 1;
        InFlight { usage: self, claim: Claim::None }
    }

    pub fn note_success(&self) {
        self.0.locked().successes += 1;
    }

    pub fn successes(&self) -> u64 {
        self.0.locked().successes
    }

    pub fn note_browser_closed(&self) {
        self.0.locked().last_awake = SystemTime::now();
    }

    /// Zero while a command runs.
    pub fn idle(&self) -> Duration {
        let counts = self.0.locked();
        if counts.in_flight == [0; 3] {
            counts.last_used.elapsed().unwrap_or_default()
        } else {
            Duration::ZERO
        }
    }

    pub fn since_awake(&self) -> Duration {
        self.0.locked().last_awake.elapsed().unwrap_or_default()
    }
}

impl InFlight<'_> {
    pub fn claim(&mut self, claim: Claim) {
        let mut counts = self.usage.0.locked();
        counts.in_flight[self.claim as usize] -= 1;
        counts.in_flight[claim as usize] += 1;
        self.claim = claim;
    }

    pub fn has_strongest_claim(&self) -> bool {
        self.usage.0.locked().in_flight[self.claim as usize + 1..].iter().all(|count| *count == 0)
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        let mut counts = self.usage.0.locked();
        counts.in_flight[self.claim as usize] -= 1;
        counts.last_used = SystemTime::now();
    }
}
