//! Deleting the suite home, and telling it from a folder that has another use.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;
use aus_core::os::files::{self, name_starts_with};
use aus_core::policy::{audit, overrides};
use aus_core::state::home::{self, Home, Place};
use aus_core::state::owner::Harness;
use aus_shims::bundle;

use super::ledger::Ledger;
use super::runtimes;
use super::suite::program;

fn tasks(home: &Home) -> impl Iterator<Item = PathBuf> {
    let is_ours = |task: &PathBuf| {
        let mut harnesses = Harness::SUPPORTED.into_iter().chain([Harness::Mcp]);
        harnesses.any(|harness| name_starts_with(task, &format!("{}-", harness.name())))
    };
    files::entries(&home.tasks()).filter(is_ours)
}

/// The tasks' download folders that hold something.
pub fn downloads(home: &Home) -> Vec<PathBuf> {
    let folders = tasks(home).map(|task| task.join("downloads"));
    folders
        .filter(|folder| files::entries(folder).next().is_some())
        .collect()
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
    paths
        .iter()
        .chain(&last)
        .try_for_each(|it| files::remove(it))?;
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
        Place::Hooks => Harness::SUPPORTED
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
        |names: &[&str]| holds_only(&|it| names.iter().any(|name| name_starts_with(it, name)));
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
            "held.json",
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
        | Place::SpareBin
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
    path.ends_with(".DS_Store") || name_starts_with(path, ".tmp")
}
