//! Running tool calls: in order within one owner's use of one capability, and side by side otherwise.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::time::Duration;

use aus_core::events;
use aus_core::os::budget::Cancel;
use aus_core::os::ids;
use aus_core::os::process::Process;
use aus_core::state::home::Home;
use aus_core::state::owner::{Harness, Owner};
use aus_core::state::setup::{Capability, Setup};
use aus_core::tools::Spec;
use aus_shims::adapter::Caller;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::{JoinHandle, JoinSet, spawn_blocking};
use tokio::time::timeout;

use super::approval::{Asker, Pending};
use super::client::Client;
use super::job::{Job, Lane};
use super::origin::{Meta, Origin};
use super::protocol::Peer;
use super::rpc::Failure;

/// The most calls that may run or wait at once. Each holds a pipe, and macOS gives a process 256 descriptors.
const MAX_CALLS: usize = 64;
/// How long a cancelled call has to return before its owner is shut down regardless.
const GRACE: Duration = Duration::from_millis(300);
/// How long the server stays for its owners to end. After that the launcher sees it go, and closes what is left.
const SHUTDOWN: Duration = Duration::from_secs(15);

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolCall {
    name: String,
    arguments: Option<Value>,
    #[serde(rename = "_meta")]
    meta: Option<Meta>,
    #[serde(default)]
    request_state: Value,
    #[serde(default)]
    input_responses: Value,
}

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
    pending: Pending,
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
            pending: Pending::default(),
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

    pub fn start(&mut self, id: &Value, params: Value, peer: Peer) -> Result<(), Failure> {
        let call: ToolCall = serde_json::from_value(params)
            .map_err(|error| Failure::BadParams(format!("Bad tool call: {error}.")))?;
        let setup = Setup::load(&self.home);
        let capability = self.capability_of(&call.name, &setup)?;
        let cancel = self.admit(id)?;
        self.release_ended();
        let meta = call.meta.unwrap_or_default();
        let origin = Origin::of(&self.home, self.harness, self.process, &meta, peer);
        let owner = origin.owner.clone();
        let arguments = call.arguments.unwrap_or_else(|| json!({}));
        let identity = [owner.id(), call.name.clone(), arguments.to_string()];
        let asker = Asker {
            route: origin.route,
            id: id.clone(),
            tool: call.name,
            call: ids::digest(&identity.each_ref().map(String::as_bytes)),
            answer: self
                .pending
                .answer(&call.request_state, &call.input_responses),
            cancel: cancel.clone(),
            client: self.client.clone(),
            pending: self.pending.clone(),
            input_required: OnceCell::new(),
        };
        let job = Job {
            arguments,
            capability,
            home: self.home.clone(),
            setup,
            origin,
            project: meta.project,
            peer,
            progress_token: meta.progress_token,
            asker,
        };
        let lanes = self.lanes.entry(owner.clone()).or_default();
        let task = tokio::spawn(job.serve(lanes.entry(capability).or_default().clone()));
        let running = Running {
            owner,
            cancel,
            task,
        };
        self.running.insert(id.clone(), running);
        Ok(())
    }

    fn capability_of(&self, tool: &str, setup: &Setup) -> Result<Capability, Failure> {
        let offers = |it: &Capability| {
            aus_core::capabilities::specs(*it, self.harness)
                .iter()
                .any(|spec| spec.name == tool)
        };
        let found = setup.capabilities.iter().copied().find(offers);
        found.ok_or_else(|| {
            Failure::BadParams(format!(
                "There is no tool {tool:.80}. `aus doctor` shows what is installed."
            ))
        })
    }

    /// The switch of a new call, if there is room for it.
    fn admit(&mut self, id: &Value) -> Result<Cancel, Failure> {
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
        Cancel::new().map_err(|error| Failure::Busy(format!("Cannot start the call: {error}.")))
    }

    pub fn cancel(&self, id: &Value) {
        if let Some(call) = self.running.get(id) {
            call.cancel.cancel();
            self.client.withdraw(id);
        }
    }

    /// Lets go of a session that has ended. Its adapter's shim does the shutdown.
    pub fn release(&mut self, caller: Value) {
        if let Ok(caller) = serde_json::from_value::<Caller>(caller) {
            self.let_go(&caller.identify(self.harness, self.process).0);
        }
    }

    /// Lets go of the sessions that a shim has shut down. Codex does not tell the server that its sessions share.
    fn release_ended(&mut self) {
        let has_ended = |owner: &&Owner| {
            owner.session.is_some()
                && !owner.folder(&self.home).exists()
                && self.running.values().all(|call| call.owner != **owner)
        };
        let ended: Vec<_> = self.lanes.keys().filter(has_ended).cloned().collect();
        for owner in &ended {
            self.let_go(owner);
        }
    }

    fn let_go(&mut self, owner: &Owner) {
        let retired = self.retire(owner);
        while self.endings.try_join_next().is_some() {}
        self.endings.spawn(retired);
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
