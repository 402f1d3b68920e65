//! Turns off Chrome for Testing's translate bubble on macOS, where a headed Chrome can discard the profile's setting.

use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::Mac;
use crate::os::budget::Budget;
use crate::os::{command, files};

/// Chrome for Testing's own policy domain. The person's Google Chrome does not read it.
const DOMAIN: &str = "com.google.ChromeForTesting";
const KEY: &str = "TranslateEnabled";
const SECONDS: u64 = 5;

/// The policy before the suite changed it.
#[derive(Serialize, Deserialize)]
struct Prior {
    enabled: Option<bool>,
}

/// Whether the policy is now in place, so that Chrome needs no feature switches against translation.
/// What it was before is written to `record`.
pub fn ensure(chrome: &Path, record: &Path) -> bool {
    let set = |mac: Mac| {
        mac.disable_translate(record)
            .inspect_err(|error| tracing::warn!("translate policy: {error:#}"))
    };
    Mac::native().is_some_and(|mac| reads_domain(chrome) && set(mac).is_ok())
}

/// Any other Chrome has a domain of its own, which the person's everyday browser may share.
fn reads_domain(chrome: &Path) -> bool {
    files::resolve(chrome).ends_with("Google Chrome for Testing")
}

/// Puts back what [`ensure`] found. For uninstall, before the suite home goes.
pub fn restore(record: &Path) -> Result<()> {
    Mac::native().map_or(Ok(()), |mac| mac.restore_translate(record))
}

impl Mac<'_> {
    pub fn disable_translate(self, record: &Path) -> Result<()> {
        let budget = Budget::seconds(SECONDS);
        let enabled = match self.translate_policy(&budget)?.as_deref() {
            Some("0") => return Ok(()),
            Some("1") => Some(true),
            None => None,
            Some(_) => bail!("{KEY} in {DOMAIN} is no boolean, so it is left alone"),
        };
        files::write_durable(record, &serde_json::to_vec(&Prior { enabled })?)?;
        self.set_translate_policy(Some(false), &budget)
    }

    pub fn restore_translate(self, record: &Path) -> Result<()> {
        let Some(Prior { enabled }) = files::read_json(record) else {
            return Ok(());
        };
        let budget = Budget::seconds(SECONDS);
        // Any other value is the person's own later choice.
        if self.translate_policy(&budget)?.as_deref() == Some("0") {
            self.set_translate_policy(enabled, &budget)?;
        }
        Ok(fs_err::remove_file(record)?)
    }

    fn translate_policy(self, budget: &Budget) -> Result<Option<String>> {
        let read = command::output(self.command("defaults").args(["read", DOMAIN, KEY]), budget)?;
        match read.status.code() {
            Some(0) => Ok(Some(read.stdout.trim().to_owned())),
            Some(1) => Ok(None),
            _ => bail!("defaults failed ({}): {}", read.status, read.stderr.trim()),
        }
    }

    fn set_translate_policy(self, enabled: Option<bool>, budget: &Budget) -> Result<()> {
        let mut defaults = self.command("defaults");
        match enabled {
            Some(enabled) => defaults.args(["write", DOMAIN, KEY, "-bool", &enabled.to_string()]),
            None => defaults.args(["delete", DOMAIN, KEY]),
        };
        command::run(&mut defaults, budget).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_chrome_for_testing_reads_the_policy() {
        let reads =
            |name| reads_domain(format!("/Applications/{name}.app/Contents/MacOS/{name}").as_ref());
        assert!(reads("Google Chrome for Testing"));
        assert!(!reads("Google Chrome") && !reads("Chromium"));
    }
}
