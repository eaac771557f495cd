//! Whether our copy of some local storage is to be trusted over the browser's profile. Either can be the
//! older: the browser writes its profile late, and we cannot see every write that a page makes.

use std::time::Duration;

use tokio::time::Instant;

/// Chrome may take a minute to write local storage to the profile.
const PROFILE_LAG: Duration = Duration::from_secs(120);

/// What the browser does after a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Afterwards {
    /// It goes on, and may crash before it writes its profile.
    KeepsRunning,
    /// It is closed in good order, and so writes its profile.
    Closes,
    /// The snapshot goes into a browser that has no profile of this one's.
    LosesProfile,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Freshness {
    /// Nothing can have written to the storage since we read it.
    is_exact: bool,
    /// When we last saw items that the profile may have lacked.
    unsaved_since: Option<Instant>,
}

impl Freshness {
    /// The storage has just been read, and holds something that the profile may lack.
    pub fn changed() -> Self {
        Self { is_exact: true, unsaved_since: Some(Instant::now()) }
    }

    /// The storage has just been read, and is as our copy has it.
    pub fn confirm(&mut self) {
        self.is_exact = true;
    }

    /// A document may have written to the storage since we read it.
    pub fn doubt(&mut self) {
        self.is_exact = false;
    }

    /// Whether a restore should put our copy in the place of what the profile holds.
    pub fn outranks_profile(self, afterwards: Afterwards) -> bool {
        let profile_may_lag = self.unsaved_since.is_some_and(|since| since.elapsed() < PROFILE_LAG);
        match afterwards {
            Afterwards::KeepsRunning => self.is_exact || profile_may_lag,
            Afterwards::Closes => self.is_exact,
            Afterwards::LosesProfile => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Afterwards::{Closes, KeepsRunning};
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_copy_outranks_the_profile_while_it_is_exact_or_the_profile_may_lag() {
        let cases = [
            ("exact, however old", false, PROFILE_LAG, Closes, true),
            ("in doubt, but newer than the profile may be", true, Duration::ZERO, KeepsRunning, true),
            ("in doubt, and the profile has had its time", true, PROFILE_LAG, KeepsRunning, false),
            ("in doubt, and the profile is about to be written", true, Duration::ZERO, Closes, false),
        ];
        for (name, is_doubted, age, afterwards, expected) in cases {
            let mut freshness = Freshness::changed();
            if is_doubted {
                freshness.doubt();
            }
            tokio::time::advance(age).await;
            assert_eq!(freshness.outranks_profile(afterwards), expected, "{name}");
        }
    }

    #[test]
    fn a_copy_that_was_never_read_does_not_outrank_the_profile() {
        assert!(!Freshness::default().outranks_profile(KeepsRunning));
    }

    #[test]
    fn a_new_reading_ends_a_doubt() {
        let mut freshness = Freshness::default();
        freshness.confirm();
        assert!(freshness.outranks_profile(Closes));
    }
}
