//! Codex's `UserPromptSubmit`: wakes a waiting login.

use aus_shims::codex::{self, Event};

fn main() {
    aus_shims::run(|home, event: Event| {
        if event.agent_id.is_some() {
            return Ok(None);
        }
        let said = aus_shims::wake(home, &event.owner()?);
        Ok(codex::answer("UserPromptSubmit", said))
    });
}
