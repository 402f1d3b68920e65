//! The suite home and its layout, and the short private folder that holds its sockets.

use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::os::{env, files, ids, log};

/// The suite home's name in the user's home folder.
pub const DEFAULT_NAME: &str = ".agent-upgrade-suite";

macro_rules! places {
    ($($(#[$doc:meta])* $place:ident = $name:literal,)*) => {
        /// Each file and folder at the top of the suite home. An uninstall deletes these and nothing else.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Place {
            $($(#[$doc])* $place,)*
        }

        impl Place {
            pub const ALL: &[Self] = &[$(Self::$place,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$place => $name,)*
                }
            }
        }
    };
}

places! {
    /// The suite's programs.
    Bin = "bin",
    /// A second copy of the programs, from which the installed `aus` repairs the first.
    SpareBin = "bin.spare",
    /// The adapters that the harnesses load.
    Hooks = "hooks",
    /// One folder for each version of a downloaded runtime.
    Runtimes = "runtimes",
    Ledger = "state.json",
    /// Read when the ledger is damaged.
    SpareLedger = "state.spare.json",
    /// Held while an install runs.
    LedgerLock = "state.lock",
    /// What an install has not yet moved into place.
    Staging = "staging",
    /// Settings files as they were formatted before a harness rewrote them.
    Styles = "styles",
    /// Headroom's workspace for the provider chain.
    ProviderChain = "provider-chain",
    /// The user's overrides of the shipped policy.
    UserPolicy = "policy.json",
    /// One folder for each task.
    Tasks = "tasks",
    /// One folder for each owner.
    Owners = "owners",
    /// The browser profiles that belong to a project.
    Projects = "projects",
    /// The leases of waiting logins.
    Handoffs = "auth-handoffs",
    /// The patched agent-browser, and the size of the window's frame.
    Cache = "cache",
    /// Compression's counts, and the lock on its store.
    Loop = "loop",
    Audit = "audit.jsonl",
    PreviousAudit = "audit.1.jsonl",
    /// Left by version 0.1.0.
    AuditLock = "audit.lock",
    /// Warnings.
    Log = "aus.log",
    PreviousLog = "aus.1.log",
    /// The app that posts notifications on macOS.
    Notifier = "notifier",
    /// Chrome for Testing's translate policy on macOS, as it was before the suite set it.
    TranslatePolicy = "translate-policy.json",
}

impl Place {
    /// The place that an entry of the suite home is, or is a damaged copy of.
    pub fn of(entry: &Path) -> Option<Self> {
        let name = entry.file_name()?.to_str()?;
        let original = name.split(files::DAMAGED).next()?;
        Self::ALL.iter().copied().find(|it| it.name() == original)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Home(PathBuf);

impl Home {
    /// `AGENT_UPGRADE_HOME`, else the home that the running binary is installed in, else `~/.agent-upgrade-suite`.
    /// Nothing is created.
    pub fn from_env() -> Result<Self> {
        let default = || Some(env::path("HOME")?.join(DEFAULT_NAME));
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

    pub fn join(&self, place: Place) -> PathBuf {
        self.0.join(place.name())
    }

    pub fn ledger(&self) -> PathBuf {
        self.join(Place::Ledger)
    }

    pub fn user_policy(&self) -> PathBuf {
        self.join(Place::UserPolicy)
    }

    pub fn tasks(&self) -> PathBuf {
        self.join(Place::Tasks)
    }

    pub fn owners(&self) -> PathBuf {
        self.join(Place::Owners)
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

    /// Creates [`Self::sockets`], and refuses one that another user could have prepared or written to.
    pub fn private_sockets(&self) -> Result<PathBuf> {
        let path = self.sockets();
        files::private_dir(&path)?;
        let found = fs_err::symlink_metadata(&path)?;
        ensure!(
            found.is_dir()
                && found.uid() == nix::unistd::geteuid().as_raw()
                && found.mode() & 0o022 == 0,
            "{} is not a private folder of this user. Remove it, and it will be made again.",
            path.display()
        );
        // After a cleaner of `/tmp` has been, any program that had a file in it may have made it again.
        fs_err::set_permissions(&path, Permissions::from_mode(0o700))?;
        Ok(path)
    }
}

/// Sends this process's warnings to the log in the home that [`Home::from_env`] finds.
pub fn start_log() {
    log::init(|| Some(Home::from_env().ok()?.join(Place::Log)));
}

/// A harness may start an installed binary without the variable that the installer had.
fn installed_in() -> Option<PathBuf> {
    let running = env::running_binary().ok()?;
    let bin = running
        .parent()
        .filter(|folder| folder.ends_with(Place::Bin.name()))?;
    let home = Home::at(bin.parent()?);
    (home.join(Place::Ledger).is_file() && home.join(Place::Hooks).is_dir()).then_some(home.0)
}
