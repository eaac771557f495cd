//! Sessions that share a browser or a login.

mod attached;
mod consent;
mod databases;
mod focus;
mod forked;
mod isolated;
mod joined;
mod light;
pub mod owner;
mod user_data;

use crate::support::processes::{SIGKILL, signal};
use crate::support::{Home, Running, eventually};

impl Home {
    /// The code and the message with which a command of `session` fails.
    #[track_caller]
    fn refusal(&self, session: &str, args: &[&str]) -> String {
        let answer = self.json(&[&["--session", session], args].concat());
        assert_eq!(answer["ok"], false, "{answer}");
        format!("{}: {}", answer["code"].as_str().unwrap(), answer["error"].as_str().unwrap())
    }

    /// The messages of the notices of a command of `session`.
    fn told(&self, session: &str, args: &[&str]) -> String {
        Running::start(&mut self.command(&[&["--session", session], args].concat())).wait().stderr
    }

    /// Kills the browser of the first of `sessions`, and waits until all have another, with no command to ask for it.
    fn crash(&self, sessions: &[&str]) {
        let old = self.browser_pid(sessions[0]);
        signal(old, SIGKILL);
        for name in sessions {
            eventually(&format!("{name} is back"), || {
                let session = self.session(name);
                session["state"] == "ready" && session["pid"] != old
            });
        }
    }
}
