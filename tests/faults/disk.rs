//! A small file system for the suite home, which can be filled.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use aus_core::os::budget::Budget;
use aus_core::os::{command, files};
use aus_rig::{PATIENCE, tools};

pub struct Disk {
    path: PathBuf,
    filling: Mutex<()>,
    /// Odd while the disk is full.
    epoch: AtomicU64,
}

impl Disk {
    pub fn mount(path: &Path) -> Self {
        files::private_dir(path).unwrap();
        let mut mount = Command::new(tools::system("mount"));
        mount
            .args(["-t", "tmpfs", "-o", "size=600m,mode=0700", "aus"])
            .arg(path);
        command::run(&mut mount, &Budget::of(PATIENCE))
            .expect("this test needs the mount namespace of tests/isolate");
        Self {
            path: path.to_owned(),
            filling: Mutex::default(),
            epoch: AtomicU64::new(0),
        }
    }

    pub fn fill_for(&self, time: Duration) {
        let _alone = self.filling.lock().unwrap();
        self.epoch.fetch_add(1, Ordering::SeqCst);
        let filler = self.path.join("filler");
        std::io::copy(
            &mut std::io::repeat(0),
            &mut std::fs::File::create(&filler).unwrap(),
        )
        .unwrap_err();
        std::thread::sleep(time);
        std::fs::remove_file(filler).unwrap();
        self.epoch.fetch_add(1, Ordering::SeqCst);
    }

    /// Waits until there is room, and returns a mark for [`Self::was_full_since`].
    pub fn with_room(&self) -> u64 {
        let _alone = self.filling.lock().unwrap();
        self.epoch.load(Ordering::SeqCst)
    }

    pub fn was_full_since(&self, mark: u64) -> bool {
        self.epoch.load(Ordering::SeqCst) != mark
    }

    pub fn used(&self) -> u64 {
        let found = nix::sys::statvfs::statvfs(&self.path).unwrap();
        (found.blocks() - found.blocks_free()) * found.fragment_size()
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = command::run(
            Command::new(tools::system("umount"))
                .arg("-l")
                .arg(&self.path),
            &Budget::of(PATIENCE),
        );
    }
}
