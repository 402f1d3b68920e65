//! Claude Code's `UserPromptSubmit`: wakes a waiting login.

use aus_shims::claude::{self, UserPromptSubmit};

fn main() {
    aus_shims::run(|home, event: UserPromptSubmit| {
        if !event.is_from_the_person() {
            return Ok(None);
        }
        Ok(claude::answer(
            "UserPromptSubmit",
            aus_shims::wake(home, &claude::owner()?),
        ))
    });
}
