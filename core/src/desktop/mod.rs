//! The desktop capability.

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

pub fn specs() -> Vec<Spec> {
    Vec::new()
}

/// Tells the owner's sidecar that the turn has ended, and gives up the desktop.
pub fn turn_end(_home: &crate::home::Home, _owner: &crate::owner::Owner) {}
