//! Running tool calls: in order within one owner's use of one capability, and side by side otherwise.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use aus_core::events;
use aus_core::os::budget::Cancel;
use aus_core::os::process::Process;
use aus_core::state::home::Home;
use aus_core::state::owner::{Harness, Owner};
use aus_core::state::setup::{Capability, Setup};
use aus_core::tools::{Spec, Tools};
use aus_shims::adapter::Caller;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::task::{JoinHandle, JoinSet, spawn_blocking};
use tokio::time::timeout;

use super::client::Client;
use super::job::{Job, has_adapter};
use super::wire::{Failure, ToolCall};

/// The most calls that may run or wait at once. Each holds a pipe, and macOS gives a process 256 descriptors.
const MAX_CALLS: usize = 64;
/// How long a cancelled call has to return before its owner is shut down regardless.
const GRACE: Duration = Duration::from_millis(300);
/// How long the server stays for its owners to end. After that the launcher sees it go, and closes what is left.
const SHUTDOWN: Duration = Duration::from_secs(15);

/// One owner's use of one capability. Its lock is fair, so calls run in the order they came.
type Lane = Arc<Mutex<Option<Box<dyn Tools>>>>;

struct Running {
    owner: Owner,
    cancel: Cancel,
    task: JoinHandle<()>,
}

pub struct Calls {
    home: Home,
    harness: Harness,
    process: Process,
    client: Client,
    lanes: HashMap<Owner, HashMap<Capability, Lane>>,
    running: HashMap<Value, Running>,
    endings: JoinSet<()>,
}

impl Calls {
    pub fn new(home: Home, harness: Harness, process: Process, client: Client) -> Self {
        Self {
            home,
            harness,
            process,
            client,
            lanes: HashMap::new(),
            running: HashMap::new(),
            endings: JoinSet::new(),
        }
    }

    pub fn specs(&self) -> Vec<Spec> {
        Setup::load(&self.home)
            .capabilities
            .into_iter()
            .flat_map(|it| aus_core::capabilities::specs(it, self.harness))
            .collect()
    }

    pub fn start(&mut self, id: &Value, params: Value) -> Result<(), Failure> {
        let ToolCall {
            name,
            arguments,
            meta,
        } = serde_json::from_value(params)
            .map_err(|error| Failure::BadParams(format!("Bad tool call: {error}.")))?;
        let setup = Setup::load(&self.home);
        let offers = |it: &Capability| {
            aus_core::capabilities::specs(*it, self.harness)
                .iter()
                .any(|spec| spec.name == name)
        };
        let capability = setup
            .capabilities
            .iter()
            .copied()
            .find(offers)
            .ok_or_else(|| {
                Failure::BadParams(format!(
                    "There is no tool {name:.80}. `aus doctor` shows what is installed."
                ))
            })?;
        self.running.retain(|_, call| !call.task.is_finished());
        if self.running.len() >= MAX_CALLS {
            return Err(Failure::Busy(format!(
                "{MAX_CALLS} calls are under way. Wait for them to end."
            )));
        }
        if self.running.contains_key(id) {
            return Err(Failure::BadParams(
                "A call with this id is under way.".into(),
            ));
        }
        let cancel = Cancel::new()
            .map_err(|error| Failure::Busy(format!("Cannot start the call: {error}.")))?;

        let (caller, project) = meta
            .map(|meta| (meta.caller, meta.project))
            .unwrap_or_default();
        let (owner, task) = match caller.filter(|_| has_adapter(self.harness)) {
            Some(caller) => {
                let (owner, task) = caller.identify(self.harness, self.process);
                (owner, Some(task))
            }
            None => (
                Owner {
                    harness: self.harness,
                    process: self.process,
                    session: None,
                },
                None,
            ),
        };
        let lane = self
            .lanes
            .entry(owner.clone())
            .or_default()
            .entry(capability)
            .or_default()
            .clone();
        let job = Job {
            id: id.clone(),
            tool: name,
            arguments: arguments.unwrap_or_else(|| json!({})),
            capability,
            home: self.home.clone(),
            setup,
            owner: owner.clone(),
            task,
            project,
            cancel: cancel.clone(),
            client: self.client.clone(),
        };
        let task = tokio::spawn(async move {
            let mut tools = lane.lock_owned().await;
            let _ = spawn_blocking(move || job.answer(&mut tools)).await;
        });
        self.running.insert(
            id.clone(),
            Running {
                owner,
                cancel,
                task,
            },
        );
        Ok(())
    }

    pub fn cancel(&self, id: &Value) {
        if let Some(call) = self.running.get(id) {
            call.cancel.cancel();
            self.client.answered(id, Value::Null);
        }
    }

    /// Lets go of a session that has ended. Its adapter's shim does the shutdown.
    pub fn release(&mut self, caller: Value) {
        if let Ok(caller) = serde_json::from_value::<Caller>(caller) {
            let retired = self.retire(&caller.identify(self.harness, self.process).0);
            while self.endings.try_join_next().is_some() {}
            self.endings.spawn(retired);
        }
    }

    /// Ends every owner that has made a call.
    pub async fn shut_down(mut self) {
        for owner in self.lanes.keys().cloned().collect::<Vec<_>>() {
            let (retired, home) = (self.retire(&owner), self.home.clone());
            self.endings.spawn(async move {
                let _ = timeout(GRACE, retired).await;
                if let Ok(Err(error)) =
                    spawn_blocking(move || events::shutdown(&home, &owner)).await
                {
                    tracing::warn!("an owner was not cleaned up: {error:#}");
                }
            });
        }
        let _ = timeout(SHUTDOWN, self.endings.join_all()).await;
    }

    /// Cancels the owner's calls now. The future drops its tools once they have returned.
    fn retire(&mut self, owner: &Owner) -> impl Future<Output = ()> + use<> {
        self.running
            .iter()
            .filter(|(_, call)| call.owner == *owner)
            .for_each(|(id, _)| self.cancel(id));
        let lanes = self.lanes.remove(owner).unwrap_or_default();
        async move {
            for lane in lanes.into_values() {
                let tools = lane.lock().await.take();
                let _ = spawn_blocking(move || drop(tools)).await;
            }
        }
    }
}
