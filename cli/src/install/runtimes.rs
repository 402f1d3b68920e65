//! Fetching the outside programs with the user's own npm, pip and curl. Nothing is unpacked before its hash matches.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use aus_core::os::budget::Budget;
use aus_core::os::{command, env, files, ids};
use aus_core::state::home::Home;
use aus_core::state::setup::{Capability, Runtime};
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256, Sha512};

use super::manifest::{self, Build, Manifest, Source};
use super::programs::{self, require, users};
use super::suite;

pub const ALL: [(Runtime, Capability); 4] = [
    (Runtime::AgentBrowser, Capability::Browser),
    (Runtime::Chrome, Capability::Browser),
    (Runtime::Headroom, Capability::Loop),
    (Runtime::ComputerUse, Capability::Desktop),
];

/// Written last into a runtime's folder, which without it is the remains of an interrupted run.
const COMPLETE: &str = ".complete";
const DOWNLOAD_SECONDS: u64 = 3600;

/// The build cannot be had here, so another may stand in. A download with the wrong hash is no such case.
#[derive(Debug, thiserror::Error)]
#[error("{0} could not be downloaded")]
pub struct Unavailable(String);

/// The runtime that a folder under `runtimes/` holds some version of.
pub fn owner_of(folder: &Path) -> Option<Runtime> {
    ALL.iter()
        .map(|&(runtime, _)| runtime)
        .find(|&it| suite::is_named(folder, &format!("{}-", manifest::slug(it))))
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

/// Installs a build in the suite home, and returns its executable.
pub fn install(
    build: &Build,
    home: &Home,
    staging: &Path,
    say: &mut dyn FnMut(String),
) -> Result<PathBuf> {
    let folder = build.folder(home);
    let executable = folder.join(&build.artifact().executable);
    if folder.join(COMPLETE).exists() && env::is_executable(&executable) {
        return Ok(executable);
    }
    suite::remove(&folder)?;
    files::private_dir(&folder)?;
    let staging = tempfile::tempdir_in(staging)?;
    let mut install = || -> Result<()> {
        say(format!("downloading {}", build.label()));
        let archive =
            download(build, &folder, staging.path(), say).context(Unavailable(build.label()))?;
        verify(build, &archive)?;
        say("the hash matches; installing".into());
        unpack(build, &archive, &folder).map_err(|error| match build.source {
            // pip downloads the dependencies only now.
            Source::Pip { .. } => error.context(Unavailable(build.label())),
            _ => error,
        })?;
        fs_err::set_permissions(&executable, Permissions::from_mode(0o755))?;
        files::write_durable(&folder.join(COMPLETE), b"")
    };
    install()
        .inspect_err(|_| drop(suite::remove(&folder)))
        .map(|()| executable)
}

fn download(
    build: &Build,
    folder: &Path,
    staging: &Path,
    say: &mut dyn FnMut(String),
) -> Result<PathBuf> {
    let into = staging.join("download");
    files::private_dir(&into)?;
    let mut command;
    match &build.source {
        Source::Npm { package, .. } => {
            command = users(require("npm")?);
            command.args([
                "pack",
                &format!("{package}@{}", build.version),
                "--pack-destination=.",
                "--ignore-scripts",
                "--loglevel=error",
            ]);
            command.args([
                "--no-update-notifier",
                "--logs-max=0",
                "--fetch-retry-mintimeout=500",
                "--fetch-retry-factor=2",
            ]);
            // npm's default cache would keep the package after an uninstall.
            if env::path("npm_config_cache")
                .or_else(|| env::path("NPM_CONFIG_CACHE"))
                .is_none()
            {
                command.env("npm_config_cache", staging.join("cache"));
            }
        }
        Source::Pip { package, .. } => {
            make_venv(folder)?;
            command = pip(folder, "download");
            command.args([
                "--no-deps",
                "--only-binary=:all:",
                &format!("{package}=={}", build.version),
            ]);
        }
        Source::Zip { base } => {
            require("unzip")?;
            command = users(require("curl")?);
            command.args([
                "--fail",
                "--silent",
                "--show-error",
                "--location",
                "--proto-redir",
                "=https",
            ]);
            command.args([
                "--connect-timeout",
                "15",
                "--speed-limit",
                "1000",
                "--speed-time",
                "60",
                "--retry",
                "1",
            ]);
            command.args([
                "--remote-name",
                "--url",
                &format!("{base}/{}/{}", build.version, build.artifact().archive),
            ]);
        }
    }
    let fetched = || files::entries(&into).next();
    std::thread::scope(|scope| {
        let running = scope.spawn(|| {
            command::run(
                command.current_dir(&into),
                &Budget::seconds(DOWNLOAD_SECONDS),
            )
        });
        let mut shown = 0;
        while !running.is_finished() {
            let megabytes = fetched()
                .and_then(|path| path.metadata().ok())
                .map_or(0, |file| file.len() / 1_000_000);
            if std::mem::replace(&mut shown, megabytes) != megabytes {
                say(format!("downloading {}: {megabytes} MB", build.label()));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        running
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    fetched().context("no file arrived")
}

fn verify(build: &Build, archive: &Path) -> Result<()> {
    fn digest<D: Digest + std::io::Write>(path: &Path) -> Result<Vec<u8>> {
        let mut hash = D::new();
        std::io::copy(&mut fs_err::File::open(path)?, &mut hash)?;
        Ok(hash.finalize().to_vec())
    }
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

fn unpack(build: &Build, archive: &Path, folder: &Path) -> Result<()> {
    let mut command;
    match &build.source {
        Source::Npm {
            only_executable, ..
        } => {
            command = users(require("tar")?);
            command
                .arg("-xzf")
                .arg(archive)
                .args(["--no-same-owner", "--strip-components=1"]);
            if *only_executable {
                command
                    .arg("package/LICENSE")
                    .arg(Path::new("package").join(&build.artifact().executable));
            }
        }
        Source::Pip { extras, .. } => {
            command = pip(folder, "install");
            command
                .arg("--prefer-binary")
                .arg(format!("{}{extras}", archive.display()));
        }
        Source::Zip { .. } => {
            command = users(require("unzip")?);
            command.arg("-q").arg(archive);
        }
    }
    command::run(
        command.current_dir(folder),
        &Budget::seconds(DOWNLOAD_SECONDS),
    )
    .map(drop)
}

/// The `python3` of macOS is too old, and the newest Python often lacks wheels, so known versions come first.
fn make_venv(folder: &Path) -> Result<()> {
    let names = [
        "python3.13",
        "python3.12",
        "python3.11",
        "python3",
        "python3.14",
        "python3.10",
    ];
    for python in names.into_iter().filter_map(env::which) {
        let recent = || {
            programs::run(
                users(&python).args(["-c", "import sys; sys.exit(sys.version_info < (3, 10))"]),
            )
        };
        if recent()
            .and_then(|_| programs::run(users(&python).args(["-m", "venv", "--clear"]).arg(folder)))
            .is_ok()
        {
            return Ok(());
        }
    }
    bail!(
        "no Python 3.10 or later with its venv module is on PATH (on Debian: apt install python3-venv)"
    )
}

fn pip(venv: &Path, verb: &str) -> std::process::Command {
    let mut command = users(venv.join("bin/python"));
    command.args([
        "-I",
        "-m",
        "pip",
        verb,
        "-qq",
        "--no-input",
        "--no-cache-dir",
        "--retries=2",
    ]);
    command.arg("--disable-pip-version-check");
    command
}
