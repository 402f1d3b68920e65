//! The suite home, and the short private folder that holds its sockets.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::os::{env, files, ids};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Home(PathBuf);

impl Home {
    /// `AGENT_UPGRADE_HOME`, else the home that the running binary is installed in, else `~/.agent-upgrade-suite`.
    /// Nothing is created.
    pub fn from_env() -> Result<Self> {
        let default = || Some(env::path("HOME")?.join(".agent-upgrade-suite"));
        let path = env::path("AGENT_UPGRADE_HOME")
            .or_else(installed_in)
            .or_else(default)
            .context("Set HOME or AGENT_UPGRADE_HOME.")?;
        ensure!(
            path.is_absolute(),
            "The suite home {} is relative. Set AGENT_UPGRADE_HOME to an absolute path.",
            path.display()
        );
        Ok(Self::at(&path))
    }

    pub fn at(path: &Path) -> Self {
        Self(path.components().collect())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    pub fn ledger(&self) -> PathBuf {
        self.join("state.json")
    }

    /// The user's overrides of the shipped policy.
    pub fn user_policy(&self) -> PathBuf {
        self.join("policy.json")
    }

    /// Holds one folder per task.
    pub fn tasks(&self) -> PathBuf {
        self.join("tasks")
    }

    /// Holds one folder per owner.
    pub fn owners(&self) -> PathBuf {
        self.join("owners")
    }

    /// Where sockets live. It is under `/tmp` whatever `TMPDIR` says, because a socket's path must fit 103 bytes.
    pub fn sockets(&self) -> PathBuf {
        // Resolved, so that every spelling of one home gives one folder, whether or not the home exists yet.
        let resolved = files::resolve(&self.0);
        format!(
            "/tmp/aus-{}-{}",
            nix::unistd::geteuid(),
            ids::digest(&[resolved.as_os_str().as_bytes()])
        )
        .into()
    }

    /// Creates [`Self::sockets`], and refuses one that another user could have prepared or could enter.
    pub fn private_sockets(&self) -> Result<PathBuf> {
        let path = self.sockets();
        files::private_dir(&path)?;
        let found = fs_err::symlink_metadata(&path)?;
        ensure!(
            found.is_dir()
                && found.uid() == nix::unistd::geteuid().as_raw()
                && found.mode().trailing_zeros() >= 6,
            "{} is not a private folder of this user. Remove it, and it will be made again.",
            path.display()
        );
        Ok(path)
    }
}

/// A harness may start an installed binary without the variable that the installer had.
fn installed_in() -> Option<PathBuf> {
    let running = std::env::current_exe().ok()?;
    let home = running
        .parent()
        .filter(|folder| folder.ends_with("bin"))?
        .parent()?;
    (home.join("state.json").is_file() && home.join("hooks").is_dir()).then(|| home.to_owned())
}
