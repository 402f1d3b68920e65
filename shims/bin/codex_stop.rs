//! Codex's `Stop`, `Interrupt` and `SubagentStop`: an agent's response has ended.

use aus_shims::codex::{self, Event};

fn main() {
    aus_shims::run(|home, event: Event| {
        let said = aus_shims::turn_end(home, &event.owner()?, event.agent_id);
        Ok(codex::answer("Stop", said))
    });
}
