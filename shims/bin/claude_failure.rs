//! Claude Code's `PostToolUseFailure`, and the plugin's mod: gives the model the cause of a failed command.

use aus_shims::claude_failure;

fn main() {
    aus_shims::run(|home, event| claude_failure::handle(home, &event));
}
