//! Claude Code's `PreToolUse`, for our privileged tools only: passes on what the user's policy has already decided.
//! The user's own `ask` and `deny` rules in Claude Code still win over an `allow` from here.

use aus_core::policy::{Approval, overrides};
use aus_core::{env, gate};
use aus_shims::claude::{PreToolUse, TOOL_PREFIX};
use serde_json::json;

fn main() {
    aus_shims::run(|home, event: PreToolUse| {
        let Some(capability) = event.tool_name.strip_prefix(TOOL_PREFIX).and_then(gate::privileged_tool) else {
            return Ok(None);
        };
        let mut output = match gate::approval(&overrides::load(home), capability) {
            Approval::Allow => json!({"permissionDecision": "allow"}),
            // The server refuses the call and logs that. Claude Code need not ask about what cannot run.
            Approval::Deny => {
                json!({"permissionDecision": "deny", "permissionDecisionReason": gate::denied(home, capability)})
            }
            Approval::Ask if env::text("CLAUDE_CODE_SESSION_ATTENDED").as_deref() == Some("0") => {
                json!({"additionalContext": format!("If permission is refused: {}", gate::unattended(home, capability))})
            }
            Approval::Ask => return Ok(None),
        };
        output["hookEventName"] = "PreToolUse".into();
        Ok(Some(json!({"hookSpecificOutput": output})))
    });
}
