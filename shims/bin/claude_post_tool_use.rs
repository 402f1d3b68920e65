//! Claude Code's `PostToolUse`: replaces a large result with a smaller one.

use aus_core::compress::{self, held};
use aus_core::policy::overrides::MIN_THRESHOLD;
use aus_shims::claude::{self, PostToolUse};
use serde_json::json;

fn main() {
    aus_shims::run(|home, event: PostToolUse| {
        if let Some(start) = event.held_output() {
            held::release(home, &claude::owner()?, start);
        }
        let replaced = event.replaced(|input| {
            if input.limit.is_none() && (input.shown_bytes as u64) < MIN_THRESHOLD {
                return None;
            }
            let owner = claude::owner().ok()?;
            compress::result(home, &owner, &owner.task(home), input)
        });
        Ok(replaced.map(|it| json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": it}})))
    });
}
