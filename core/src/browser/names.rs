//! The names of the browser's tools.

use crate::state::owner::Harness;

pub const ORDINARY: &str = "agent_browser";
pub const PRIVILEGED: &str = "agent_browser_privileged";
pub const AUTH: &str = "agent_browser_auth";

pub fn open_tool(harness: Harness) -> &'static str {
    if harness == Harness::Claude {
        "agent_upgrade_auth_open"
    } else {
        "agent_browser_auth_open"
    }
}
