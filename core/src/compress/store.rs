//! The originals: one private file each, in the folder of its task, under one cap for the whole home.

use std::fs::File;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::os::budget::Budget;
use crate::os::files::{self, Lock};
use crate::state::home::{Home, Place};
use crate::state::owner::Task;

const FOLDER: &str = "originals";

/// Keeps `original` as `id`, and evicts the oldest originals if all of them together pass `cap` bytes.
pub fn keep(home: &Home, task: &Task, id: &str, original: &[u8], cap: u64) -> Result<()> {
    let size = original.len() as u64;
    ensure!(
        size <= cap,
        "the original is larger than loop.store_megabytes"
    );
    let _lock = Lock::take(
        &home.join(Place::Loop).join("store.lock"),
        &Budget::seconds(1),
    )?;
    // A running total spares most calls the scan. It errs only upwards, when tasks are removed, and a scan corrects it.
    // It is written in place: replacing a file costs a flush, and a total that cannot be read only costs a scan.
    let total = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .mode(0o600)
        .open(home.join(Place::Loop).join("stored"))?;
    let mut bytes = [0; 8];
    let before = match total
        .read_exact_at(&mut bytes, 0)
        .map(|()| u64::from_le_bytes(bytes))
    {
        Ok(before) if before <= cap - size => before,
        _ => evict(home, cap - size),
    };
    total.write_all_at(&(before + size).to_le_bytes(), 0)?;
    files::write_atomic(&task.folder(home).join(FOLDER).join(id), original)
}

/// If the originals pass `room` bytes, removes the oldest until a tenth of it is free. Returns what they then take.
fn evict(home: &Home, room: u64) -> u64 {
    let described = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), path))
    };
    let mut originals: Vec<_> = folders(home)
        .flat_map(|it| files::entries(&it))
        .filter_map(described)
        .collect();
    originals.sort();
    let mut total: u64 = originals.iter().map(|(_, size, _)| size).sum();
    let target = if total > room {
        room - room / 10
    } else {
        total
    };
    for (_, size, path) in originals {
        if total > target && std::fs::remove_file(path).is_ok() {
            total -= size;
        }
    }
    total
}

/// An id is a digest of its original, so whichever task has it has the right bytes.
pub fn find(home: &Home, id: &str) -> Option<Vec<u8>> {
    folders(home).find_map(|folder| std::fs::read(folder.join(id)).ok())
}

fn folders(home: &Home) -> impl Iterator<Item = PathBuf> {
    files::entries(&home.tasks()).map(|task| task.join(FOLDER))
}
