//! Looking at an instance from outside: its files, its renderers and its health endpoint.

use std::io::{Read, Write};
use std::path::PathBuf;

use super::processes::{Process, SIGKILL, SIGSTOP, signal};
use super::{Home, await_some, eventually};

impl Home {
    /// Waits, without sending the default session a command, until it has another browser than `old`.
    pub fn await_new_browser(&self, old: i32) -> i32 {
        await_some("the session has a new browser", || {
            let session = self.session("default");
            session["pid"]
                .as_i64()
                .map(|pid| pid as i32)
                .filter(|&pid| pid != old && session["state"] == "ready")
        })
    }

    /// The entries of the state directories for sessions, profiles and browsers.
    pub fn stored_files(&self) -> Vec<PathBuf> {
        let entries = |dir| std::fs::read_dir(self.state(dir)).into_iter().flatten().flatten();
        ["sessions", "profiles", "browsers"].into_iter().flat_map(entries).map(|entry| entry.path()).collect()
    }

    /// The temporary directories of the browsers that run.
    pub fn scratch_dirs(&self) -> Vec<PathBuf> {
        let keepers =
            self.processes().into_iter().filter(|process| process.command.starts_with("vibium-keeper"));
        keepers.filter_map(|keeper| std::fs::read_link(format!("/proc/{}/cwd", keeper.pid)).ok()).collect()
    }

    /// The process that draws the current page of `session`. It is found as the renderer that uses
    /// the most processor time while the page runs a loop.
    pub fn renderer(&self, session: &str) -> i32 {
        let renderers: Vec<_> = super::processes::tree(self.browser_pid(session))
            .into_iter()
            .filter(Process::is_renderer)
            .collect();
        let before: Vec<_> = renderers.iter().map(Process::main_thread_time).collect();
        self.ok(&["--session", session, "eval", "{ let sum = 0; for (let i = 0; i < 4e8; i++) sum += i; }"]);
        let busiest = renderers
            .iter()
            .zip(before)
            .max_by_key(|(process, before)| process.main_thread_time().saturating_sub(*before));
        busiest.unwrap().0.pid
    }

    /// Kills every process that could clean up, and freezes the browsers so that they cannot exit by
    /// themselves. Returns the browsers' processes.
    pub fn kill_service_and_keepers(&self) -> Vec<Process> {
        let (mut ours, browsers): (Vec<_>, Vec<_>) = self
            .processes()
            .into_iter()
            .partition(|it| it.command.starts_with("vibium-keeper") || it.command.contains("vibiumd"));
        ours.iter().chain(&browsers).for_each(|process| signal(process.pid, SIGSTOP));
        // Kill the keepers first, since the service's death wakes them.
        ours.sort_by_key(|process| process.command.contains("vibiumd"));
        ours.iter().for_each(|process| signal(process.pid, SIGKILL));
        eventually("they are dead", || !ours.iter().any(Process::is_running));
        browsers
    }

    pub fn health_address(&self) -> String {
        let url = await_some("the health endpoint listens", || {
            self.json(&["service", "status"])["data"]["health"].as_str().map(String::from)
        });
        url.trim_start_matches("http://").into()
    }

    /// The status and body of a GET from the health endpoint.
    pub fn health(&self, target: &str) -> (u16, String) {
        http(&self.health_address(), &format!("GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n"))
    }
}

/// Sends `request` as it is. The status is 0 if the connection closed without one.
pub fn http(address: &str, request: &str) -> (u16, String) {
    let mut stream = std::net::TcpStream::connect(address).unwrap();
    let _ = stream.write_all(request.as_bytes());
    let mut response = String::new();
    let _ = stream.read_to_string(&mut response);
    let status = response.split(' ').nth(1).and_then(|status| status.parse().ok()).unwrap_or(0);
    (status, response.split_once("\r\n\r\n").map_or("", |(_, body)| body).into())
}
