//! Folders watched with inotify.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};

/// Its descriptor is readable from a change until [`Self::clear`].
#[derive(Debug)]
pub struct Watch(Inotify);

impl Watch {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Inotify::init(
            InitFlags::IN_CLOEXEC | InitFlags::IN_NONBLOCK,
        )?))
    }

    /// Adding a folder again does nothing.
    pub fn add(&mut self, folder: &Path) -> io::Result<()> {
        let changes = AddWatchFlags::IN_CREATE | AddWatchFlags::IN_DELETE | AddWatchFlags::IN_MOVE;
        self.0
            .add_watch(folder, changes | AddWatchFlags::IN_ONLYDIR)?;
        Ok(())
    }

    pub fn clear(&self) {
        while self.0.read_events().is_ok() {}
    }
}

impl AsFd for Watch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
