//! Who is acting, and on what task. Sockets, lease and browser belong to an owner; the profile belongs to a task.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::os::process::Process;
use crate::os::{files, ids};
use crate::state::home::Home;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Harness {
    Claude,
    Pi,
    Dsh,
    OpenCode,
    Codex,
    /// Any other MCP client, or the command line. It sends no events.
    Mcp,
}

impl Harness {
    /// Those that the suite has an adapter for.
    pub const SUPPORTED: [Self; 5] = [
        Self::Claude,
        Self::Pi,
        Self::Dsh,
        Self::OpenCode,
        Self::Codex,
    ];

    /// Whether every prompt and every end of a turn is sure to be told. Codex runs hooks only once they are trusted.
    pub fn always_sends_events(self) -> bool {
        !matches!(self, Self::Codex | Self::Mcp)
    }

    /// Whether its adapter switches off its own question for the privileged tools, because the server asks.
    pub fn leaves_asking_to_the_server(self) -> bool {
        matches!(self, Self::OpenCode | Self::Codex)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Pi => "pi",
            Self::Dsh => "dsh",
            Self::OpenCode => "opencode",
            Self::Codex => "codex",
            Self::Mcp => "mcp",
        }
    }
}

impl FromStr for Harness {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::SUPPORTED
            .into_iter()
            .find(|known| known.name().eq_ignore_ascii_case(name.trim()))
        {
            Some(harness) => Ok(harness),
            None => bail!("{name:?} is not a harness. Use claude, pi, dsh, opencode or codex."),
        }
    }
}

/// One harness process, plus the session where one process hosts several.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Owner {
    pub harness: Harness,
    pub process: Process,
    pub session: Option<String>,
}

/// Begins the session of an owner that is one of `aus`'s own commands.
const COMMAND_SESSION: &str = "aus command ";

impl Owner {
    /// A new owner for a command that a person typed, such as `aus doctor`.
    pub fn of_command() -> Result<Self> {
        Ok(Self {
            harness: Harness::Mcp,
            process: Process::current()?,
            session: Some(format!("{COMMAND_SESSION}{}", ids::token()?)),
        })
    }

    /// Whether it is such a command, and so no agent.
    pub fn is_command(&self) -> bool {
        let session = self.session.as_deref().unwrap_or_default();
        self.harness == Harness::Mcp && session.starts_with(COMMAND_SESSION)
    }

    /// A short name that is safe in a path.
    pub fn id(&self) -> String {
        let session = self.session.as_deref().unwrap_or_default();
        ids::digest(&[
            &self.process.pid.to_le_bytes(),
            &self.process.start.to_le_bytes(),
            session.as_bytes(),
        ])
    }

    /// `<harness>-<id>`, the name of the owner's folder and of its lease.
    pub fn name(&self) -> String {
        format!("{}-{}", self.harness.name(), self.id())
    }

    /// The owner's state in the suite home. It goes when the owner does.
    pub fn folder(&self, home: &Home) -> PathBuf {
        home.owners().join(self.name())
    }

    /// The owner's socket folder, which may not exist.
    pub fn sockets(&self, home: &Home) -> PathBuf {
        home.sockets().join(self.id())
    }

    /// Creates and checks [`Self::sockets`].
    pub fn private_sockets(&self, home: &Home) -> Result<PathBuf> {
        let path = home.private_sockets()?.join(self.id());
        files::private_dir(&path)?;
        Ok(path)
    }

    /// Records the owner and its task, for its other processes and for the sweep.
    pub fn record(&self, home: &Home, task: &Task) -> Result<()> {
        files::write_json(
            &self.folder(home).join(RECORD),
            &OwnerRecord {
                owner: self.clone(),
                task: task.clone(),
            },
        )
    }

    pub fn recorded_task(&self, home: &Home) -> Option<Task> {
        files::read_json::<OwnerRecord>(&self.folder(home).join(RECORD)).map(|record| record.task)
    }

    /// Notes that the person's prompts are told, where that is in doubt.
    pub fn record_prompt(&self, home: &Home) {
        if !self.tells_of_prompts(home) {
            let _ = files::write_atomic(&self.folder(home).join(PROMPTED), b"");
        }
    }

    /// Whether the suite hears when the person replies.
    pub fn tells_of_prompts(&self, home: &Home) -> bool {
        self.harness.always_sends_events() || self.folder(home).join(PROMPTED).exists()
    }

    /// The task that the owner is on: the recorded one, else the one that its session and `AUS_TASK_ID` give.
    pub fn task(&self, home: &Home) -> Task {
        self.recorded_task(home)
            .unwrap_or_else(|| Task::of(self, None, crate::os::env::text("AUS_TASK_ID").as_deref()))
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (PID {})", self.name(), self.process.pid)
    }
}

/// One of an owner's subagents, by the name that its harness gave it. It is any text, so it is no part of a path.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AgentId(String);

impl From<&str> for AgentId {
    fn from(name: &str) -> Self {
        Self(name.to_owned())
    }
}

impl fmt::Display for AgentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

const RECORD: &str = "owner.json";
const PROMPTED: &str = "prompted";

#[derive(Debug, Serialize, Deserialize)]
pub struct OwnerRecord {
    pub owner: Owner,
    pub task: Task,
}

/// Every recorded owner, alive or not.
pub fn records(home: &Home) -> impl Iterator<Item = OwnerRecord> + use<> {
    files::entries(&home.owners()).filter_map(|folder| files::read_json(&folder.join(RECORD)))
}

/// A piece of work whose cookies, downloads and originals belong together.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task(String);

impl Task {
    /// The task that `named` (`AUS_TASK_ID`) names; else the conversation's, which a resumed one finds again;
    /// else the owner's own.
    pub fn of(owner: &Owner, conversation: Option<&str>, named: Option<&str>) -> Self {
        let digest = match (named, conversation.or(owner.session.as_deref())) {
            (Some(name), _) => ids::digest(&[b"named", name.as_bytes()]),
            (None, Some(id)) => ids::digest(&[b"conversation", id.as_bytes()]),
            (None, None) => owner.id(),
        };
        Self(format!("{}-{digest}", owner.harness.name()))
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    pub fn folder(&self, home: &Home) -> PathBuf {
        home.tasks().join(&self.0)
    }
}
