//! What happens before a tool call. It reaches the server with no word of which agent made it or who allowed it.

use std::path::PathBuf;

use anyhow::Result;
use aus_core::os::{env, files, ids};
use aus_core::policy::audit::{Action, Outcome};
use aus_core::policy::{Approval, Class, approval, overrides};
use aus_core::state::home::Home;
use aus_core::state::owner::{AgentId, Owner};
use aus_core::state::setup::Capability;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{TOOL_PREFIX, prompt, rules};

/// The modes in which only the person, their rules or their choice of full access can allow a call.
/// In any other, such as `auto`, a classifier may do so.
const PERSON_DECIDES: [&str; 4] = ["default", "acceptEdits", "dontAsk", "bypassPermissions"];

/// What the hook leaves for the server under the call's id. The model could forge an argument, but not this.
#[derive(Debug, Serialize, Deserialize)]
pub struct CallNote {
    pub agent: Option<AgentId>,
}

impl CallNote {
    pub fn take(home: &Home, owner: &Owner, tool_use: &str) -> Option<Self> {
        let path = Self::path(home, owner, tool_use);
        let note = files::read_json(&path)?;
        let _ = std::fs::remove_file(path);
        Some(note)
    }

    /// The note of a call that the person declined stays until the owner goes.
    fn path(home: &Home, owner: &Owner, tool_use: &str) -> PathBuf {
        let name = ids::digest(&[tool_use.as_bytes()]);
        owner.folder(home).join("calls").join(name)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct PreToolUse {
    tool_name: String,
    tool_use_id: String,
    tool_input: Input,
    agent_id: Option<AgentId>,
    permission_mode: String,
}

/// The one argument that is read: that of the tools that schedule a prompt.
#[derive(Debug, Default, Deserialize)]
struct Input {
    #[serde(default)]
    prompt: Value,
}

impl PreToolUse {
    pub fn handle(mut self, home: &Home, owner: &Owner) -> Result<Option<Value>> {
        let Some(tool) = self.tool_name.strip_prefix(TOOL_PREFIX) else {
            prompt::schedule(home, owner, self.tool_input.prompt.as_str())?;
            return Ok(None);
        };
        let note = CallNote {
            agent: self.agent_id.take(),
        };
        if let Err(error) =
            files::write_json(&CallNote::path(home, owner, &self.tool_use_id), &note)
            && note.agent.is_some()
        {
            // The server would take it for the main agent's call, and act on that one's page.
            return Ok(Some(output(decision(
                "deny",
                &format!("Nothing ran: {error:#}"),
            ))));
        }
        let capability = approval::privileged_tool(tool);
        Ok(capability.map(|it| output(self.permission(home, owner, tool, it))))
    }

    /// Passes on what the user's policy has decided. Their own `ask` and `deny` rules win over an `allow` from here.
    fn permission(&self, home: &Home, owner: &Owner, tool: &str, capability: Capability) -> Value {
        let policy = overrides::load(home);
        match approval::setting_for(&policy, capability) {
            Approval::Allow => json!({"permissionDecision": "allow"}),
            // The server would refuse it too, but only after the person had been asked in vain.
            Approval::Deny => {
                Action::begin(home, owner, tool, Class::Privileged).finish(Outcome::Denied);
                decision("deny", &approval::denied(home, &policy, capability))
            }
            Approval::Ask => {
                let mut members = self.question(owner);
                // Claude Code refuses by itself, in words that cannot name our setting.
                if env::text("CLAUDE_CODE_SESSION_ATTENDED").as_deref() == Some("0") {
                    let why = approval::unattended(home, capability);
                    members["additionalContext"] =
                        format!("If permission was not granted: {why}").into();
                }
                members
            }
        }
    }

    /// A hook's `ask` wins over the user's own allow rule, so it is given only where there is none.
    fn question(&self, owner: &Owner) -> Value {
        if PERSON_DECIDES.contains(&self.permission_mode.as_str())
            || rules::allow(owner.process, &self.tool_name)
        {
            return json!({});
        }
        decision(
            "ask",
            "This action is privileged, so only you can approve it.",
        )
    }
}

fn decision(decision: &str, reason: &str) -> Value {
    json!({"permissionDecision": decision, "permissionDecisionReason": reason})
}

fn output(mut members: Value) -> Value {
    members["hookEventName"] = "PreToolUse".into();
    json!({"hookSpecificOutput": members})
}
