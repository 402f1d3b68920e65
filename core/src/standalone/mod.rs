//! The browser for a command that has no harness, such as `aus browse` or the live check.

pub mod check;
mod focus;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::os::budget::Cancel;
use crate::policy::Policy;
use crate::policy::approval::{Approver, Consent};
use crate::state::home::Home;
use crate::state::owner::{Owner, Task};
use crate::state::setup::Setup;
use crate::state::tasks;
use crate::tools::{Call, Reply, Tools};
use crate::{browser, events};

/// An owner of its own, whose browser closes when it is dropped.
pub struct Standalone {
    home: Home,
    setup: Setup,
    policy: Policy,
    owner: Owner,
    task: Task,
    /// A task that was not named ends with the command.
    named: bool,
    project: PathBuf,
    tools: Box<dyn Tools>,
}

/// The person typed the command, which is their approval.
struct Typed;

impl Approver for Typed {
    fn ask(&self, _question: &str) -> Consent {
        Consent::Yes
    }
}

impl Standalone {
    pub fn begin(home: &Home, setup: Setup, policy: Policy, named: Option<&str>) -> Result<Self> {
        let owner = Owner::of_command()?;
        let task = Task::of(&owner, None, named);
        owner.record(home, &task)?;
        let (project, tools) = (std::env::current_dir()?, browser::tools());
        Ok(Self {
            home: home.clone(),
            setup,
            policy,
            owner,
            task,
            named: named.is_some(),
            project,
            tools,
        })
    }

    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    pub fn browse(&mut self, commands: &Value) -> Result<String> {
        Ok(self.reply_to(commands)?.text)
    }

    fn reply_to(&mut self, commands: &Value) -> Result<Reply> {
        let Self {
            home,
            setup,
            policy,
            owner,
            task,
            project,
            tools,
            ..
        } = self;
        let call = Call {
            home,
            policy,
            setup,
            owner,
            agent: None,
            task,
            project,
            cancel: &Cancel::new()?,
            approver: &Typed,
        };
        let reply = tools.call(
            "agent_browser_privileged",
            &json!({"commands": commands}),
            &call,
        )?;
        ensure!(!reply.is_error, reply.text);
        Ok(reply)
    }

    /// Closes the browser, and fails unless it has gone.
    pub fn end(self) -> Result<()> {
        browser::close(&self.home, &self.owner)
    }
}

impl Drop for Standalone {
    fn drop(&mut self) {
        if events::shutdown(&self.home, &self.owner).is_ok() && !self.named {
            tasks::discard(&self.task.folder(&self.home));
        }
    }
}
