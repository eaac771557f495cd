//! Descriptors that pass from one program to the next: from a client that starts the service, or through an upgrade.

use std::collections::HashMap;
use std::io;
use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd, RawFd};

use nix::fcntl::{F_SETFD, FdFlag, fcntl};

/// Lets the next program inherit `number`, which must be open.
pub fn keep_across_exec(number: RawFd) {
    // SAFETY: it is open, and is only borrowed for this call.
    let _ = fcntl(unsafe { BorrowedFd::borrow_raw(number) }, F_SETFD(FdFlag::empty()));
}

/// The numbers of the open descriptors, but for the standard three. One is that of the listing itself, and closed by now.
fn open_descriptors() -> Vec<RawFd> {
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(|&number| number > 2)
        .collect()
}

/// Those that the last program has left to this one. Dropping it closes the ones that nobody has taken.
pub struct Inherited(HashMap<RawFd, OwnedFd>);

impl Inherited {
    /// No child of this process will inherit them.
    ///
    /// # Safety
    /// This program must not have opened any descriptor yet.
    pub unsafe fn claim_all() -> Self {
        let is_open = |&number: &RawFd| {
            // SAFETY: the call fails on a descriptor that is not open, and does no harm.
            fcntl(unsafe { BorrowedFd::borrow_raw(number) }, F_SETFD(FdFlag::FD_CLOEXEC)).is_ok()
        };
        // SAFETY: it is open, and the caller promises that nothing else owns it.
        let own = |number| (number, unsafe { OwnedFd::from_raw_fd(number) });
        Self(open_descriptors().into_iter().filter(is_open).map(own).collect())
    }

    pub fn take(&mut self, number: RawFd) -> io::Result<OwnedFd> {
        self.0
            .remove(&number)
            .ok_or_else(|| io::Error::other(format!("descriptor {number} was not handed over")))
    }
}
