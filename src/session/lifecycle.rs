//! Where a session is between sleep and its end.

use std::sync::Arc;

use crate::browser::{Instance, Options, Pids, Portable};
use crate::wire::Error;

/// The lifecycle as users and monitoring see it. The names are public: add to them, never rename.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Starting,
    Ready,
    Recovering,
    Asleep,
    Failed,
}

impl State {
    pub const ALL: [Self; 5] = [Self::Starting, Self::Ready, Self::Recovering, Self::Asleep, Self::Failed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Ready => "ready",
            Self::Recovering => "recovering",
            Self::Asleep => "asleep",
            Self::Failed => "failed",
        }
    }
}

/// `W` is what commands work with.
#[derive(Default)]
pub enum Lifecycle<W> {
    #[default]
    Asleep,
    /// Reading its checkpoint, and finding the browser to launch.
    Waking(Attempt),
    /// The limit on browsers leaves no room for its own.
    AwaitingSlot(Attempt, Arc<Options>),
    Launching(Attempt, Arc<Options>),
    /// The browser runs, and is being given the checkpoint.
    Restoring(Attempt, BrowserStatus),
    Ready(BrowserStatus, W),
    /// A tab has crashed, and is being loaded again.
    Reviving(BrowserStatus, W),
    /// Users see the state that it had, until its browser is gone.
    Closing {
        from: State,
        is_failing: bool,
        browser: Option<BrowserStatus>,
    },
    /// It could not get a browser. The next command tries again.
    Failed {
        after_crash: bool,
    },
    /// `untidy` says why its files are not as its end should have left them.
    Finished {
        untidy: Option<Error>,
    },
}

/// Why a browser is being started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempt {
    /// A command has asked for it.
    Wake,
    /// A command has asked for it, after a recovery had failed for good.
    WakeAfterFailure,
    Recovery,
    /// An earlier try at this recovery has failed.
    FailedRecovery,
}

#[derive(Clone)]
pub struct BrowserStatus {
    pub options: Arc<Options>,
    pub pids: Option<Pids>,
    /// We only attached to it, so its state is not ours to save, restore or wipe.
    pub is_borrowed: bool,
    /// It is late with an answer.
    pub is_late: bool,
    pub portable: Option<Portable>,
}

impl BrowserStatus {
    pub fn of(options: &Arc<Options>, instance: Option<&dyn Instance>) -> Self {
        Self {
            options: options.clone(),
            pids: instance.and_then(Instance::pids),
            is_borrowed: instance.is_some_and(Instance::is_borrowed),
            is_late: false,
            portable: instance.and_then(Instance::portable),
        }
    }
}

/// What the session's task has found or done.
pub enum Change<W> {
    Woken,
    SlotAwaited(Arc<Options>),
    LaunchBegun(Arc<Options>),
    LaunchFailed,
    Launched(BrowserStatus),
    Restored(W),
    TabCrashed,
    TabRevived,
    Late(bool),
    BrowserLost,
    CloseBegun,
    Closed { has_failed: bool },
    Finished { untidy: Option<Error> },
}

impl<W> Lifecycle<W> {
    /// A change that makes no sense in this state leaves it as it is.
    pub fn apply(&mut self, change: Change<W>) {
        use Lifecycle::*;
        *self = match (std::mem::take(self), change) {
            (Failed { after_crash: true }, Change::Woken) => Waking(Attempt::WakeAfterFailure),
            (Asleep | Failed { .. }, Change::Woken) => Waking(Attempt::Wake),
            (Waking(attempt) | Launching(attempt, _), Change::SlotAwaited(options)) => {
                AwaitingSlot(attempt, options)
            }
            (Waking(attempt) | AwaitingSlot(attempt, _), Change::LaunchBegun(options)) => {
                Launching(attempt, options)
            }
            (Launching(_, options), Change::LaunchFailed) => Launching(Attempt::FailedRecovery, options),
            (Launching(attempt, _), Change::Launched(browser)) => Restoring(attempt, browser),
            (Restoring(_, browser), Change::Restored(work)) => Ready(browser, work),
            (Ready(browser, work), Change::TabCrashed) => Reviving(browser, work),
            (Reviving(browser, work), Change::TabRevived) => Ready(browser, work),
            (Restoring(_, browser), Change::BrowserLost) => {
                Launching(Attempt::FailedRecovery, browser.options)
            }
            (Ready(browser, _) | Reviving(browser, _), Change::BrowserLost) => {
                Launching(Attempt::Recovery, browser.options)
            }
            (mut same, Change::Late(is_late)) => {
                if let Restoring(_, browser) | Ready(browser, _) | Reviving(browser, _) = &mut same {
                    browser.is_late = is_late;
                }
                same
            }
            (old, Change::CloseBegun) => {
                Closing { from: old.state(), is_failing: old.is_failing(), browser: old.browser().cloned() }
            }
            (Closing { is_failing, .. }, Change::Closed { has_failed: true }) => {
                Failed { after_crash: is_failing }
            }
            (Closing { .. }, Change::Closed { has_failed: false }) => Asleep,
            (Asleep | Failed { .. }, Change::Finished { untidy }) => Finished { untidy },
            (same, _) => same,
        };
    }

