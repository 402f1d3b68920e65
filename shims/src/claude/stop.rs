//! The four ways in which a response ends, and which subagents end with it.

use std::path::PathBuf;

use anyhow::Result;
use aus_core::events::{self, Said};
use aus_core::os::files;
use aus_core::state::home::Home;
use aus_core::state::owner::{AgentId, Owner};
use serde::Deserialize;
use serde_json::Value;

use super::prompt;

#[derive(Debug, Deserialize)]
pub struct SubagentStop {
    pub agent_id: AgentId,
}

/// `Stop`, `StopFailure` or `Interrupt`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Stop {
    hook_event_name: String,
    transcript_path: PathBuf,
    /// Only in a subagent's own event.
    agent_id: Option<AgentId>,
    /// Neither `StopFailure` nor `Interrupt` has these two.
    background_tasks: Option<Vec<Value>>,
    session_crons: Option<Vec<Value>>,
}

impl Stop {
    pub fn handle(self, home: &Home, owner: &Owner) -> Result<Said> {
        if let Some(agent) = self.agent_id {
            return events::agent_end(home, owner, agent);
        }
        if let Some(crons) = &self.session_crons {
            let prompts = crons.iter().filter_map(|cron| cron["prompt"].as_str());
            if let Err(error) = prompt::reschedule(home, owner, prompts) {
                tracing::warn!("the scheduled prompts were not recorded: {error:#}");
            }
        }
        // The main agent only waits: it is woken with their result, and may go on with its page.
        if self.lists("subagent") || self.lists("workflow") {
            return Ok(Said::default());
        }
        events::turn_end_with(home, owner, |agent| self.has_ended(agent))
    }

    fn lists(&self, kind: &str) -> bool {
        let is_live = |task: &Value| task["status"] == "running" || task["status"] == "pending";
        let mut tasks = self.background_tasks.iter().flatten();
        tasks.any(|task| task["type"] == kind && is_live(task))
    }

    /// Whether a subagent has gone that never sent `SubagentStop`, as one that is interrupted does not.
    fn has_ended(&self, agent: &AgentId) -> bool {
        // A teammate is listed even while it is idle, and by another id, so the list can only rule it out.
        if self.background_tasks.is_some() {
            return !self.lists("teammate");
        }
        self.hook_event_name == "Interrupt" && self.was_interrupted(agent)
    }

    /// Whether an interrupt stops background subagents depends on the interface, and only Claude Code's record of
    /// each one tells. Without a record the subagent is taken to live, which costs no work.
    fn was_interrupted(&self, agent: &AgentId) -> bool {
        let records = self.transcript_path.with_extension("").join("subagents");
        let name = format!("agent-{agent}.meta.json");
        let record = files::entries(&records).find(|path| path.ends_with(&name));
        let record: Value = record
            .and_then(|path| files::read_json(&path))
            .unwrap_or_default();
        let held_up_the_turn = record["requestShape"] == "foreground" && record["spawnDepth"] == 1;
        held_up_the_turn || record["stoppedByUser"] == true
    }
}
