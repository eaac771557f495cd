//! The process table by way of `ps`, for systems without `/proc`.

use std::process::{Command, Stdio};

use super::process_info::{Identity, Process, Status};

/// One process, or every process of this user.
pub fn table(only: Option<i32>) -> Vec<Process> {
    let selection = match only {
        Some(pid) => ["-p".into(), pid.to_string()],
        None => ["-U".into(), nix::unistd::getuid().to_string()],
    };
    let mut ps = Command::new("/bin/ps");
    ps.args(selection).args(["-ww", "-o", "pid=,ppid=,pgid=,rss=,stat=,lstart=,command="]);
    let Ok(child) =
        ps.env("LC_ALL", "C").env("TZ", "UTC").stdin(Stdio::null()).stdout(Stdio::piped()).spawn()
    else {
        return Vec::new();
    };
    let itself = child.id() as i32;
    let output = child.wait_with_output().map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&output)
        .lines()
        .filter_map(parse)
        .filter(|process| process.id.pid != itself)
        .collect()
}

fn parse(line: &str) -> Option<Process> {
    let words: Vec<_> = line.split_whitespace().collect();
    // The start time is five words: weekday, month, day, time and year.
    let ([pid, parent, group, resident, state, started @ ..], command) = words.split_first_chunk::<10>()?;
    Some(Process {
        id: Identity { pid: pid.parse().ok()?, started: started.join(" ") },
        parent: parent.parse().ok()?,
        group: group.parse().ok()?,
        status: Status::from_letter(state),
        resident_bytes: resident.parse::<u64>().ok()? << 10,
        command: command.join(" "),
    })
}
