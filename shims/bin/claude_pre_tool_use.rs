//! Claude Code's `PreToolUse`, for our privileged tools only: passes on what the user's policy has already decided.
//! The user's own `ask` and `deny` rules in Claude Code still win over an `allow` from here.

use aus_core::os::env;
use aus_core::policy::audit::{Action, Outcome};
use aus_core::policy::{Approval, Class, approval, overrides};
use aus_shims::claude::{self, PreToolUse, TOOL_PREFIX};
use serde_json::json;

fn main() {
    aus_shims::run(|home, event: PreToolUse| {
        let tool = event
            .tool_name
            .strip_prefix(TOOL_PREFIX)
            .unwrap_or_default();
        let Some(capability) = approval::privileged_tool(tool) else {
            return Ok(None);
        };
        let policy = overrides::load(home);
        let mut output = match approval::setting_for(&policy, capability) {
            Approval::Allow => json!({"permissionDecision": "allow"}),
            // The server would refuse it too, but only after the person had been asked in vain.
            Approval::Deny => {
                Action::begin(home, &claude::owner()?, tool, Class::Privileged)
                    .finish(Outcome::Denied);
                json!({"permissionDecision": "deny", "permissionDecisionReason": approval::denied(home, &policy, capability)})
            }
            // Claude Code refuses by itself, in words that cannot name our setting.
            Approval::Ask if env::text("CLAUDE_CODE_SESSION_ATTENDED").as_deref() == Some("0") => {
                json!({"additionalContext": format!("If permission was not granted: {}", approval::unattended(home, capability))})
            }
            Approval::Ask => return Ok(None),
        };
        output["hookEventName"] = "PreToolUse".into();
        Ok(Some(json!({"hookSpecificOutput": output})))
    });
}
