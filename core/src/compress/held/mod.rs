//! Output that a host writes to a file, deletes, and shows only an excerpt of.
//!
//! The owner's server holds each such file open from the moment it appears. A shim that has the excerpt then asks
//! the server for the rest.

mod excerpt;
mod outputs;
mod server;
pub mod status;

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use self::excerpt::Excerpt;
pub use self::outputs::{MIN_BYTES, Miss};
pub use self::server::start;
use super::MAX_BYTES;
use crate::os::files;
use crate::state::home::Home;
use crate::state::owner::Owner;

/// How long either side waits for the other's next bytes.
const PATIENCE: Duration = Duration::from_secs(3);
/// A process that begins many conversations may still write to the folder of its first, and to those of its latest.
const MAX_FOLDERS: usize = 8;

/// One line of JSON. The answer is a line with a [`Claimed`], and then the bytes that it counts.
#[derive(Debug, Serialize, Deserialize)]
struct Claim {
    excerpt: Excerpt,
    wants_output: bool,
}

type Claimed = Result<u64, Miss>;

fn socket(home: &Home, owner: &Owner) -> PathBuf {
    owner.sockets(home).join("outputs")
}

fn folder_list(home: &Home, owner: &Owner) -> PathBuf {
    owner.folder(home).join("output-folders.json")
}

fn folders(home: &Home, owner: &Owner) -> Vec<PathBuf> {
    files::read_json(&folder_list(home, owner)).unwrap_or_default()
}

/// Has the owner's server hold each `*.output` file in `folder`. Its parent must exist.
pub fn watch(home: &Home, owner: &Owner, folder: &Path) -> Result<()> {
    let mut folders = folders(home, owner);
    if folders.iter().any(|known| known == folder) {
        return Ok(());
    }
    if folders.len() >= MAX_FOLDERS {
        folders.remove(1);
    }
    folders.push(folder.to_owned());
    files::write_json(&folder_list(home, owner), &folders)
}

/// The whole output that the host made this excerpt of.
pub fn take(home: &Home, owner: &Owner, excerpt: Excerpt) -> Result<Vec<u8>, Miss> {
    let claim = Claim {
        excerpt,
        wants_output: true,
    };
    let receive = || -> Result<Result<Vec<u8>, Miss>> {
        let mut answer = BufReader::new(send(home, owner, &claim)?);
        let mut line = String::new();
        answer.read_line(&mut line)?;
        let length = match serde_json::from_str::<Claimed>(&line)? {
            Ok(length) => usize::try_from(length)?.min(MAX_BYTES),
            Err(miss) => return Ok(Err(miss)),
        };
        let mut output = vec![0; length];
        answer.read_exact(&mut output)?;
        Ok(Ok(output))
    };
    receive().unwrap_or(Err(Miss::NoServer))
}

/// The host has handed over the output that starts so, and its file must not be taken for a later command's.
pub fn release(home: &Home, owner: &Owner, start: &str) {
    let claim = Claim {
        excerpt: Excerpt::of_start(start),
        wants_output: false,
    };
    if let Err(error) = send(home, owner, &claim) {
        tracing::debug!("an output was not released: {error:#}");
    }
}

fn send(home: &Home, owner: &Owner, claim: &Claim) -> Result<UnixStream> {
    home.private_sockets()?;
    let mut stream = UnixStream::connect(socket(home, owner)).context("no server listens")?;
    be_patient(&stream)?;
    stream.write_all((serde_json::to_string(claim)? + "\n").as_bytes())?;
    Ok(stream)
}

fn be_patient(stream: &UnixStream) -> std::io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))
}
