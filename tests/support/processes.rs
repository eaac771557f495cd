//! A view of the process table that shares no code with the product's.

pub use nix::sys::signal::Signal::{self, SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGSTOP, SIGTERM};

#[derive(Clone, Debug)]
pub struct Process {
    pub pid: i32,
    pub parent: i32,
    pub command: String,
    started: String,
}

impl Process {
    /// Whether the process is still in the table, even as a zombie.
    pub fn exists(&self) -> bool {
        read(self.pid).is_some_and(|(now, _)| now.started == self.started)
    }

    /// Whether this is a browser's main process. A fork of one has the same command line until it
    /// execs, so the parent is checked too.
    pub fn is_browser(&self) -> bool {
        let is_main =
            |command: &str| command.contains("--remote-debugging-p") && !command.contains("--type=");
        is_main(&self.command) && !is_main(&text(self.parent, "cmdline"))
    }

    pub fn is_renderer(&self) -> bool {
        self.command.contains("--type=renderer") || self.command.trim_end().ends_with(" tab")
    }

    /// The processor time of its main thread, in nanoseconds.
    pub fn main_thread_time(&self) -> u64 {
        text(self.pid, "schedstat").split(' ').next().and_then(|time| time.parse().ok()).unwrap_or(0)
    }

    /// The processor time of all its threads, to the clock tick.
    #[allow(dead_code, reason = "for the benchmarks")]
    pub fn cpu_time(&self) -> std::time::Duration {
        let stat = text(self.pid, "stat");
        let times = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2);
        std::time::Duration::from_millis(
            times.filter_map(|ticks| ticks.parse::<u64>().ok()).sum::<u64>() * 10,
        )
    }

    /// Its memory in MiB. `kind` is `Rss`, `Pss` or `Anonymous`.
    pub fn memory_mib(&self, kind: &str) -> f64 {
        let rollup = text(self.pid, "smaps_rollup");
        let line = rollup.lines().find_map(|line| line.strip_prefix(kind)?.strip_prefix(':'));
        line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok()).unwrap_or(0.0) / 1024.0
    }

    pub fn is_running(&self) -> bool {
        read(self.pid).is_some_and(|(now, zombie)| now.started == self.started && !zombie)
    }
}

fn text(pid: i32, file: &str) -> String {
    String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default())
        .replace('\0', " ")
}

/// The process with `pid`, and whether it is a zombie.
fn read(pid: i32) -> Option<(Process, bool)> {
    let stat = text(pid, "stat");
    let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let process = Process {
        pid,
        parent: fields[1].parse().ok()?,
        command: text(pid, "cmdline"),
        started: fields[19].into(),
    };
    Some((process, fields[0] == "Z"))
}

fn all() -> Vec<Process> {
    let pids = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter_map(read).map(|(process, _)| process).collect()
}

/// Processes with `marker` in their command line or environment, and their descendants.
pub fn mentioning(marker: &str) -> Vec<Process> {
    with_descendants(|process| {
        process.command.contains(marker) || text(process.pid, "environ").contains(marker)
    })
}

/// `root` and its descendants.
pub fn tree(root: i32) -> Vec<Process> {
    with_descendants(|process| process.pid == root)
}

fn with_descendants(is_root: impl Fn(&Process) -> bool) -> Vec<Process> {
    let (mut found, mut others): (Vec<_>, Vec<_>) = all().into_iter().partition(is_root);
    let mut next = 0;
    while let Some(parent) = found.get(next).map(|process| process.pid) {
        found.extend(others.extract_if(.., |process| process.parent == parent));
        next += 1;
    }
    found
}

pub fn parent(pid: i32) -> i32 {
    read(pid).expect("the process is gone").0.parent
}

pub fn signal(pid: i32, signal: Signal) {
    let _ = nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid), signal);
}

/// The TCP ports on which any of `processes` listens.
pub fn listening_ports(processes: &[Process]) -> Vec<u16> {
    let descriptors = |process: &Process| {
        std::fs::read_dir(format!("/proc/{}/fd", process.pid)).into_iter().flatten().flatten()
    };
    let targets: Vec<_> =
        processes.iter().flat_map(descriptors).filter_map(|fd| fd.path().read_link().ok()).collect();
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"]
        .map(|table| std::fs::read_to_string(table).unwrap_or_default())
        .concat();
    let port = |line: &str| {
        let fields: Vec<_> = line.split_whitespace().collect();
        let is_theirs = fields[3] == "0A" && targets.contains(&format!("socket:[{}]", fields[9]).into());
        is_theirs.then(|| u16::from_str_radix(fields[1].rsplit(':').next().unwrap(), 16).unwrap())
    };
    tables.lines().filter_map(port).collect()
}
