//! What the Pi and DSH adapters send, to the shims and with each tool call.

use aus_core::owner::{Harness, Owner, Task};
use aus_core::process::Process;
use serde::Deserialize;

/// The session that an event or a call belongs to.
#[derive(Debug, Deserialize)]
pub struct Caller {
    pub session: String,
    /// `AUS_TASK_ID` as the host has it now. A long-running host changes it between tasks.
    pub task: Option<String>,
}

impl Caller {
    /// Pi runs one session at a time, so its process is the owner. In DSH each session is.
    pub fn identify(&self, harness: Harness, process: Process) -> (Owner, Task) {
        let owner = Owner { harness, process, session: (harness == Harness::Dsh).then(|| self.session.clone()) };
        let named = self.task.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let task = Task::of(&owner, Some(&self.session), named);
        (owner, task)
    }
}
