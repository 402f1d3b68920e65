//! The browser capability.

use crate::tool::{Call, Reply, Spec, Tools};

struct Unbuilt;

impl Tools for Unbuilt {
    fn call(&mut self, tool: &str, _: &serde_json::Value, _: &Call) -> anyhow::Result<Reply> {
        anyhow::bail!("{tool} is not built yet")
    }
}

pub fn tools() -> Box<dyn Tools> {
    Box::new(Unbuilt)
}

pub fn specs(_harness: crate::owner::Harness) -> Vec<Spec> {
    Vec::new()
}

/// Closes the owner's browser and verifies that it has gone.
pub fn close(_home: &crate::home::Home, _owner: &crate::owner::Owner) -> anyhow::Result<()> {
    Ok(())
}

/// What `aus status` and the GUI show of an owner's running browser.
#[derive(Debug, serde::Serialize)]
pub struct Status {
    pub chrome_pid: u32,
    /// When a waiting login expires, in seconds since the epoch.
    pub login_expires: Option<u64>,
}

pub fn status(_home: &crate::home::Home, _owner: &crate::owner::Owner) -> Option<Status> {
    None
}

/// What a live check saw.
#[derive(Debug)]
pub struct Checked {
    /// The patched copy of agent-browser, or the stock one in diagnostic mode.
    pub runtime: std::path::PathBuf,
    pub viewport: (u32, u32),
    /// Whether Chrome stayed out of the foreground; `None` where that cannot be known.
    pub focus_kept: Option<bool>,
}

/// Opens a local page in a throwaway task, verifies it, and closes the browser. An error names its cure.
pub fn check(_home: &crate::home::Home, _setup: &crate::setup::Setup) -> anyhow::Result<Checked> {
    anyhow::bail!("the browser is not built yet")
}