    pub fn state(&self) -> State {
        match (self, self.attempt()) {
            (_, Some(Attempt::Wake | Attempt::WakeAfterFailure)) => State::Starting,
            (_, Some(Attempt::Recovery | Attempt::FailedRecovery)) | (Self::Reviving(..), _) => {
                State::Recovering
            }
            (Self::Ready(..), _) => State::Ready,
            (Self::Closing { from, .. }, _) => *from,
            (Self::Failed { .. }, _) => State::Failed,
            _ => State::Asleep,
        }
    }

    /// Whether its browser has crashed, and none has worked since in spite of a try.
    pub fn is_failing(&self) -> bool {
        matches!(self, Self::Closing { is_failing: true, .. } | Self::Failed { after_crash: true })
            || matches!(self.attempt(), Some(Attempt::WakeAfterFailure | Attempt::FailedRecovery))
    }

    fn attempt(&self) -> Option<Attempt> {
        match self {
            Self::Waking(attempt)
            | Self::AwaitingSlot(attempt, _)
            | Self::Launching(attempt, _)
            | Self::Restoring(attempt, _) => Some(*attempt),
            _ => None,
        }
    }

    /// The options of the browser that it has or is about to have.
    pub fn options(&self) -> Option<&Options> {
        match self {
            Self::AwaitingSlot(_, options) | Self::Launching(_, options) => Some(options),
            _ => Some(&self.browser()?.options),
        }
    }

    pub fn browser(&self) -> Option<&BrowserStatus> {
        match self {
            Self::Restoring(_, browser) | Self::Ready(browser, _) | Self::Reviving(browser, _) => {
                Some(browser)
            }
            Self::Closing { browser, .. } => browser.as_ref(),
            _ => None,
        }
    }

    pub fn work(&self) -> Option<&W> {
        if let Self::Ready(_, work) | Self::Reviving(_, work) = self { Some(work) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::Change::*;
    use super::*;

    fn options() -> Arc<Options> {
        Options::of_nothing().into()
    }

    fn launched() -> Change<()> {
        Launched(BrowserStatus::of(&options(), None))
    }

    fn after(mut lifecycle: Lifecycle<()>, changes: Vec<Change<()>>) -> Lifecycle<()> {
        changes.into_iter().for_each(|change| lifecycle.apply(change));
        lifecycle
    }

    fn ready() -> Lifecycle<()> {
        after(Lifecycle::Asleep, vec![Woken, LaunchBegun(options()), launched(), Restored(())])
    }

    #[test]
    fn each_history_of_a_ready_session_gives_its_state_and_whether_it_is_failing() {
        let give_up = || vec![BrowserLost, LaunchFailed, CloseBegun, Closed { has_failed: true }];
        let and = |mut first: Vec<_>, rest: Vec<_>| {
            first.extend(rest);
            first
        };
        let cases = [
            ("nothing", vec![], State::Ready, false),
            ("a tab crashes", vec![TabCrashed], State::Recovering, false),
            ("the tab is back", vec![TabCrashed, TabRevived], State::Ready, false),
            ("the browser crashes", vec![BrowserLost], State::Recovering, false),
            ("the next cannot be launched", vec![BrowserLost, LaunchFailed], State::Recovering, true),
            (
                "the next dies in its restore",
                vec![BrowserLost, launched(), BrowserLost],
                State::Recovering,
                true,
            ),
            (
                "a later one works",
                vec![BrowserLost, LaunchFailed, launched(), Restored(())],
                State::Ready,
                false,
            ),
            ("it is told to sleep", vec![CloseBegun], State::Ready, false),
            ("it sleeps", vec![CloseBegun, Closed { has_failed: false }], State::Asleep, false),
            ("recovery is given up", give_up(), State::Failed, true),
            ("a command tries again", and(give_up(), vec![Woken]), State::Starting, true),
            ("a change that makes no sense", vec![Woken, TabRevived, launched()], State::Ready, false),
        ];
        for (name, changes, state, is_failing) in cases {
            let lifecycle = after(ready(), changes);
            assert_eq!((lifecycle.state(), lifecycle.is_failing()), (state, is_failing), "{name}");
        }
    }

    #[test]
    fn a_first_launch_that_fails_is_no_failed_recovery() {
        let changes = vec![Woken, LaunchBegun(options()), CloseBegun, Closed { has_failed: true }];
        let lifecycle = after(Lifecycle::Asleep, changes);
        assert_eq!((lifecycle.state(), lifecycle.is_failing()), (State::Failed, false));
    }

    #[test]
    fn commands_have_nothing_to_work_with_once_the_browser_is_lost_or_closing() {
        assert!(ready().work().is_some());
        assert!(
            [BrowserLost, CloseBegun].into_iter().all(|change| after(ready(), vec![change]).work().is_none())
        );
    }

    #[test]
    fn a_new_browser_is_not_late_because_the_last_one_was() {
        let late = after(ready(), vec![Late(true)]);
        assert!(late.browser().unwrap().is_late);
        assert!(!after(late, vec![BrowserLost, launched()]).browser().unwrap().is_late);
    }
}
