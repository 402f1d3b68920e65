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
use aus_core::state::home::Home;
use aus_core::state::owner::Harness;
use aus_core::state::setup::Capability;
use aus_shims::bundle;

use super::ledger::{self, Ledger};
use super::runtimes;

pub const LOCK: &str = "state.lock";

/// The suite's state at the top of its home. An uninstall removes what it knows, never the folder wholesale.
const STATE: &[&str] = &[
    ".DS_Store",
    ".tmp*",
    "audit.*",
    "auth-handoffs",
    "cache",
    "loop",
    "notifier",
    "owners",
    "policy.json",
    "projects",
    "provider-chain",
    "staging",
    "state.json.damaged-*",
    "styles",
    "translate-policy.*",
];
/// Folders that are emptied name by name.
const FOLDERS: [&str; 4] = ["tasks", "runtimes", "hooks", "bin"];

pub fn program(home: &Home) -> PathBuf {
    home.join("bin/aus")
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
        .map(|&name| (name, home.join("bin").join(name)));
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
    files::private_dir(&home.join("bin"))?;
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
pub fn purge(home: &Home, kept: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = vec![home.sockets()];
    paths.extend(
        tasks(home)
            .flat_map(|task| files::entries(&task))
            .filter(|path| !kept.contains(path)),
    );
    paths.extend(files::entries(home.path()).filter(|path| is_state(path)));
    paths.extend(
        files::entries(&home.join("runtimes"))
            .filter(|folder| runtimes::owner_of(folder).is_some()),
    );
    paths.extend(
        [Harness::Claude, Harness::Pi, Harness::Dsh].map(|harness| bundle::folder(home, harness)),
    );
    paths.extend(bundle::files(home).into_iter().map(|(path, _)| path));
    paths.extend(files::entries(&home.join("hooks")).filter(|path| is_named(path, ".tmp")));
    paths.extend(
        bundle::BINARIES
            .iter()
            .filter(|&&name| name != "aus")
            .map(|name| home.join("bin").join(name)),
    );
    // Last of all, what a second attempt would need.
    paths.extend([
        home.join(ledger::SPARE),
        home.ledger(),
        home.join(LOCK),
        program(home),
    ]);
    paths.iter().try_for_each(|path| remove(path))?;
    for folder in tasks(home)
        .chain(FOLDERS.map(|name| home.join(name)))
        .chain([home.path().to_owned()])
    {
        let _ = std::fs::remove_dir(folder);
    }
    Ok(files::entries(home.path()).collect())
}

fn is_state(path: &Path) -> bool {
    STATE.iter().any(|name| {
        name.strip_suffix('*')
            .map_or_else(|| path.ends_with(name), |prefix| is_named(path, prefix))
    })
}

/// Something that shows the home to be a folder with another use, whose `cache` or `projects` would not be ours.
/// Where nothing was ever installed, each thing must be what a build of the suite leaves behind by being used.
pub fn stranger(home: &Home, ledger: &Ledger) -> Option<PathBuf> {
    let is_ours = *ledger != Ledger::default()
        || (program(home).exists() && home.join("hooks/bridge.js").exists())
        || home.path().ends_with(".agent-upgrade-suite");
    files::entries(home.path()).find(|path| !is_ours && !is_left_by_use(home, path))
}

fn is_left_by_use(home: &Home, path: &Path) -> bool {
    let holds_only = |is_known: &dyn Fn(&Path) -> bool| {
        path.is_dir() && files::entries(path).all(|it| is_known(&it) || is_litter(&it))
    };
    let holds_names =
        |names: &[&str]| holds_only(&|it| names.iter().any(|name| is_named(it, name)));
    match path.file_name().and_then(OsStr::to_str).unwrap_or_default() {
        "projects" | "notifier" | "owners" | "auth-handoffs" => holds_only(&ends_in_digest),
        "cache" => holds_names(&["agent-browser", "frame.json", "frame-headless.json"]),
        "loop" => holds_names(&[
            "asking.lock",
            "breaker.json",
            "headroom",
            "sidecar.",
            "stats.",
            "store.lock",
            "stored",
        ]),
        "audit.jsonl" | "audit.1.jsonl" | "audit.lock" => !audit::recent(home, 1).is_empty(),
        "policy.json" => {
            overrides::load(home).mistakes.is_empty() || !audit::recent(home, 1).is_empty()
        }
        name => {
            name == LOCK
                || FOLDERS.contains(&name)
                || name.starts_with("translate-policy.")
                || is_litter(path)
        }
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
    path.is_file() && (path.ends_with(".DS_Store") || is_named(path, ".tmp"))
}
