//! A runtime that comes as a zip archive at a fixed address.

use std::path::Path;

use anyhow::{Context, Result};
use url::Url;

use super::transfer::Download;
use crate::install::manifest::Build;
use crate::install::programs::{require, run_long, users};

pub fn download(base: &str, build: &Build, download: &mut Download) -> Result<()> {
    require("unzip")?;
    let url = address(base, build)
        .with_context(|| format!("the manifest's {base:?} is not the address of a folder"))?;
    let mut curl = users(require("curl")?);
    curl.args(["--fail", "--silent", "--show-error"])
        .args(["--location", "--proto-redir", "=https"])
        .args(["--connect-timeout", "15", "--retry", "1"])
        .args(["--speed-limit", "1000", "--speed-time", "60"])
        .args(["--remote-name", "--url", url.as_str()])
        .arg("--dump-header")
        .arg(download.headers());
    download.run(&mut curl)
}

fn address(base: &str, build: &Build) -> Option<Url> {
    let mut url = Url::parse(base).ok()?;
    url.path_segments_mut()
        .ok()?
        .pop_if_empty()
        .push(&build.version)
        .extend(build.artifact().archive.split('/'));
    Some(url)
}

pub fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    let mut unzip = users(require("unzip")?);
    run_long(unzip.arg("-q").arg(archive).current_dir(folder))
}
