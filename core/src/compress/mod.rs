//! The compress capability.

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

/// Starts Headroom in the background if it is installed and not running.
pub fn session_start(_home: &crate::home::Home) {}

/// Stops the shared sidecar.
pub fn stop_sidecar(_home: &crate::home::Home) {}
