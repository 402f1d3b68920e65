//! Shows the driven tab on macOS through Chrome's AppleScript dictionary, without activating Chrome.

use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Mac;
use crate::os::budget::Budget;
use crate::os::command;

const SCRIPT: &str = include_str!("tab_sync.js");
/// After this long the extension is the quicker way.
const PATIENCE: Duration = Duration::from_secs(2);

/// The Chrome that may not be scripted, so that each of its later selections does not start a process in vain.
static REFUSED: AtomicU32 = AtomicU32::new(0);

/// After anything but `Selected` the caller selects the tab through the extension.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Selection {
    /// The tab is the active one of its window, and its URL was read back.
    Selected,
    /// The person has not allowed Automation of Chrome.
    #[serde(alias = "denied", alias = "not-asked")]
    Refused,
    /// No window has exactly these tabs in this order. Nothing was changed.
    NoMatch,
    /// Several windows have them, or another tab has this one's URL. Nothing was changed.
    Ambiguous,
    /// Another tab was active afterwards.
    Unverified,
    /// This is not macOS, or that Chrome has gone.
    Unavailable,
}

/// Whether the app that runs the harness may script Chrome.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    Granted,
    Denied,
    NotAsked,
    /// This is not macOS, or that Chrome has gone.
    Unavailable,
}

/// Selects the tab at `index`, from 0, in the one window of Chrome `pid` whose tabs are `urls`.
/// It never raises the consent dialog, which would itself take the keyboard.
pub fn select(pid: u32, urls: &[String], index: usize, budget: &Budget) -> Result<Selection> {
    Mac::native().map_or(Ok(Selection::Unavailable), |mac| {
        mac.select_tab(pid, urls, index, &budget.at_most(PATIENCE))
    })
}

/// Asks macOS about a running Chrome. With `prompt`, macOS asks a person who has not answered yet.
pub fn consent(pid: u32, prompt: bool, budget: &Budget) -> Result<Permission> {
    Mac::native().map_or(Ok(Permission::Unavailable), |mac| {
        mac.consent(pid, prompt, budget)
    })
}

impl Mac<'_> {
    pub fn select_tab(
        self,
        pid: u32,
        urls: &[String],
        index: usize,
        budget: &Budget,
    ) -> Result<Selection> {
        if REFUSED.load(Ordering::Relaxed) == pid {
            return Ok(Selection::Refused);
        }
        let request = json!({"pid": pid, "prompt": false, "tab": {"urls": urls, "index": index}});
        let outcome = self.script(&request, budget)?;
        if outcome == Selection::Refused {
            REFUSED.store(pid, Ordering::Relaxed);
        }
        Ok(outcome)
    }

    pub fn consent(self, pid: u32, prompt: bool, budget: &Budget) -> Result<Permission> {
        self.script(&json!({"pid": pid, "prompt": prompt}), budget)
    }

    fn script<T: for<'a> Deserialize<'a>>(self, request: &Value, budget: &Budget) -> Result<T> {
        // Any user can read a command line, and a URL may hold a secret. Only this user can read the file.
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(request.to_string().as_bytes())?;
        let mut osascript = self.command("osascript");
        let answer = command::run(
            osascript
                .args(["-l", "JavaScript", "-e", SCRIPT])
                .arg(file.path()),
            budget,
        )?;
        serde_json::from_value(answer.trim().into())
            .context("the tab script gave an unknown answer")
    }
}
