//! Claude Code's `Stop` and `StopFailure`: the response has ended. If a subagent works on, another follows.

use aus_core::events::{self, Said};
use aus_core::os::files;
use aus_shims::claude::{self, Stop};

fn main() {
    aus_shims::run(|home, event: Stop| {
        let owner = claude::owner()?;
        let subagents = claude::subagents(home, &owner);
        let busy = event
            .has_running_subagent()
            .unwrap_or_else(|| files::entries(&subagents).next().is_some());
        if busy || event.agent_id.is_some() {
            return Ok(None);
        }
        // An interrupted subagent never said that it stopped.
        let _ = std::fs::remove_dir_all(subagents);
        let said = aus_shims::heard(events::turn_end(home, &owner));
        // Words for the model would make it go on.
        Ok(claude::answer(
            "Stop",
            Said {
                model: None,
                ..said
            },
        ))
    });
}
