//! Which processes have lately been killed for their memory, so that a session can tell that from a crash.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use crate::os::MemoryGroup;
use crate::sync::Locked;

/// How long a kill explains the deaths in its browser. Several tabs may have shared the process.
const EXPLAINS_FOR: Duration = Duration::from_secs(3);

const BY_KERNEL: &str = "the system found it over a memory limit";

#[derive(Default)]
pub struct MemoryKills(Mutex<KillLog>);

#[derive(Default)]
struct KillLog {
    /// The cgroup of all browsers, in which the kernel keeps the limits too, and how often it had killed there.
    group: Option<(MemoryGroup, u64)>,
    recent: Vec<Kill>,
}

struct Kill {
    /// That of the browser. The kernel does not say in which it has killed.
    keeper: Option<i32>,
    reason: String,
    at: Instant,
    is_told: bool,
}

impl MemoryKills {
    pub fn watch(&self, group: MemoryGroup) {
        let kills = group.kills();
        self.0.locked().group = Some((group, kills));
    }

    pub fn group(&self) -> Option<MemoryGroup> {
        self.0.locked().group.as_ref().map(|(group, _)| group.clone())
    }

    /// Call it just before a process of the browser below `keeper` is killed.
    pub fn note(&self, keeper: i32, reason: String) {
        self.0.locked().recent.push(Kill {
            keeper: Some(keeper),
            reason,
            at: Instant::now(),
            is_told: false,
        });
    }

    /// Why a tab or browser below `keeper` has just died, if it was for memory.
    pub fn explain(&self, keeper: Option<i32>) -> Option<String> {
        let mut state = self.0.locked();
        state.ask_kernel();
        let is_it = |kill: &&mut Kill| {
            kill.at.elapsed() < EXPLAINS_FOR && kill.keeper.is_none_or(|it| Some(it) == keeper)
        };
        let kill = state.recent.iter_mut().rfind(is_it).filter(|_| keeper.is_some())?;
        kill.is_told = true;
        Some(kill.reason.clone())
    }

    /// Forgets the old kills. Returns the keeper and the reason of each that no tab's death has told of.
    pub fn take_untold(&self) -> Vec<(i32, String)> {
        let mut state = self.0.locked();
        state.ask_kernel();
        let old = state.recent.extract_if(.., |kill| kill.at.elapsed() >= EXPLAINS_FOR);
        old.filter(|kill| !kill.is_told).filter_map(|kill| Some((kill.keeper?, kill.reason))).collect()
    }

    /// How many processes the kernel has killed so far.
    pub fn by_kernel(&self) -> u64 {
        self.0.locked().group.as_ref().map_or(0, |(_, kills)| *kills)
    }
}

impl KillLog {
    fn ask_kernel(&mut self) {
        let Some((group, known)) = &mut self.group else { return };
        if std::mem::replace(known, group.kills()) < *known {
            tracing::warn!("the kernel has killed a browser's process for lack of memory");
            self.recent.push(Kill {
                keeper: None,
                reason: BY_KERNEL.into(),
                at: Instant::now(),
                is_told: false,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_kill_explains_deaths_in_its_own_browser_for_a_moment() {
        let kills = MemoryKills::default();
        [1, 2].into_iter().for_each(|keeper| kills.note(keeper, format!("reason {keeper}")));
        assert_eq!(
            [Some(1), Some(3), None].map(|keeper| kills.explain(keeper)),
            [Some("reason 1".into()), None, None]
        );
        tokio::time::advance(EXPLAINS_FOR).await;
        assert_eq!(kills.explain(Some(1)), None);
        assert_eq!(kills.take_untold(), [(2, "reason 2".into())]);
    }

    #[tokio::test]
    async fn a_kill_by_the_kernel_is_learnt_from_the_cgroup() {
        let (unit, kills) = (tempfile::tempdir().unwrap(), MemoryKills::default());
        std::fs::write(unit.path().join("cgroup.controllers"), "memory").unwrap();
        kills.watch(MemoryGroup::set_up(unit.path()).unwrap());
        assert_eq!(kills.explain(Some(1)), None);
        std::fs::write(unit.path().join("browsers/memory.events"), "oom_kill 1").unwrap();
        assert_eq!((kills.explain(Some(1)), kills.by_kernel()), (Some(BY_KERNEL.into()), 1));
    }
}
