//! A runtime that comes as a wheel, in a venv of its own.

use std::path::Path;

use anyhow::{Context, Result, bail};
use aus_core::os::env;

use super::transfer::Download;
use crate::install::programs::{self, run_long, users};

pub fn download(package: &str, version: &str, venv: &Path, download: &mut Download) -> Result<()> {
    make_venv(venv)?;
    let mut pip = pip(venv, "download");
    pip.args(["--no-deps", "--only-binary=:all:"]);
    download.run(pip.arg(format!("{package}=={version}")))
}

/// Puts the wheels that `wheel` needs beside it, so that the download ends before the installation begins.
pub fn download_dependencies(
    wheel: &Path,
    extras: &str,
    venv: &Path,
    download: &mut Download,
) -> Result<()> {
    let mut pip = pip(venv, "wheel");
    pip.arg("--prefer-binary");
    download.run(pip.arg(format!("{}{extras}", wheel.display())))
}

/// Without `extras` it installs the wheel alone.
pub fn install(wheel: &Path, extras: Option<&str>, venv: &Path) -> Result<()> {
    let mut pip = pip(venv, "install");
    pip.current_dir(wheel.parent().context("a wheel is in a folder")?);
    pip.args(["--no-index", "--find-links=."]);
    run_long(match extras {
        Some(extras) => pip.arg(format!("{}{extras}", wheel.display())),
        None => pip.arg("--no-deps").arg(wheel),
    })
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
