//! Claude Code's `PostToolUse`: replaces a large result with a smaller one.

use aus_core::compress;
use aus_shims::claude::{self, PostToolUse};
use serde_json::json;

fn main() {
    aus_shims::run(|home, event: PostToolUse| {
        let owner = claude::owner()?;
        let replaced = event.replaced(|input| compress::result(home, &owner, &owner.task(home), input));
        Ok(replaced.map(|it| json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": it}})))
    });
}
