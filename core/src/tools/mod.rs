//! What a capability offers to the server: tools, and the context of one call.

pub mod client;
pub mod pager;
pub mod picture;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::os::budget::Cancel;
use crate::policy::approval::{self, Approver};
use crate::policy::audit::Action;
use crate::policy::{Class, Policy};
use crate::state::home::Home;
use crate::state::owner::{AgentId, Owner, Task};
use crate::state::setup::{Capability, Setup};

#[derive(Debug, Clone)]
pub struct Spec {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: Value,
    pub read_only: bool,
}

/// Everything that one call may consult.
pub struct Call<'a> {
    pub home: &'a Home,
    pub policy: &'a Policy,
    pub setup: &'a Setup,
    pub owner: &'a Owner,
    /// The subagent that is calling, or `None` for the main agent.
    pub agent: Option<AgentId>,
    pub task: &'a Task,
    /// The folder that the agent works in.
    pub project: &'a std::path::Path,
    pub cancel: &'a Cancel,
    pub approver: &'a dyn Approver,
}

impl<'a> Call<'a> {
    /// Begins an action's line in the audit log.
    pub fn audit(&self, verb: &str, class: Class) -> Action<'a> {
        Action::begin(self.home, self.owner, verb, class).approved_by(self.approver)
    }

    /// For a call of a privileged tool that holds nothing privileged. Where nobody would be asked about it,
    /// it must not be a way around the user's rules for `ordinary_tool`.
    pub fn refuse_detour(&self, ordinary_tool: &str) -> Result<()> {
        ensure!(
            !self.owner.harness.leaves_asking_to_the_server(),
            "Nothing ran. None of this is privileged, so send it through {ordinary_tool}."
        );
        Ok(())
    }

    /// Lets privileged actions through, or says why not. `what` describes them to the person.
    pub fn authorize(&self, capability: Capability, what: &str) -> Result<()> {
        approval::authorize(self.home, self.policy, self.approver, capability, what)
    }
}

#[derive(Debug, Default)]
pub struct Reply {
    pub text: String,
    pub images: Vec<Image>,
    pub is_error: bool,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}

#[derive(Debug)]
pub struct Image {
    pub mime: &'static str,
    pub bytes: Vec<u8>,
}

impl Image {
    /// Its bytes as a JSON string of base64, which a writer can copy without searching it for what to escape.
    pub fn as_json(&self) -> serde_json::Result<Box<RawValue>> {
        let mut json = String::from('"');
        BASE64_STANDARD.encode_string(&self.bytes, &mut json);
        json.push('"');
        RawValue::from_string(json)
    }
}

/// One owner's use of one capability. The server keeps it between calls, makes one call at a time,
/// and drops it when the owner's session ends.
pub trait Tools: Send {
    /// Validates `arguments`, asks for approval, acts, and writes the audit lines. An `Err` reaches the model as an error.
    fn call(&mut self, tool: &str, arguments: &Value, call: &Call) -> Result<Reply>;
}
