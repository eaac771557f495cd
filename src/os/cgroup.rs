//! The cgroup that a service manager has delegated to the service.
//!
//! A cgroup that limits its children's memory may hold no process itself. So the service moves into one child, and the
//! browsers' cgroups go below another.

use std::fs::{create_dir_all, read_to_string, write};
use std::io;
use std::path::{Path, PathBuf};

const OF_SERVICE: &str = "service";
const OF_BROWSERS: &str = "browsers";

/// A cgroup that has the memory controller.
#[derive(Clone, Debug, PartialEq)]
pub struct MemoryGroup(PathBuf);

/// Where each browser's own cgroup is made, given that of the service.
pub fn browsers_cgroup(own: PathBuf) -> PathBuf {
    MemoryGroup::of_browsers(&own).map_or(own, |group| group.0)
}

impl MemoryGroup {
    /// Divides the service's `own` cgroup, unless that has been done before an upgrade, and returns the browsers' part.
    /// `None` where the memory controller is not delegated.
    pub fn set_up(own: &Path) -> Option<Self> {
        Self::of_browsers(own).or_else(|| Self::divide(own).ok())
    }

    fn of_browsers(own: &Path) -> Option<Self> {
        Some(own.with_file_name(OF_BROWSERS)).filter(|it| own.ends_with(OF_SERVICE) && it.is_dir()).map(Self)
    }

    fn divide(own: &Path) -> io::Result<Self> {
        if !read_to_string(own.join("cgroup.controllers"))?.split_whitespace().any(|it| it == "memory") {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let (service, browsers) = (own.join(OF_SERVICE), own.join(OF_BROWSERS));
        create_dir_all(&service)?;
        write(service.join("cgroup.procs"), "0")?;
        write(own.join("cgroup.subtree_control"), "+memory")?;
        create_dir_all(&browsers)?;
        write(browsers.join("cgroup.subtree_control"), "+memory")?;
        Ok(Self(browsers))
    }

    /// `cgroup`, if it is one of this group's own. A snap or Flatpak moves itself elsewhere.
    pub fn child(&self, cgroup: PathBuf) -> Option<Self> {
        (cgroup.parent() == Some(&self.0)).then_some(Self(cgroup))
    }

    /// Past `bytes`, the kernel kills one of its processes.
    pub fn limit(&self, bytes: u64) {
        let _ = write(self.0.join("memory.max"), bytes.to_string());
        // It would otherwise fill the swap space first.
        let _ = write(self.0.join("memory.swap.max"), "0");
    }

    /// How many processes in and below it the kernel has killed for lack of memory.
    pub fn kills(&self) -> u64 {
        let events = read_to_string(self.0.join("memory.events")).unwrap_or_default();
        events.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok()).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A directory that stands for a delegated cgroup.
    fn delegated(controllers: &str) -> tempfile::TempDir {
        let unit = tempfile::tempdir().unwrap();
        write(unit.path().join("cgroup.controllers"), controllers).unwrap();
        unit
    }

    #[test]
    fn the_service_leaves_its_cgroup_to_the_browsers_and_finds_their_part_again_after_an_upgrade() {
        let unit = delegated("cpu memory pids\n");
        let group = MemoryGroup::set_up(unit.path()).unwrap();
        group.limit(1 << 30);
        let files = [
            "service/cgroup.procs",
            "cgroup.subtree_control",
            "browsers/cgroup.subtree_control",
            "browsers/memory.max",
        ];
        let written = files.map(|name| read_to_string(unit.path().join(name)).unwrap());
        assert_eq!(written, ["0", "+memory", "+memory", "1073741824"]);
        assert_eq!(MemoryGroup::set_up(&unit.path().join("service")), Some(group));
        assert_eq!(browsers_cgroup(unit.path().join("service")), unit.path().join("browsers"));
    }

    #[test]
    fn without_the_memory_controller_the_cgroup_stays_whole() {
        let unit = delegated("cpu pids\n");
        assert_eq!(MemoryGroup::set_up(unit.path()), None);
        assert_eq!(browsers_cgroup(unit.path().into()), unit.path());
    }

    #[test]
    fn only_kills_are_counted_among_the_events() {
        let unit = delegated("");
        write(unit.path().join("memory.events"), "low 0\nmax 31\noom 4\noom_kill 2\noom_group_kill 0\n")
            .unwrap();
        assert_eq!(MemoryGroup(unit.path().into()).kills(), 2);
    }
}
