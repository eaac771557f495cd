//! Counts crashes that follow one another closely, to tell a page that causes them from bad luck.

use std::time::Duration;

use tokio::time::Instant;

#[derive(Default)]
pub struct Strikes {
    points: u32,
    /// When things last worked again, and how many commands had succeeded by then.
    recovered: Option<(Instant, u64)>,
}

impl Strikes {
    const FORGIVEN_AFTER: Duration = Duration::from_secs(30);
    /// A crash that follows useful work weighs less than one that follows only the reload.
    const UNPROVOKED: u32 = 4;
    const OUT: u32 = 3 * Self::UNPROVOKED;

    pub fn recovered(&mut self, successes: u64) {
        self.recovered = Some((Instant::now(), successes));
    }

    pub fn crashed(&mut self, successes: u64) {
        self.points = match self.recovered.take() {
            Some((at, _)) if at.elapsed() > Self::FORGIVEN_AFTER => 1,
            Some((_, before)) if successes > before => self.points + 1,
            _ => self.points + Self::UNPROVOKED,
        };
    }

    pub fn backoff(&self) -> Duration {
        Duration::from_millis(250) * (2u32.pow((self.points / Self::UNPROVOKED).clamp(1, 6) - 1) - 1)
    }

    /// Whether the page should not be loaded again.
    pub fn are_out(&self) -> bool {
        self.points > Self::OUT
    }
}
