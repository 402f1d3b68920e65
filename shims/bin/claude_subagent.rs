//! Claude Code's `SubagentStop`: closes that subagent's tabs.

use aus_core::events;
use aus_shims::claude::{self, SubagentStop};

fn main() {
    aus_shims::run(|home, event: SubagentStop| {
        let ended = events::agent_end(home, &claude::owner()?, event.agent_id);
        Ok(claude::answer("SubagentStop", aus_shims::heard(ended)))
    });
}
