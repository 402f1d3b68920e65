//! Claude Code's `Stop`, `StopFailure` and `Interrupt`: an agent's response has ended.

use aus_shims::claude::{self, Stop};

fn main() {
    aus_shims::run(|home, event: Stop| {
        let said = aus_shims::heard(event.handle(home, &claude::owner()?));
        Ok(claude::answer("Stop", said))
    });
}
