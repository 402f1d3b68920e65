//! One tool call, with all that it needs on a thread of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use aus_core::events;
use aus_core::os::budget::{Cancel, Stopped};
use aus_core::policy::approval::{Approver, AskedByClient};
use aus_core::policy::overrides;
use aus_core::state::home::Home;
use aus_core::state::owner::{Harness, Owner, Task};
use aus_core::state::setup::{Capability, Setup};
use aus_core::tools::{Call, Reply, Tools};
use serde_json::Value;

use super::client::{AskAdapter, Client};

/// Whether the client is one of our adapters, which name the session and can put a question to the person.
pub fn has_adapter(harness: Harness) -> bool {
    matches!(harness, Harness::Pi | Harness::Dsh)
}

pub struct Job {
    pub id: Value,
    pub tool: String,
    pub arguments: Value,
    pub capability: Capability,
    pub home: Home,
    pub setup: Setup,
    pub owner: Owner,
    /// The task that an adapter named. Otherwise it is the recorded one.
    pub task: Option<Task>,
    pub project: Option<PathBuf>,
    pub cancel: Cancel,
    pub client: Client,
}

impl Job {
    pub fn answer(&self, tools: &mut Option<Box<dyn Tools>>) {
        let result = catch_unwind(AssertUnwindSafe(|| self.run(tools))).unwrap_or_else(|_| {
            *tools = None;
            Err(anyhow!("The suite failed inside this call, which may have run in part. The next call starts afresh."))
        });
        let mut reply = result.unwrap_or_else(|error| Reply {
            is_error: true,
            ..Reply::text(format!("{error:#}"))
        });
        // A plain client sends no events, so a reply is the only place to tell of a mistake in the policy.
        if self.owner.harness == Harness::Mcp
            && let Some(mistakes) = overrides::untold_mistakes(&self.home, &self.owner)
        {
            eprintln!("{mistakes}");
            reply.text = format!("{}\n\nTell the user: {mistakes}", reply.text);
        }
        // MCP forbids a reply to a cancelled request.
        if !self.cancel.is_cancelled() {
            self.client.tool_result(&self.id, reply);
        }
    }

    fn run(&self, tools: &mut Option<Box<dyn Tools>>) -> Result<Reply> {
        let Self {
            home,
            owner,
            cancel,
            ..
        } = self;
        if cancel.is_cancelled() {
            return Err(Stopped::Cancelled.into());
        }
        let task = self.task.clone().unwrap_or_else(|| owner.task(home));
        events::enter_task(home, owner, &task)?;
        let approver: &dyn Approver = if has_adapter(owner.harness) {
            &AskAdapter {
                client: &self.client,
                call: &self.id,
                cancel,
            }
        } else {
            &AskedByClient { tool: &self.tool }
        };
        let project = self
            .project
            .clone()
            .map_or_else(std::env::current_dir, Ok)?;
        // Read for each call, so that an edit of the user's file holds from the next one.
        let policy = overrides::load(home);
        let call = Call {
            home,
            policy: &policy,
            setup: &self.setup,
            owner,
            agent: None,
            task: &task,
            project: &project,
            cancel,
            approver,
        };
        tools
            .get_or_insert_with(|| aus_core::capabilities::open(self.capability))
            .call(&self.tool, &self.arguments, &call)
    }
}

#[cfg(test)]
mod tests {
    use aus_core::os::process::Process;

    use super::*;

    struct Faulty;

    impl Tools for Faulty {
        fn call(&mut self, _: &str, _: &Value, _: &Call) -> Result<Reply> {
            panic!("a fault")
        }
    }

    #[test]
    fn a_panic_costs_one_call() {
        let folder = tempfile::tempdir().unwrap();
        let (client, mut replies) = Client::new();
        let job = Job {
            id: 1.into(),
            tool: "agent_upgrade_retrieve".into(),
            arguments: serde_json::json!({"id": "0123456789ab"}),
            capability: Capability::Loop,
            home: Home::at(folder.path()),
            setup: Setup::default(),
            owner: Owner {
                harness: Harness::Claude,
                process: Process::current().unwrap(),
                session: None,
            },
            task: None,
            project: None,
            cancel: Cancel::new().unwrap(),
            client,
        };
        let mut tools: Option<Box<dyn Tools>> = Some(Box::new(Faulty));
        for panics in [true, false] {
            job.answer(&mut tools);
            let reply = serde_json::to_string(&replies.try_recv().unwrap()).unwrap();
            assert_eq!(reply.contains("failed inside this call"), panics);
        }
    }
}
