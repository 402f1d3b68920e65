//! State on disk: private folders, atomic writes and locks.

use std::fs::{DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use fs_err::os::unix::fs::OpenOptionsExt;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::os::budget::Budget;

/// What [`set_aside`] adds to a name, before the time.
pub const DAMAGED: &str = ".damaged-";

/// A disk with fewer free bytes counts as full.
pub const FULL_BELOW: u64 = 1 << 20;

/// Creates a folder and its missing parents with mode 0700.
pub fn private_dir(path: &Path) -> Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(path)
        .with_context(|| format!("cannot create {}", path.display()))
}

/// Replaces `path` with a 0600 file in one step, so that a reader sees the old bytes or the new ones.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, false)
}

/// As [`write_atomic`], and on the disk before it returns: for what must outlast a power cut.
pub fn write_durable(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, true)
}

fn replace(path: &Path, bytes: &[u8], sync: bool) -> Result<()> {
    let folder = path.parent().context("a state file needs a folder")?;
    private_dir(folder)?;
    let write = || -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        if sync {
            file.as_file().sync_all()?;
        }
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_atomic(path, &serde_json::to_vec(value)?)
}

/// Reads run-time state that can be made again: a missing or damaged file is `None`.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

/// Turns "not found" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// The paths in a folder; none if it cannot be read.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// Whether the last part of a path begins with `prefix`.
pub fn name_starts_with(path: &Path, prefix: &str) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().starts_with(prefix))
}

/// Removes a file, link or folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
    if_present(if is_folder {
        fs_err::remove_dir_all(path)
    } else {
        fs_err::remove_file(path)
    })?;
    Ok(())
}

/// An absolute path with the links in its existing part followed; the rest need not exist.
pub fn resolve(path: &Path) -> PathBuf {
    let real = |known: &Path| {
        Some(
            known
                .canonicalize()
                .ok()?
                .join(path.strip_prefix(known).ok()?)
                .components()
                .collect(),
        )
    };
    path.ancestors()
        .find_map(real)
        .unwrap_or_else(|| path.to_owned())
}

/// Renames a damaged file to an unused name beside it, and returns that name.
pub fn set_aside(path: &Path) -> Result<PathBuf> {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(
        "{DAMAGED}{}-{}",
        crate::os::calendar::now(),
        &crate::os::ids::token()?[..6]
    ));
    fs_err::rename(path, &name)?;
    Ok(name.into())
}

/// An exclusive lock on a file. It ends when dropped, or with its process.
#[derive(Debug)]
pub struct Lock(#[expect(dead_code, reason = "held for its descriptor")] File);

impl Lock {
    /// Takes the lock if it is free.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        private_dir(path.parent().context("a lock needs a folder")?)?;
        let file = fs_err::OpenOptions::new()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(path)?
            .into_file();
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {}", path.display()))
            }
        }
    }

    /// Waits for the lock. It asks again and again, because a blocking `flock` has no deadline.
    pub fn take(path: &Path, budget: &Budget) -> Result<Self> {
        loop {
            if let Some(lock) = Self::try_take(path)? {
                return Ok(lock);
            }
            budget
                .pause(Duration::from_millis(2))
                .with_context(|| format!("another process holds {}", path.display()))?;
        }
    }
}

/// The bytes that can still be written to the disk that holds `path`.
pub fn free_bytes(path: &Path) -> Option<u64> {
    let disk = nix::sys::statvfs::statvfs(path).ok()?;
    #[allow(clippy::useless_conversion, reason = "the count has 32 bits on macOS")]
    Some(u64::from(disk.blocks_available()) * disk.fragment_size())
}
