//! The limit on how many browsers run at once.

use tokio::sync::watch;

#[derive(Default)]
pub struct Slots(watch::Sender<Counts>);

#[derive(Default)]
struct Counts {
    limit: usize,
    used: usize,
    wanted: usize,
}

/// The right to run one browser.
pub struct Slot(watch::Sender<Counts>);

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.send_modify(|counts| counts.used -= 1);
    }
}

/// Counts a launch as wanting a slot.
struct Waiting<'a>(&'a Slots);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|counts| counts.wanted -= 1);
    }
}

impl Slots {
    pub fn set_limit(&self, limit: usize) {
        self.0.send_modify(|counts| counts.limit = limit);
    }

    pub fn used(&self) -> usize {
        self.0.borrow().used
    }

    /// How many launches wait for a slot. Light sessions that will share a browser count once.
    pub fn wanted(&self) -> usize {
        self.0.borrow().wanted
    }

    pub fn try_take(&self) -> Option<Slot> {
        let take = |counts: &mut Counts| {
            let is_free = counts.used < counts.limit;
            counts.used += usize::from(is_free);
            is_free
        };
        self.0.send_if_modified(take).then(|| Slot(self.0.clone()))
    }

    /// For a browser that runs already, whatever the limit is.
    pub fn take_anyway(&self) -> Slot {
        self.0.send_modify(|counts| counts.used += 1);
        Slot(self.0.clone())
    }

    /// Calls `make_room` whenever it finds every slot in use.
    pub async fn take(&self, make_room: impl Fn()) -> Slot {
        self.0.send_modify(|counts| counts.wanted += 1);
        let (_waiting, mut changes) = (Waiting(self), self.0.subscribe());
        loop {
            if let Some(slot) = self.try_take() {
                return slot;
            }
            make_room();
            let _ = changes.changed().await;
        }
    }
}
