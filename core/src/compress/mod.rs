//! The loop capability: large tool results made small, with nothing important lost and the original kept.

pub mod sidecar;
pub mod stats;

use std::path::Path;

use anyhow::Result;

use crate::budget::Budget;
use crate::home::Home;
use crate::owner::{Owner, Task};
use crate::tool::{Call, Reply, Spec, Tools};

/// A tool result, and what its host does with it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Input<'a> {
    /// The tool's name, as the host spells it.
    pub tool: &'a str,
    /// The shell command, if the tool ran one.
    pub command: Option<&'a str>,
    /// The result as the hook got it.
    pub text: &'a str,
    /// The file that holds the whole output, if the host has cut `text`.
    pub saved: Option<&'a Path>,
    /// What `text` says after the output and `saved` lacks, such as an exit code. It ends the replacement.
    pub footer: &'a str,
    /// What the model gets if nothing is replaced, where that is not `text`.
    pub shown: Option<&'a str>,
    /// The most bytes that the host passes on uncut.
    pub limit: Option<usize>,
}

/// The text to show in place of a result, or `None` to leave it as it is. It never fails.
pub fn result(_home: &Home, _owner: &Owner, _task: &Task, _input: &Input) -> Option<String> {
    None
}

/// Compresses a sample log and retrieves it again, leaving nothing behind.
pub fn check(_home: &Home) -> Result<()> {
    anyhow::bail!("not built yet")
}

/// Has this Headroom compress a sample log, in a sidecar of its own that ends with the check.
pub fn check_headroom(_home: &Home, _program: &Path, _budget: &Budget) -> Result<()> {
    anyhow::bail!("not built yet")
}

struct Unbuilt;

impl Tools for Unbuilt {
    fn call(&mut self, tool: &str, _: &serde_json::Value, _: &Call) -> anyhow::Result<Reply> {
        anyhow::bail!("{tool} is not built yet")
    }
}

pub fn tools() -> Box<dyn Tools> {
    Box::new(Unbuilt)
}

pub fn specs() -> Vec<Spec> {
    Vec::new()
}

/// Starts Headroom in the background if it is installed and not running.
pub fn session_start(_home: &Home) {}

/// Stops the shared sidecar.
pub fn stop_sidecar(_home: &Home) {}
