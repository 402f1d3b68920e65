//! Keeps each patched copy at `<hash of its bytes>/agent-browser`, with a receipt that spares later uses the hashing.

use std::fs::{DirBuilder, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::{Error, Patched, Unexpected, changes, codesign, patch};

pub const MAX_SIZE: u64 = 512 << 20;
const MODE: u32 = 0o700;

#[derive(Debug, Clone, Copy)]
pub struct Cache<'a> {
    pub folder: &'a Path,
    /// The `codesign` that must accept a signed copy before it is kept.
    pub codesign: Option<&'a Path>,
}

/// Says that one source gave one copy, for as long as neither file has changed.
#[derive(Serialize, Deserialize)]
struct Receipt {
    hash: String,
    source: Stamp,
    copy: Stamp,
}

/// Differs after any write, replacement or change of mode: no program can set a file's change time.
#[derive(PartialEq, Serialize, Deserialize)]
struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> io::Result<Self> {
        let file = fs_err::metadata(path)?;
        Ok(Self {
            inode: file.ino(),
            size: file.size(),
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }
}

impl Cache<'_> {
    pub fn patched_copy(&self, source: &Path) -> Result<PathBuf, Error> {
        let stamp = Stamp::of(source)?;
        let key = digest(
            &[
                source.as_os_str().as_bytes(),
                changes::SELECT_IN_PLACE.as_bytes(),
            ]
            .concat(),
        );
        let receipt_path = self.folder.join(format!("{key}.json"));
        if let Some(copy) = self.vouched(&receipt_path, &stamp) {
            return Ok(copy);
        }

        let refused = |cause| Error::Refused {
            path: source.to_owned(),
            cause,
        };
        if stamp.size > MAX_SIZE {
            return Err(refused(Unexpected::Size));
        }
        let patched = patch(fs_err::read(source)?).map_err(refused)?;
        let hash = digest(&patched.bytes);
        let copy = self.copy(&hash);
        if !holds(&copy, &patched.bytes) {
            self.publish(&hash, &patched)?;
        }
        let receipt = Receipt {
            hash,
            source: stamp,
            copy: Stamp::of(&copy)?,
        };
        let mut file = NamedTempFile::new_in(self.folder)?;
        file.write_all(&serde_json::to_vec(&receipt).map_err(io::Error::from)?)?;
        file.persist(receipt_path).map_err(io::Error::from)?;
        Ok(copy)
    }

    fn copy(&self, hash: &str) -> PathBuf {
        self.folder.join(hash).join("agent-browser")
    }

    fn vouched(&self, receipt: &Path, source: &Stamp) -> Option<PathBuf> {
        let receipt: Receipt = serde_json::from_slice(&std::fs::read(receipt).ok()?).ok()?;
        let copy = self.copy(&receipt.hash);
        (receipt.source == *source && receipt.copy == Stamp::of(&copy).ok()?).then_some(copy)
    }

    /// Writes a new file and renames it, because macOS remembers a signature per file.
    fn publish(&self, hash: &str, patched: &Patched) -> Result<(), Error> {
        let folder = self.folder.join(hash);
        let named = |error: io::Error| {
            io::Error::new(
                error.kind(),
                format!("cannot write in {}: {error}", folder.display()),
            )
        };
        let draft = draft(&folder, &patched.bytes).map_err(named)?;
        if let Some(codesign) = self.codesign {
            for layout in patched.layouts.iter().filter(|layout| layout.signed) {
                codesign::verify(codesign, &draft, layout.cpu)?;
            }
        }
        // A good copy that another process published meanwhile may be running, and starts its daemon from its own path.
        let copy = self.copy(hash);
        match draft.persist_noclobber(&copy) {
            Ok(()) => Ok(()),
            Err(lost) if lost.error.kind() != ErrorKind::AlreadyExists => {
                Err(named(lost.error).into())
            }
            Err(_) if holds(&copy, &patched.bytes) => Ok(()),
            Err(lost) => Ok(lost
                .path
                .persist(&copy)
                .map_err(|failed| named(failed.error))?),
        }
    }
}

fn draft(folder: &Path, bytes: &[u8]) -> io::Result<tempfile::TempPath> {
    DirBuilder::new()
        .recursive(true)
        .mode(MODE)
        .create(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file()
        .set_permissions(Permissions::from_mode(MODE))?;
    // A receipt that outlasted a power cut must not vouch for content that did not.
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    std::fs::metadata(path).is_ok_and(|file| file.mode() & MODE == MODE)
        && std::fs::read(path).is_ok_and(|found| found == bytes)
}

fn digest(bytes: &[u8]) -> String {
    format!("{:.32x}", Sha256::digest(bytes))
}
