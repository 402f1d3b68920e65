//! Claude Code's `PreToolUse`: tells the server who is calling, and sees that a privileged call is approved.

use aus_shims::claude::{self, PreToolUse};

fn main() {
    aus_shims::run(|home, event: PreToolUse| event.handle(home, &claude::owner()?));
}
