//! An upgrade from the inside: the service replaces its program, and the new one goes on with the socket, the lock and
//! the browsers. The process stays the same, so its manager and its keepers notice nothing.

use std::fs::File;
use std::io::{Seek, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::os::{self, Inherited};
use crate::session::FrozenPool;
use crate::wire::{Code, Error, Result, frame};

/// That of [`Handover`]. A program that is run with [`CHECK_FLAG`] prints those that it can read.
pub const VERSION: u32 = 1;
pub const CHECK_FLAG: &str = "--check-upgrade";

/// The descriptor of the file that holds the handover follows it.
pub const FLAG: &str = "--upgraded";

/// Follows that descriptor when the old program had to go on itself, and is followed by the reason.
const FAILED_FLAG: &str = "--failed";

/// The program to go on with, and a file without a name through which to tell it how things stand.
pub struct Successor {
    pub program: PathBuf,
    pub file: File,
}

/// A later release reads this shape: new fields need defaults, and none may change its meaning.
#[derive(Serialize, Deserialize)]
pub struct Handover {
    pub release: String,
    pub lock: RawFd,
    pub listener: RawFd,
    /// The service manager made that socket.
    pub is_managers_socket: bool,
    /// See [`super::Service::stays`].
    pub stays: bool,
    /// It was told to stop while it handed over.
    pub is_to_stop: bool,
    pub pool: FrozenPool,
}

/// What the new program finds.
pub struct Received {
    pub handover: Handover,
    pub descriptors: Inherited,
    /// Why this is not the program that was asked for.
    pub failure: Option<String>,
}

impl Handover {
    /// Returns only if no program could be run.
    pub fn pass_to(self, Successor { program, mut file }: Successor) -> Error {
        let written =
            frame::encode(&self).map_err(std::io::Error::other).and_then(|bytes| file.write_all(&bytes));
        if let Err(reason) = written.and_then(|()| file.rewind()) {
            return Error::new(Code::Io, format!("cannot write what the new service needs: {reason}"));
        }
        let of_browsers = self.pool.browsers.iter().flat_map(|it| it.browser.descriptors());
        of_browsers.chain([self.lock, self.listener, file.as_raw_fd()]).for_each(os::keep_across_exec);
        let args = [FLAG.into(), file.as_raw_fd().to_string()];
        let reason = Command::new(&program).args(&args).exec();
        let failure = Error::io("run", &program, reason);
        let _ = Command::new(os::own_program())
            .arg0("vibiumd")
            .args(&args)
            .args([FAILED_FLAG, &failure.message])
            .exec();
        failure
    }
}

impl Received {
    /// `args` are those after [`FLAG`].
    ///
    /// # Safety
    /// This program must not have opened any descriptor yet.
    pub unsafe fn read(args: &[String]) -> Result<Self> {
        // SAFETY: the caller promises the same.
        let mut descriptors = unsafe { Inherited::claim_all() };
        let file = args.first().and_then(|number| descriptors.take(number.parse().ok()?).ok());
        // serde's own message may quote the file, which may hold a proxy's password.
        let handover =
            file.and_then(|file| serde_json::from_reader(std::io::BufReader::new(File::from(file))).ok());
        let handover = handover
            .ok_or_else(|| Error::new(Code::Internal, "the old service's handover cannot be read"))?;
        Ok(Self { handover, descriptors, failure: args.get(2).cloned() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A browser that cannot be read is passed over without a word, and its pages would be lost.
    #[test]
    fn a_version_1_handover_opens_with_its_browser() {
        let handover: Handover =
            serde_json::from_str(include_str!("../../tests/samples/handover-v1.json")).unwrap();
        assert_eq!(handover.pool.awake, ["a", "b"]);
        let descriptors: Vec<_> =
            handover.pool.browsers.iter().flat_map(|it| it.browser.descriptors()).collect();
        assert_eq!(descriptors, [14, 13, 17, 18, 20]);
    }
}
