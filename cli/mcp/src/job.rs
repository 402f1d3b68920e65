//! One tool call: it waits for its turn, runs on a thread of its own, and tells the client how it is going.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use aus_core::events;
use aus_core::os::budget::Stopped;
use aus_core::policy::overrides;
use aus_core::state::home::Home;
use aus_core::state::owner::Harness;
use aus_core::state::setup::{Capability, Setup};
use aus_core::tools::{Call, Reply, Tools};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep, sleep_until};

use super::approval::Asker;
use super::client::Client;
use super::origin::Origin;
use super::protocol::Peer;

/// How long most MCP clients wait for a call.
const CLIENT_SECONDS: u64 = 60;
/// What a call that is cut short needs to say how far it came.
const REPLY_SECONDS: u64 = 5;
/// A call with less time than this is not begun.
const SHORTEST_RUN: Duration = Duration::from_secs(5);
const PROGRESS_SECONDS: u64 = 2;

/// One owner's use of one capability. Its lock is fair, so calls run in the order they came.
pub type Lane = Arc<Mutex<Option<Box<dyn Tools>>>>;

pub struct Job {
    pub arguments: Value,
    pub capability: Capability,
    pub home: Home,
    pub setup: Setup,
    pub origin: Origin,
    pub project: Option<PathBuf>,
    pub peer: Peer,
    pub progress_token: Option<Value>,
    pub asker: Asker,
}

enum Ending {
    Reply(Reply),
    InputRequired(Value),
}

impl Job {
    pub async fn serve(mut self, lane: Lane) {
        let Asker {
            id, cancel, client, ..
        } = &self.asker;
        let (id, cancel, client, peer) = (id.clone(), cancel.clone(), client.clone(), self.peer);
        let token = self.progress_token.take();
        let ending = tokio::select! {
            ending = self.run_in_turn(lane) => ending,
            ending = report_progress(&client, token, || !cancel.is_cancelled()) => ending,
        };
        match ending {
            // MCP forbids a reply to a cancelled request.
            _ if cancel.is_cancelled() => {}
            Ending::Reply(reply) => client.tool_result(id, reply, peer),
            Ending::InputRequired(result) => client.reply(&id, Ok(result)),
        }
    }

    async fn run_in_turn(self, lane: Lane) -> Ending {
        let deadline = self.time_limit().map(|limit| Instant::now() + limit);
        if let Some(deadline) = deadline {
            self.asker.cancel.end_by(deadline.into_std());
        }
        let too_late = async {
            match deadline {
                Some(deadline) => sleep_until(deadline - SHORTEST_RUN).await,
                None => std::future::pending().await,
            }
        };
        let mut tools = tokio::select! {
            biased;
            () = too_late => return Ending::Reply(failure(&anyhow!(
                "Nothing ran: this call timed out while it waited for earlier ones. Send it again."
            ))),
            tools = lane.lock_owned() => tools,
        };
        spawn_blocking(move || self.answer(&mut tools))
            .await
            .unwrap_or_else(|error| Ending::Reply(failure(&error.into())))
    }

    /// How long a client that we do not know may wait, unless the user has asked for longer calls.
    fn time_limit(&self) -> Option<Duration> {
        if self.origin.owner.harness != Harness::Mcp {
            return None;
        }
        let policy = overrides::load(&self.home);
        let chosen = policy.browser.call_seconds.max(policy.desktop.call_seconds);
        Some(Duration::from_secs(
            chosen.max(CLIENT_SECONDS) - REPLY_SECONDS,
        ))
    }

    fn answer(mut self, tools: &mut Option<Box<dyn Tools>>) -> Ending {
        let result = catch_unwind(AssertUnwindSafe(|| self.run(tools))).unwrap_or_else(|_| {
            *tools = None;
            Err(anyhow!("The suite failed inside this call, which may have run in part. The next call starts afresh."))
        });
        if let Some(result) = self.asker.input_required.take() {
            return Ending::InputRequired(result);
        }
        let mut reply = result.unwrap_or_else(|error| failure(&error));
        // Without events a reply is the only place to tell of a mistake in the policy.
        #[expect(
            clippy::print_stderr,
            reason = "a client logs what its server says there"
        )]
        if !self.origin.owner.tells_of_prompts(&self.home)
            && let Some(mistakes) = overrides::untold_mistakes(&self.home, &self.origin.owner)
        {
            eprintln!("{mistakes}");
            reply.text = format!("{}\n\nTell the user: {mistakes}", reply.text);
        }
        Ending::Reply(reply)
    }

    fn run(&self, tools: &mut Option<Box<dyn Tools>>) -> Result<Reply> {
        let Self { home, asker, .. } = self;
        let Origin {
            owner, agent, task, ..
        } = &self.origin;
        if asker.cancel.is_cancelled() {
            return Err(Stopped::Cancelled.into());
        }
        let task = task.clone().unwrap_or_else(|| owner.task(home));
        events::tool_call(home, owner, agent.as_ref(), &task)?;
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
            agent: agent.clone(),
            task: &task,
            project: &project,
            cancel: &asker.cancel,
            approver: asker,
        };
        tools
            .get_or_insert_with(|| aus_core::capabilities::open(self.capability))
            .call(&asker.tool, &self.arguments, &call)
    }
}

fn failure(error: &anyhow::Error) -> Reply {
    Reply {
        is_error: true,
        ..Reply::text(format!("{error:#}"))
    }
}

/// Counts the seconds for a client that asked with a token, which keeps many from timing out. It never returns.
async fn report_progress<T>(client: &Client, token: Option<Value>, wanted: impl Fn() -> bool) -> T {
    let mut seconds = 0;
    while let Some(token) = &token {
        sleep(Duration::from_secs(PROGRESS_SECONDS)).await;
        seconds += PROGRESS_SECONDS;
        if !wanted() {
            break;
        }
        let progress =
            json!({"progressToken": token, "progress": seconds, "message": format!("{seconds} s")});
        client.notify("notifications/progress", &progress);
    }
    std::future::pending().await
}

#[cfg(test)]
mod tests {
    use std::cell::OnceCell;

    use aus_core::os::budget::Cancel;
    use aus_core::os::process::Process;

    use super::super::approval::Pending;
    use super::super::origin::Meta;
    use super::*;

    struct Faulty;

    impl Tools for Faulty {
        fn call(&mut self, _: &str, _: &Value, _: &Call) -> Result<Reply> {
            panic!("a fault")
        }
    }

    fn job(home: Home) -> Job {
        let (process, peer) = (Process::current().unwrap(), Peer::default());
        let origin = Origin::of(&home, Harness::Claude, process, &Meta::default(), peer);
        Job {
            arguments: json!({"id": "0123456789ab"}),
            capability: Capability::Loop,
            home,
            setup: Setup::default(),
            project: None,
            peer,
            progress_token: None,
            asker: Asker {
                route: origin.route,
                id: 1.into(),
                tool: "agent_upgrade_retrieve".into(),
                call: String::new(),
                answer: None,
                cancel: Cancel::new().unwrap(),
                client: Client::new().0,
                pending: Pending::default(),
                input_required: OnceCell::new(),
            },
            origin,
        }
    }

    #[test]
    fn a_panic_costs_one_call() {
        let folder = tempfile::tempdir().unwrap();
        let mut tools: Option<Box<dyn Tools>> = Some(Box::new(Faulty));
        for panics in [true, false] {
            let Ending::Reply(reply) = job(Home::at(folder.path())).answer(&mut tools) else {
                panic!("nothing was asked")
            };
            assert_eq!(reply.text.contains("failed inside this call"), panics);
        }
    }
}
