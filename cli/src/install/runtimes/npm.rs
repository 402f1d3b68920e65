//! A runtime that comes as an npm package. None of its scripts is run.

use std::path::Path;

use anyhow::Result;
use aus_core::os::env;

use super::transfer::Download;
use crate::install::programs::{require, run_long, users};

pub fn download(package: &str, version: &str, download: &mut Download) -> Result<()> {
    let mut npm = users(require("npm")?);
    npm.args([
        "pack",
        &format!("{package}@{version}"),
        "--pack-destination=.",
        "--ignore-scripts",
        "--loglevel=error",
        "--no-update-notifier",
        "--logs-max=0",
        "--fetch-retry-mintimeout=500",
        "--fetch-retry-factor=2",
    ]);
    // npm's default cache would keep the package after an uninstall.
    let caches = ["npm_config_cache", "NPM_CONFIG_CACHE"];
    if caches.into_iter().find_map(env::path).is_none() {
        npm.env(caches[0], download.scratch());
    }
    download.run(&mut npm)
}

/// Unpacks the whole package, or `only` one file and the licence.
pub fn unpack(archive: &Path, only: Option<&Path>, folder: &Path) -> Result<()> {
    let mut tar = users(require("tar")?);
    tar.arg("-xzf").arg(archive);
    tar.args(["--no-same-owner", "--strip-components=1"]);
    if let Some(file) = only {
        tar.arg("package/LICENSE")
            .arg(Path::new("package").join(file));
    }
    run_long(tar.current_dir(folder))
}
