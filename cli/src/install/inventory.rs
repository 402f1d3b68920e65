//! A record of the files that were unpacked into a folder, to tell later whether they are still whole.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use aus_core::os::{files, ids};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Written last, so a folder without it is the remains of an interrupted run.
const RECORD: &str = ".complete";
/// Python rewrites these at will.
const BYTECODE: &str = "__pycache__";
const OWNER_MAY_RUN: u32 = 0o100;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Condition {
    Whole,
    /// Version 0.1.0 left an empty record, so there is nothing to compare with.
    Unrecorded,
    /// Holds the first thing that is wrong.
    Damaged(String),
}

/// By their paths within the folder.
type Entries = BTreeMap<PathBuf, Entry>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Entry {
    Link,
    File {
        size: u64,
        sha256: String,
        executable: bool,
        /// The change time, which every write moves and no program can set. While it stands, nothing need be read.
        changed: (i64, i64),
    },
}

pub fn record(folder: &Path) -> Result<()> {
    let mut entries = Entries::new();
    let mut pending: Vec<_> = files::entries(folder).collect();
    while let Some(path) = pending.pop() {
        if path.ends_with(BYTECODE) || path == folder.join(RECORD) || !path.exists() {
            continue;
        }
        let found = fs_err::symlink_metadata(&path)?;
        let entry = if found.is_dir() {
            pending.extend(files::entries(&path));
            continue;
        } else if found.is_symlink() {
            Entry::Link
        } else {
            Entry::File {
                size: found.size(),
                sha256: ids::hex(&digest::<Sha256>(&path)?),
                executable: found.mode() & OWNER_MAY_RUN != 0,
                changed: (found.ctime(), found.ctime_nsec()),
            }
        };
        entries.insert(path.strip_prefix(folder)?.to_owned(), entry);
    }
    files::write_durable(&folder.join(RECORD), &serde_json::to_vec(&entries)?)
}

/// Files that were added since are no damage.
pub fn check(folder: &Path) -> Condition {
    let record = folder.join(RECORD);
    if record.metadata().is_ok_and(|found| found.size() == 0) {
        return Condition::Unrecorded;
    }
    let Some(entries) = files::read_json::<Entries>(&record) else {
        return Condition::Damaged(format!("{} is missing or incomplete", folder.display()));
    };
    let damage = entries.iter().find_map(|(name, entry)| {
        let path = folder.join(name);
        let fault = entry.fault(&path)?;
        Some(format!("{} {fault}", path.display()))
    });
    damage.map_or(Condition::Whole, Condition::Damaged)
}

impl Entry {
    fn fault(&self, path: &Path) -> Option<String> {
        let Ok(found) = path.metadata() else {
            return Some("is missing".into());
        };
        let Self::File {
            size,
            sha256,
            executable,
            changed,
        } = self
        else {
            return None;
        };
        if found.size() != *size {
            return Some(format!("has {} bytes instead of {size}", found.size()));
        }
        if *executable && found.mode() & OWNER_MAY_RUN == 0 {
            return Some("is no longer executable".into());
        }
        let is_same = (found.ctime(), found.ctime_nsec()) == *changed
            || digest::<Sha256>(path).is_ok_and(|now| ids::hex(&now) == *sha256);
        (!is_same).then(|| "has changed".into())
    }
}

pub fn digest<D: Digest + std::io::Write>(path: &Path) -> Result<Vec<u8>> {
    let mut hash = D::new();
    std::io::copy(&mut fs_err::File::open(path)?, &mut hash)?;
    Ok(hash.finalize().to_vec())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn any_loss_or_change_is_named_and_nothing_else_is() {
        let mut rng = fastrand::Rng::with_seed(19);
        for _ in 0..40 {
            let folder = tempfile::tempdir().unwrap();
            let paths = ["a", "lib/b", "lib/deep/c"].map(|name| folder.path().join(name));
            for path in &paths {
                let bytes: Vec<_> = (0..rng.usize(1..500)).map(|_| rng.u8(..)).collect();
                files::write_atomic(path, &bytes).unwrap();
            }
            let bytecode = folder.path().join("lib/__pycache__/b.pyc");
            files::write_atomic(&bytecode, b"old").unwrap();
            record(folder.path()).unwrap();

            let path = &paths[rng.usize(..paths.len())];
            let mut bytes = fs::read(path).unwrap();
            fs::write(path, &bytes).unwrap();
            fs::remove_file(bytecode).unwrap();
            fs::write(folder.path().join("added"), "new").unwrap();
            assert_eq!(check(folder.path()), Condition::Whole);

            let at = rng.usize(..bytes.len());
            match rng.u8(..3) {
                0 => fs::remove_file(path).unwrap(),
                1 => fs::write(path, &bytes[..at]).unwrap(),
                _ => {
                    bytes[at] ^= 1;
                    fs::write(path, &bytes).unwrap();
                }
            }
            let Condition::Damaged(damage) = check(folder.path()) else {
                panic!("the damage to {} was missed", path.display());
            };
            assert!(damage.starts_with(&format!("{} ", path.display())));
        }
    }
}
