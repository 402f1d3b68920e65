//! Folders watched with kqueue.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use nix::sys::event::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};

const AT_ONCE: libc::timespec = libc::timespec {
    tv_sec: 0,
    tv_nsec: 0,
};

/// Its descriptor is readable from a change until [`Self::clear`].
#[derive(Debug)]
pub struct Watch {
    queue: Kqueue,
    /// A folder is watched for as long as it is open.
    folders: HashMap<PathBuf, File>,
}

impl Watch {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            queue: Kqueue::new()?,
            folders: HashMap::new(),
        })
    }

    /// Adding a folder again forgets its earlier changes, so the caller reads the folder afterwards.
    pub fn add(&mut self, folder: &Path) -> io::Result<()> {
        let opened = File::options()
            .read(true)
            .custom_flags(libc::O_EVTONLY | libc::O_DIRECTORY)
            .open(folder)?;
        let descriptor = usize::try_from(opened.as_raw_fd()).map_err(io::Error::other)?;
        self.queue
            .kevent(&[changes_of(descriptor)], &mut [], Some(AT_ONCE))?;
        self.folders.insert(folder.to_owned(), opened);
        Ok(())
    }

    pub fn clear(&self) {
        while self.queue.kevent(&[], &mut [changes_of(0)], Some(AT_ONCE)) == Ok(1) {}
    }
}

fn changes_of(descriptor: usize) -> KEvent {
    KEvent::new(
        descriptor,
        EventFilter::EVFILT_VNODE,
        EvFlags::EV_ADD | EvFlags::EV_CLEAR,
        FilterFlag::NOTE_WRITE | FilterFlag::NOTE_DELETE,
        0,
        0,
    )
}

impl AsFd for Watch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.queue.as_fd()
    }
}
