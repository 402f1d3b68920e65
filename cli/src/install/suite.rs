//! The suite's own files in its home: putting them there, and taking them away.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::Permissions;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use aus_core::os::{env, files, ids};
use aus_core::policy::{audit, overrides};
use aus_core::state::home::{self, Home, Place};
use aus_core::state::owner::Harness;
use aus_core::state::setup::Capability;
use aus_shims::bundle;

use super::ledger::Ledger;
use super::runtimes;

pub fn program(home: &Home) -> PathBuf {
    home.join(Place::Bin).join("aus")
}

/// The adapter files that are missing, or differ from this build's.
pub fn stale_adapters(home: &Home) -> Vec<(PathBuf, String)> {
    let mut files = bundle::files(home);
    files.retain(|(path, text)| std::fs::read(path).ok().as_deref() != Some(text.as_bytes()));
    files
}

fn stale_binaries(home: &Home) -> impl Iterator<Item = (&'static str, PathBuf)> {
    let installed = bundle::BINARIES
        .iter()
        .map(|&name| (name, home.join(Place::Bin).join(name)));
    installed.filter(|(name, path)| {
        !(env::is_executable(path)
            && env::sibling(name).is_ok_and(|source| same_bytes(&source, path).unwrap_or(false)))
    })
}

fn same_bytes(a: &Path, b: &Path) -> Result<bool> {
    let open = |path| fs_err::File::open(path).map(|file| BufReader::with_capacity(1 << 18, file));
    let (mut a, mut b) = (open(a)?, open(b)?);
    loop {
        let (left, right) = (a.fill_buf()?, b.fill_buf()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left == right);
        }
        a.consume(length);
        b.consume(length);
    }
}

pub fn is_current(home: &Home) -> bool {
    stale_binaries(home).next().is_none() && stale_adapters(home).is_empty()
}

/// Stands for what a harness would load and offer, so that a change to either registers it again.
pub fn stamp(home: &Home, capabilities: &BTreeSet<Capability>) -> String {
    let adapters: String = bundle::files(home)
        .into_iter()
        .map(|(_, text)| text)
        .collect();
    ids::digest(&[adapters.as_bytes(), format!("{capabilities:?}").as_bytes()])
}

/// Each file arrives by a rename, so a running harness never meets a missing or half-written one.
pub fn install(home: &Home, staging: &Path) -> Result<()> {
    let mut staged = Vec::new();
    for (name, path) in stale_binaries(home) {
        let copy = staging.join(name);
        fs_err::copy(env::sibling(name)?, &copy)?;
        fs_err::set_permissions(&copy, Permissions::from_mode(0o700))?;
        fs_err::File::open(&copy)?.sync_all()?;
        staged.push((copy, path));
    }
    files::private_dir(&home.join(Place::Bin))?;
    for (copy, path) in staged {
        fs_err::rename(copy, path)?;
    }
    stale_adapters(home)
        .iter()
        .try_for_each(|(path, text)| files::write_durable(path, text.as_bytes()))
}

fn tasks(home: &Home) -> impl Iterator<Item = PathBuf> {
    let prefixes = [Harness::Claude, Harness::Pi, Harness::Dsh, Harness::Mcp]
        .map(|it| format!("{}-", it.name()));
    files::entries(&home.tasks())
        .filter(move |task| prefixes.iter().any(|prefix| is_named(task, prefix)))
}

/// The tasks' download folders that hold something.
pub fn downloads(home: &Home) -> Vec<PathBuf> {
    let folders = tasks(home).map(|task| task.join("downloads"));
    folders
        .filter(|folder| files::entries(folder).next().is_some())
        .collect()
}

pub fn is_named(path: &Path, prefix: &str) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().starts_with(prefix))
}

/// Removes a file, link or folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
    files::if_present(if is_folder {
        fs_err::remove_dir_all(path)
    } else {
        fs_err::remove_file(path)
    })?;
    Ok(())
}

