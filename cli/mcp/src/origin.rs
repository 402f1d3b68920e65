//! Who is making a call, from what each harness tells of it.

use std::path::PathBuf;

use aus_core::os::process::Process;
use aus_core::state::home::Home;
use aus_core::state::owner::{AgentId, Harness, Owner, Task};
use aus_shims::adapter::Caller;
use aus_shims::claude::CallNote;
use aus_shims::codex;
use serde::Deserialize;
use serde_json::Value;

use super::approval::Route;
use super::protocol::Peer;

/// The `_meta` of a call.
#[derive(Debug, Default, Deserialize)]
pub struct Meta {
    #[serde(rename = "progressToken")]
    pub progress_token: Option<Value>,
    #[serde(rename = "aus/project")]
    pub project: Option<PathBuf>,
    #[serde(rename = "aus/caller")]
    caller: Option<Caller>,
    #[serde(rename = "claudecode/toolUseId")]
    tool_use: Option<String>,
    #[serde(rename = "sessionId", default)]
    codex_session: Value,
    /// A subagent's id, or else the session's.
    #[serde(rename = "threadId", default)]
    codex_thread: Value,
}

#[derive(Debug)]
pub struct Origin {
    pub owner: Owner,
    pub agent: Option<AgentId>,
    /// The task, where the call says. Otherwise it is the recorded one.
    pub task: Option<Task>,
    pub route: Route,
}

impl Origin {
    pub fn of(home: &Home, harness: Harness, process: Process, meta: &Meta, peer: Peer) -> Self {
        let plain = Self {
            owner: Owner {
                harness,
                process,
                session: None,
            },
            agent: None,
            task: None,
            route: match (peer.elicits, peer.is_stateless) {
                (false, _) => Route::Nobody,
                (true, false) => Route::Elicitation,
                (true, true) => Route::NextCall,
            },
        };
        let told = match harness {
            Harness::Claude => Self::from_claude(home, &plain.owner, meta),
            Harness::Pi | Harness::Dsh | Harness::OpenCode => {
                Self::from_adapter(harness, process, meta)
            }
            Harness::Codex => Self::from_codex(process, meta, plain.route),
            Harness::Mcp => None,
        };
        told.unwrap_or(plain)
    }

    /// `None` where hooks are turned off.
    fn from_claude(home: &Home, owner: &Owner, meta: &Meta) -> Option<Self> {
        let note = CallNote::take(home, owner, meta.tool_use.as_ref()?)?;
        Some(Self {
            owner: owner.clone(),
            agent: note.agent,
            task: None,
            route: Route::Harness,
        })
    }

    /// The plugin turns Codex's own question off for the privileged tools, since a reviewing model may answer it.
    fn from_codex(process: Process, meta: &Meta, route: Route) -> Option<Self> {
        let session = meta.codex_session.as_str()?;
        let thread = meta.codex_thread.as_str();
        let (owner, task) = codex::identify(process, session);
        Some(Self {
            owner,
            agent: thread.filter(|it| *it != session).map(AgentId::from),
            task: Some(task),
            route,
        })
    }

    fn from_adapter(harness: Harness, process: Process, meta: &Meta) -> Option<Self> {
        let caller = meta.caller.as_ref()?;
        let (owner, task) = caller.identify(harness, process);
        Some(Self {
            owner,
            agent: caller.agent.clone(),
            task: Some(task),
            route: Route::Adapter,
        })
    }
}
