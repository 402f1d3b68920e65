//! The desktop capability: Open Computer Use on a real GTK app, and a scripted sidecar for what it must survive.
#![allow(clippy::unwrap_used)]

mod faults;
mod harnesses;
mod input;
mod real;
mod rules;
mod scripted;
mod session;

use std::path::{Path, PathBuf};

use aus_rig::{Mcp, Reply};
use serde_json::{Value, json};

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/desktop/fixtures")
}

/// A policy whose timers outlast any test, so that what ends a call or a turn is the event under test.
fn patient() -> Value {
    json!({"desktop": {"call_seconds": 600, "idle_seconds": 600}})
}

fn request(tool: &str, arguments: &Value) -> Value {
    json!({"tool": tool, "arguments": arguments})
}

fn look(mcp: &mut Mcp, tool: &str, arguments: &Value) -> Reply {
    mcp.call("agent_desktop_look", request(tool, arguments))
}

fn act(mcp: &mut Mcp, tool: &str, arguments: &Value) -> Reply {
    mcp.call("agent_desktop_act", request(tool, arguments))
}

fn read(mcp: &mut Mcp, app: &str) -> Reply {
    look(mcp, "get_app_state", &json!({"app": app}))
}

fn lines(path: &Path) -> Vec<String> {
    std::fs::read_to_string(path)
        .unwrap_or_default()
        .lines()
        .map(str::to_owned)
        .collect()
}
