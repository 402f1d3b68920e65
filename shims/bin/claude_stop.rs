//! Claude Code's `Stop` and `StopFailure`: the response has ended.

use aus_core::events::{self, Said};
use aus_shims::claude::{self, Stop};

fn main() {
    aus_shims::run(|home, event: Stop| {
        if event.has_running_subagent() {
            return Ok(None);
        }
        let said = aus_shims::heard(events::turn_end(home, &claude::owner()?));
        // Words for the model would make it go on.
        Ok(claude::answer("Stop", Said { model: None, ..said }))
    });
}
