//! Claude Code's `SubagentStart` and `SubagentStop`: keeps the list of running subagents that `StopFailure` lacks.

use aus_core::os::{files, ids};
use aus_shims::claude::{self, Subagent};

fn main() {
    aus_shims::run(|home, event: Subagent| {
        let mark = claude::subagents(home, &claude::owner()?)
            .join(ids::digest(&[event.agent_id.as_bytes()]));
        if event.hook_event_name == "SubagentStart" {
            files::write_atomic(&mark, b"")?;
        } else {
            files::if_present(std::fs::remove_file(mark))?;
        }
        Ok(None)
    });
}
