//! Claude Code's `SessionStart`: records the task that the session is on, and where its commands write.

use aus_core::events::{self, Said};
use aus_core::os::env;
use aus_shims::claude::{self, SessionStart};
use aus_shims::claude_failure;

fn main() {
    aus_shims::run(|home, event: SessionStart| {
        let owner = claude::owner()?;
        let task = event.task(
            &owner,
            owner.recorded_task(home),
            env::text("AUS_TASK_ID").as_deref(),
        );
        let started = events::enter_task(home, &owner, &task).map(|()| Said::default());
        if let Err(error) = claude_failure::watch_outputs(home, &owner, &event.transcript_path) {
            tracing::warn!("commands' outputs are not watched: {error:#}");
        }
        Ok(claude::answer("SessionStart", aus_shims::heard(started)))
    });
}
