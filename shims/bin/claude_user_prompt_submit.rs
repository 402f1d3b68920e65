//! Claude Code's `UserPromptSubmit`: wakes a waiting login.

use aus_shims::claude::{self, UserPromptSubmit};

fn main() {
    aus_shims::run(|home, event: UserPromptSubmit| {
        let owner = claude::owner()?;
        if !event.is_from_the_person(home, &owner) {
            return Ok(None);
        }
        Ok(claude::answer(
            "UserPromptSubmit",
            aus_shims::wake(home, &owner),
        ))
    });
}
