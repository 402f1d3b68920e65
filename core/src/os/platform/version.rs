//! The oldest macOS on which the launcher and Open Computer Use start.

use anyhow::{Context, Result, ensure};

use super::Mac;
use crate::os::budget::Budget;
use crate::os::command;

/// `install.sh` has the same number.
const OLDEST_MACOS: u32 = 14;

/// Fails on a system that is too old, with the cure.
pub fn check() -> Result<()> {
    Mac::native().map_or(Ok(()), Mac::check_version)
}

impl Mac<'_> {
    pub fn check_version(self) -> Result<()> {
        let mut sw_vers = self.command("sw_vers");
        let version = command::run(sw_vers.arg("-productVersion"), &Budget::seconds(5))?;
        let version = version.trim();
        let major = version.split('.').next().unwrap_or_default();
        let major: u32 = major.parse().context("macOS did not give its version")?;
        ensure!(
            major >= OLDEST_MACOS,
            "The suite needs macOS {OLDEST_MACOS} or later, and this is {version}. Update macOS."
        );
        Ok(())
    }
}
