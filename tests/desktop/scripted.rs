//! A sandbox whose sidecar is `fixtures/sidecar.py`.

use aus_rig::{Mcp, Reply, Sandbox};
use serde_json::{Value, json};

use crate::{act, fixtures, lines, patient, read};

pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new().env("AUS_COMPUTER_USE_PATH", fixtures().join("sidecar.py"));
    sandbox.policy(&patient());
    sandbox
}

/// A server that has read the app "notes".
pub fn reader(sandbox: &Sandbox) -> Mcp {
    let mut mcp = Mcp::start(sandbox);
    read(&mut mcp, "notes").ok();
    mcp
}

pub fn setting(value: &str) -> Value {
    json!({"app": "notes", "element_index": "2", "value": value})
}

pub fn set(mcp: &mut Mcp, value: &str) -> Reply {
    act(mcp, "set_value", &setting(value))
}

/// How often the sidecars got this tool or method.
pub fn received(sandbox: &Sandbox, name: &str) -> usize {
    lines(&sandbox.home().join("sidecar.log"))
        .iter()
        .filter(|line| *line == name)
        .count()
}
