//! Makes the copy of agent-browser that cannot bring Chrome to the front, as `patches/` describes it.

mod cache;
mod changes;
mod codesign;
mod image;
mod signature;

use std::io;
use std::path::{Path, PathBuf};

pub use cache::Cache;
pub use changes::{BackgroundTarget, Changes, Cpu, Format, Layout, SelectInPlace, changes};
use memchr::memmem;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file is not laid out like an agent-browser that we know, so nothing was written.
    #[error(
        "{} cannot be made to leave the keyboard alone: {cause}. Run `aus install --capability browser` for a known \
         agent-browser, or set AUS_BROWSER_PREVENT_FOCUS=0 to run this one as it is.",
        path.display()
    )]
    Refused { path: PathBuf, cause: Unexpected },
    /// macOS did not accept the patched copy, so it was not kept.
    #[error(
        "codesign did not accept the patched agent-browser: {0}. AUS_BROWSER_PREVENT_FOCUS=0 runs the stock one."
    )]
    Unverified(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// How a file differs from the known layouts.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unexpected {
    #[error(
        "it is not a native 64-bit executable (the npm package has those in `bin/`, beside its script)"
    )]
    Format,
    #[error("it is larger than {} MB", cache::MAX_SIZE >> 20)]
    Size,
    #[error("its headers are damaged or cut short")]
    Damaged,
    #[error("its combination of format, processor and signature is unknown")]
    Layout,
    #[error("it holds the marker {0} times instead of once")]
    Markers(usize),
    #[error("its signature is not a linker's ad-hoc one over the whole file")]
    Signature,
    #[error("its signature does not match its content")]
    Tampered,
}

/// The patched copy of `source` under `cache`, made if it is missing or damaged.
pub fn patched_copy(source: &Path, cache: &Path) -> Result<PathBuf, Error> {
    let codesign = cfg!(target_os = "macos").then_some(Path::new("/usr/bin/codesign"));
    Cache {
        folder: cache,
        codesign,
    }
    .patched_copy(source)
}

/// An executable with its marker replaced.
#[derive(Debug)]
pub struct Patched {
    pub bytes: Vec<u8>,
    /// One for each slice.
    pub layouts: Vec<Layout>,
}

/// Replaces the one marker of each slice and renews the signature's page hashes. No other byte changes.
pub fn patch(mut bytes: Vec<u8>) -> Result<Patched, Unexpected> {
    let SelectInPlace {
        marker,
        replacement,
        layouts: known,
        ..
    } = &changes().select_in_place;
    let mut layouts = Vec::new();
    for slice in image::slices(&bytes)? {
        if !known.contains(&slice.layout) {
            return Err(Unexpected::Layout);
        }
        let image = &mut bytes[slice.range];
        let mut found = memmem::find_iter(image, marker);
        let at = match (found.next(), found.count()) {
            (Some(at), 0) => at,
            (first, more) => return Err(Unexpected::Markers(usize::from(first.is_some()) + more)),
        };
        let changed = at..at + marker.len();
        let signature = slice
            .signature
            .map(|range| signature::AdHoc::verified(image, range))
            .transpose()?;
        image[changed.clone()].copy_from_slice(replacement.as_bytes());
        if let Some(signature) = signature {
            signature.renew(image, changed)?;
        }
        layouts.push(slice.layout);
    }
    Ok(Patched { bytes, layouts })
}
