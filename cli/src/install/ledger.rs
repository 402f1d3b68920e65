//! `state.json`: what is installed, each change outside the suite home with the value before it, and the prior entries.
//!
//! A change is written here before it is made, so the run after a kill can complete or undo it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use aus_core::os::{calendar, files};
use aus_core::state::home::{Home, Place};
use aus_core::state::setup::{Runtime, Setup};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::choices::Choices;
use super::manifest::RuntimeName;
use super::targets::Target;
use super::undo::Undo;

/// Format 2 may name OpenCode and Codex. Every ledger of format 1 is also one of format 2.
const FORMAT: u64 = 2;
/// Every tool result of a harness reads this file, so its history is short.
const MAX_PRIOR: usize = 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    format: u64,
    /// All that the run time reads. It follows from `entry` and `runtimes`.
    pub setup: Setup,
    pub entry: Option<Entry>,
    pub runtimes: Vec<Installed>,
    pub changes: Vec<Change>,
    /// The entries before this one, newest first.
    pub prior: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub action: Action,
    pub at: u64,
    pub version: String,
    pub choices: Choices,
    pub complete: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Install,
    Upgrade,
    Uninstall,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Installed {
    #[serde(with = "RuntimeName")]
    pub runtime: Runtime,
    pub path: PathBuf,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// The manifest's pin, verified by its hash.
    Pinned,
    /// What stood in where the pin could not be had. An upgrade tries the pin again.
    StandIn,
    /// Named by an `AUS_*_PATH` variable. An upgrade without that variable moves to the pin.
    Override,
    /// Named by `--chrome`.
    Chosen,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub target: Target,
    pub undo: Undo,
    /// Stands for what was registered; `None` until the change is complete.
    pub stamp: Option<String>,
}

/// How `state.json` itself was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LedgerFile {
    Whole,
    Missing,
    Damaged,
}

impl Ledger {
    /// Reads the ledger, or its spare copy if it is not whole.
    pub fn read(home: &Home) -> Result<(Self, LedgerFile)> {
        if let Some(ledger) = Self::read_file(&home.ledger())? {
            return Ok((ledger, LedgerFile::Whole));
        }
        let spare = Self::read_file(&home.join(Place::SpareLedger))?;
        let file = if home.ledger().exists() {
            LedgerFile::Damaged
        } else {
            LedgerFile::Missing
        };
        Ok((spare.unwrap_or_default(), file))
    }

    fn read_file(path: &Path) -> Result<Option<Self>> {
        let bytes = files::if_present(fs_err::read(path))?;
        let Some(value) = bytes.and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok())
        else {
            return Ok(None);
        };
        let format = value["format"].as_u64().unwrap_or_default();
        ensure!(
            format <= FORMAT,
            "{} has format {format}, and this aus reads format {FORMAT}. Use the newer aus that wrote it.",
            path.display()
        );
        Ok(serde_json::from_value(value).ok())
    }

    pub fn is_unfinished(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| !entry.complete)
    }

    pub fn begin(&mut self, action: Action, choices: &Choices) {
        let entry = Entry {
            action,
            at: calendar::now(),
            version: super::VERSION.into(),
            choices: choices.lasting(),
            complete: false,
        };
        self.prior.splice(0..0, self.entry.replace(entry));
        self.prior.truncate(MAX_PRIOR);
    }

    pub fn save(&mut self, home: &Home) -> Result<()> {
        let choices = self
            .entry
            .as_ref()
            .map(|entry| entry.choices.clone())
            .unwrap_or_default();
        let path = |runtime| {
            self.runtime(runtime)
                .map(|installed| installed.path.clone())
        };
        self.setup = Setup {
            capabilities: choices.capabilities,
            headless: choices.headless,
            chrome: path(Runtime::Chrome),
            agent_browser: path(Runtime::AgentBrowser),
            headroom: path(Runtime::Headroom),
            computer_use: path(Runtime::ComputerUse),
        };
        self.format = FORMAT;
        let bytes = serde_json::to_vec_pretty(self)?;
        files::write_durable(&home.ledger(), &bytes)?;
        files::write_atomic(&home.join(Place::SpareLedger), &bytes)
    }

    pub fn runtime(&self, runtime: Runtime) -> Option<&Installed> {
        self.runtimes
            .iter()
            .find(|installed| installed.runtime == runtime)
    }

    pub fn set_runtime(&mut self, installed: Installed) {
        self.runtimes.retain(|it| it.runtime != installed.runtime);
        self.runtimes.push(installed);
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.changes.iter().map(|change| &change.target)
    }

    pub fn change(&self, target: &Target) -> Option<&Change> {
        self.changes.iter().find(|change| change.target == *target)
    }
}
