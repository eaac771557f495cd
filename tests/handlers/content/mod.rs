//! The commands that read a whole page in few words.

mod diff;
mod read;
mod selection;
mod snapshot;

use crate::support::Browser;

impl Browser {
    /// A snapshot without its first line, which has the address.
    #[track_caller]
    fn outline(&self, flags: &[&str]) -> String {
        let snapshot = self.ok(&[&["snapshot"], flags].concat());
        let lines = snapshot.lines().skip_while(|line| line.starts_with("page "));
        lines.collect::<Vec<_>>().join("\n")
    }
}
