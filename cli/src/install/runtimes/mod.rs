//! Fetching the outside programs with the user's own npm, pip and curl. Nothing is unpacked before its hash matches.

mod npm;
mod pip;
pub mod transfer;
mod zip;

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use aus_core::os::{env, files, ids};
use aus_core::state::home::{Home, Place};
use aus_core::state::setup::Runtime;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Sha256, Sha512};

use self::transfer::{Activity, Download};
use super::inventory::{self, Condition, digest};
use super::manifest::{self, Build, Manifest, Source};

/// The build cannot be had here, so another may stand in. A download with the wrong hash is no such case.
#[derive(Debug, thiserror::Error)]
#[error("{0} could not be downloaded")]
pub struct Unavailable(String);

/// The runtime that a folder under `runtimes/` holds some version of.
pub fn owner_of(folder: &Path) -> Option<Runtime> {
    Runtime::ALL
        .into_iter()
        .find(|&it| files::name_starts_with(folder, &format!("{}-", manifest::slug(it))))
}

pub fn stand_in(runtime: Runtime, manifest: &Manifest) -> Option<PathBuf> {
    if runtime == Runtime::Chrome {
        return manifest
            .distribution_chromium
            .iter()
            .find(|path| env::is_executable(path))
            .cloned();
    }
    let found = env::which(&manifest::slug(runtime))?;
    // npm's command is a Node script in `<package>/bin`, in front of the native program.
    let real = found.canonicalize().ok()?;
    let package = real
        .ancestors()
        .nth(2)
        .filter(|folder| folder.join("package.json").is_file());
    let Some(package) = package else {
        return Some(found);
    };
    Some(package.join(&manifest.builds_of(runtime).next()?.artifact().executable))
        .filter(|it| env::is_executable(it))
}

/// The state of the runtime that `program` belongs to. One from outside the suite home has no record.
pub fn condition(home: &Home, program: &Path) -> Condition {
    let runtimes = home.join(Place::Runtimes);
    let mut folders = program.ancestors();
    let folder = folders.find(|folder| folder.parent() == Some(&runtimes));
    folder.map_or(Condition::Unrecorded, inventory::check)
}

/// A build's executable, if the suite home has it and nothing is known to be wrong with it.
pub fn installed(build: &Build, home: &Home) -> Option<PathBuf> {
    let executable = build.executable(home);
    let is_damaged = matches!(condition(home, &executable), Condition::Damaged(_));
    (env::is_executable(&executable) && !is_damaged).then_some(executable)
}

/// Installs a build in the suite home, and returns its executable. If that fails, the copy before it is put back.
pub fn install(
    build: &Build,
    home: &Home,
    staging: &Path,
    report: &mut dyn FnMut(Activity),
) -> Result<PathBuf> {
    let (folder, executable) = (build.folder(home), build.executable(home));
    let staging = tempfile::tempdir_in(staging)?;
    let previous = staging.path().join("previous");
    files::if_present(fs_err::rename(&folder, &previous))?;
    let mut install = || -> Result<()> {
        files::private_dir(&folder)?;
        let download = Download::new(build, &staging.path().join("download"), report)?;
        fetch(build, &folder, download)?;
        fs_err::set_permissions(&executable, Permissions::from_mode(0o755))?;
        inventory::record(&folder)
    };
    if let Err(error) = install() {
        files::remove(&folder)?;
        files::if_present(fs_err::rename(&previous, &folder))?;
        return Err(error);
    }
    Ok(executable)
}

fn fetch(build: &Build, folder: &Path, mut download: Download) -> Result<()> {
    let unavailable = || Unavailable(build.label());
    download.say(format!("downloading {}", build.label()));
    let fetched = match &build.source {
        Source::Npm { package, .. } => npm::download(package, &build.version, &mut download),
        Source::Pip { package, .. } => {
            pip::download(package, &build.version, folder, &mut download)
        }
        Source::Zip { base } => zip::download(base, build, &mut download),
    };
    let archive = fetched
        .and_then(|()| download.archive())
        .with_context(unavailable)?;
    verify(build, &archive)?;
    if let Source::Pip { extras, .. } = &build.source
        && build.has_dependencies
    {
        pip::download_dependencies(&archive, extras, folder, &mut download)
            .with_context(unavailable)?;
    }
    download.say("the hash matches; installing".into());
    match &build.source {
        Source::Npm {
            only_executable, ..
        } => {
            let only = only_executable.then_some(&*build.artifact().executable);
            npm::unpack(&archive, only, folder)
        }
        Source::Pip { extras, .. } => {
            pip::install(&archive, build.has_dependencies.then_some(extras), folder)
        }
        Source::Zip { .. } => zip::unpack(&archive, folder),
    }
}

fn verify(build: &Build, archive: &Path) -> Result<()> {
    let pinned = build
        .artifact()
        .hash
        .as_ref()
        .or(build.hash.as_ref())
        .context("the manifest pins no hash")?;
    let actual = if pinned.starts_with("sha512-") {
        format!(
            "sha512-{}",
            BASE64_STANDARD.encode(digest::<Sha512>(archive)?)
        )
    } else {
        format!("sha256:{}", ids::hex(&digest::<Sha256>(archive)?))
    };
    ensure!(
        actual == *pinned,
        "The download of {} was refused: its hash is {actual}, and the manifest pins {pinned}. \
         Check your proxy or mirror, then run this again.",
        build.label()
    );
    Ok(())
}
