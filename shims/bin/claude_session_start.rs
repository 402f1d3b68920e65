//! Claude Code's `SessionStart`: records the task that the session is on.

use aus_core::events::{self, Said};
use aus_core::os::env;
use aus_shims::claude::{self, SessionStart};

fn main() {
    aus_shims::run(|home, event: SessionStart| {
        let owner = claude::owner()?;
        let task = event.task(
            &owner,
            owner.recorded_task(home),
            env::text("AUS_TASK_ID").as_deref(),
        );
        let started = events::session_start(home, &owner, &task).map(|()| Said::default());
        Ok(claude::answer("SessionStart", aus_shims::heard(started)))
    });
}