/// Deletes the suite but for `kept`, and returns what remains in its home.
/// It removes what it knows, never the folder wholesale.
pub fn purge(home: &Home, kept: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = vec![home.sockets()];
    for entry in files::entries(home.path()) {
        match Place::of(&entry) {
            Some(place) if entry == home.join(place) => paths.extend(ours_in(home, place)),
            None if !is_litter(&entry) => {}
            _ => paths.push(entry),
        }
    }
    // Last of all, what a second attempt would need.
    let last = [Place::SpareLedger, Place::Ledger, Place::LedgerLock].map(|it| home.join(it));
    let last = [&last[..], &[program(home)]].concat();
    paths.retain(|path| !kept.contains(path) && !last.contains(path));
    paths.iter().chain(&last).try_for_each(|it| remove(it))?;
    let places = Place::ALL.iter().map(|&place| home.join(place));
    for folder in tasks(home).chain(places).chain([home.path().to_owned()]) {
        let _ = std::fs::remove_dir(folder);
    }
    Ok(files::entries(home.path()).collect())
}

/// What to delete of a place. Folders with common names are emptied name by name, as the user may keep files there.
fn ours_in(home: &Home, place: Place) -> Vec<PathBuf> {
    let path = home.join(place);
    match place {
        Place::Tasks => tasks(home).flat_map(|task| files::entries(&task)).collect(),
        Place::Runtimes => files::entries(&path)
            .filter(|folder| runtimes::owner_of(folder).is_some())
            .collect(),
        Place::Hooks => [Harness::Claude, Harness::Pi, Harness::Dsh]
            .map(|harness| bundle::folder(home, harness))
            .into_iter()
            .chain(bundle::files(home).into_iter().map(|(file, _)| file))
            .chain(files::entries(&path).filter(|it| is_litter(it)))
            .collect(),
        Place::Bin => bundle::BINARIES.iter().map(|it| path.join(it)).collect(),
        _ => vec![path],
    }
}

/// Something that shows the home to be a folder with another use, whose `cache` or `projects` would not be ours.
/// Where nothing was ever installed, each thing must be what a build of the suite leaves behind by being used.
pub fn stranger(home: &Home, ledger: &Ledger) -> Option<PathBuf> {
    let is_ours = *ledger != Ledger::default()
        || (program(home).exists() && home.join(Place::Hooks).join("bridge.js").exists())
        || home.path().ends_with(home::DEFAULT_NAME);
    files::entries(home.path()).find(|path| !is_ours && !is_left_by_use(home, path))
}

fn is_left_by_use(home: &Home, path: &Path) -> bool {
    let holds_only = |is_known: &dyn Fn(&Path) -> bool| {
        path.is_dir() && files::entries(path).all(|it| is_known(&it) || is_litter(&it))
    };
    let holds_names =
        |names: &[&str]| holds_only(&|it| names.iter().any(|name| is_named(it, name)));
    let Some(place) = Place::of(path) else {
        return path.is_file() && is_litter(path);
    };
    match place {
        Place::Projects | Place::Notifier | Place::Owners | Place::Handoffs => {
            holds_only(&ends_in_digest)
        }
        Place::Cache => holds_names(&["agent-browser", "frame.json", "frame-headless.json"]),
        Place::Loop => holds_names(&[
            "asking.lock",
            "breaker.json",
            "headroom",
            "sidecar.",
            "stats.",
            "store.lock",
            "stored",
        ]),
        Place::Audit | Place::PreviousAudit | Place::AuditLock => {
            !audit::recent(home, 1).is_empty()
        }
        Place::UserPolicy => {
            overrides::load(home).mistakes.is_empty() || !audit::recent(home, 1).is_empty()
        }
        // These are emptied name by name, or have names that nothing else would use.
        Place::Tasks
        | Place::Runtimes
        | Place::Hooks
        | Place::Bin
        | Place::LedgerLock
        | Place::Log
        | Place::PreviousLog
        | Place::TranslatePolicy => true,
        // Only an install makes these.
        Place::Ledger
        | Place::SpareLedger
        | Place::Staging
        | Place::Styles
        | Place::ProviderChain => false,
    }
}

/// As in `0123456789ab` and `pi-0123456789ab.json`.
fn ends_in_digest(path: &Path) -> bool {
    let stem = path.file_stem().and_then(OsStr::to_str).unwrap_or_default();
    stem.rsplit('-')
        .next()
        .is_some_and(|end| end.len() == 12 && end.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn is_litter(path: &Path) -> bool {
    path.ends_with(".DS_Store") || is_named(path, ".tmp")
}
