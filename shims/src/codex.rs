//! Codex's hook events. It reads answers in Claude Code's form.

use anyhow::Result;
use aus_core::os::env;
use aus_core::os::process::Process;
use aus_core::state::owner::{AgentId, Harness, Owner, Task};
use serde::Deserialize;

pub use crate::claude::answer;

/// The name of our server, which Codex puts before the name of each tool.
pub const SERVER: &str = "aus";

/// One Codex process serves all of its windows, so an owner is a session.
pub fn identify(process: Process, session: &str) -> (Owner, Task) {
    let owner = Owner {
        harness: Harness::Codex,
        process,
        session: Some(session.to_owned()),
    };
    // The daemon has the first window's environment, whose task would give that window's logins to every other.
    let is_daemon = || process.arguments().iter().any(|it| it == "app-server");
    let named = env::text("AUS_TASK_ID").filter(|_| !is_daemon());
    let task = Task::of(&owner, None, named.as_deref());
    (owner, task)
}

#[derive(Debug, Deserialize)]
pub struct Event {
    session_id: String,
    /// Only in a subagent's own event.
    pub agent_id: Option<AgentId>,
}

impl Event {
    /// Each hook's line begins with `exec`, so the shim's parent is Codex.
    pub fn owner(&self) -> Result<Owner> {
        Ok(identify(Process::parent()?, &self.session_id).0)
    }
}
