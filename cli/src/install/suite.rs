//! The suite's own programs and adapters in its home.

use std::collections::BTreeSet;
use std::fs::Permissions;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use aus_core::os::{env, files, ids};
use aus_core::state::home::{Home, Place};
use aus_core::state::setup::Capability;
use aus_shims::bundle;

use super::inventory::{self, Condition};

pub fn program(home: &Home) -> PathBuf {
    home.join(Place::Bin).join("aus")
}

/// The files that are missing, or differ from this build's.
pub fn stale_files(home: &Home) -> Vec<PathBuf> {
    let source = source(home).unwrap_or_default();
    let bin = home.join(Place::Bin);
    let mut stale: Vec<_> = stale_programs(&source, &bin)
        .map(|name| bin.join(name))
        .collect();
    if !spare_is_current(home, &source) {
        stale.push(home.join(Place::SpareBin));
    }
    stale.extend(stale_adapters(home).into_iter().map(|(path, _)| path));
    stale
}

/// Each file arrives by a rename, so a running harness never meets a missing or half-written one.
pub fn install(home: &Home, staging: &Path) -> Result<()> {
    let (source, spare) = (source(home)?, home.join(Place::SpareBin));
    // The spare comes first, so that after a kill it is never older than what it repairs.
    if !spare_is_current(home, &source) {
        copy_programs(&source, &spare, staging)?;
        inventory::record(&spare)?;
    }
    copy_programs(&source, &home.join(Place::Bin), staging)?;
    stale_adapters(home)
        .iter()
        .try_for_each(|(path, text)| files::write_durable(path, text.as_bytes()))
}

/// Stands for what a harness would load and offer, so that a change to either registers it again.
pub fn stamp(home: &Home, capabilities: &BTreeSet<Capability>) -> String {
    let adapters: String = bundle::files(home)
        .into_iter()
        .map(|(_, text)| text)
        .collect();
    ids::digest(&[adapters.as_bytes(), format!("{capabilities:?}").as_bytes()])
}

/// The folder that holds this build's programs. The installed ones cannot vouch for themselves, so their spare does.
fn source(home: &Home) -> Result<PathBuf> {
    let running = env::sibling("aus")?;
    let spare = home.join(Place::SpareBin);
    if running == files::resolve(&program(home)) && inventory::check(&spare) == Condition::Whole {
        return Ok(spare);
    }
    Ok(running.parent().context("`aus` is in no folder")?.into())
}

fn spare_is_current(home: &Home, source: &Path) -> bool {
    let spare = home.join(Place::SpareBin);
    inventory::check(&spare) == Condition::Whole && stale_programs(source, &spare).next().is_none()
}

fn stale_programs(source: &Path, folder: &Path) -> impl Iterator<Item = &'static str> {
    let is_current = move |name: &str| {
        let path = folder.join(name);
        env::is_executable(&path) && same_bytes(&source.join(name), &path).unwrap_or(false)
    };
    bundle::BINARIES
        .iter()
        .copied()
        .filter(move |name| !is_current(name))
}

fn copy_programs(source: &Path, folder: &Path, staging: &Path) -> Result<()> {
    let stale: Vec<_> = stale_programs(source, folder).collect();
    for name in &stale {
        let copy = staging.join(name);
        fs_err::copy(source.join(name), &copy)
            .context("This copy of the suite is incomplete. Build or unpack it again")?;
        fs_err::set_permissions(&copy, Permissions::from_mode(0o700))?;
        fs_err::File::open(&copy)?.sync_all()?;
    }
    files::private_dir(folder)?;
    for name in stale {
        fs_err::rename(staging.join(name), folder.join(name))?;
    }
    Ok(())
}

fn stale_adapters(home: &Home) -> Vec<(PathBuf, String)> {
    let mut files = bundle::files(home);
    files.retain(|(path, text)| std::fs::read(path).ok().as_deref() != Some(text.as_bytes()));
    files
}

pub fn same_bytes(a: &Path, b: &Path) -> Result<bool> {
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
