//! The policy: `config/policy.json`, with the user's overrides on top.

pub mod approval;
pub mod audit;
pub mod domains;
pub mod overrides;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const SHIPPED: &str = include_str!("../../../config/policy.json");

/// What an action can do. It has one class by every route, in every harness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Observe,
    Interact,
    Privileged,
    Forbidden,
}

/// What happens to a privileged action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Approval {
    Allow,
    Ask,
    Deny,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Policy {
    pub approvals: Approvals,
    pub browser: Browser,
    pub handoff: Handoff,
    #[serde(rename = "loop")]
    pub compress: Loop,
    pub desktop: Desktop,
    /// The size at which a reply is split into pages.
    pub reply_bytes: usize,
    pub desktop_tools: BTreeMap<String, Class>,
    /// What is wrong in the user's file, each with its line and key.
    #[serde(skip)]
    pub mistakes: Vec<String>,
    /// One of those may be in a list of domains, so nothing may be browsed.
    #[serde(skip)]
    pub domains_in_doubt: bool,
}

impl Policy {
    pub fn shipped() -> Self {
        serde_json::from_str(SHIPPED).expect("the shipped policy is valid")
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct Approvals {
    pub browser: Approval,
    pub desktop: Approval,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Browser {
    pub viewport_width: u32,
    pub viewport_height: u32,
    /// The deadline of a whole tool call.
    pub call_seconds: u64,
    /// The deadline of one command.
    pub step_seconds: u64,
    /// The longest wait for what an action caused.
    pub settle_seconds: u64,
    pub idle_seconds: u64,
    /// How long a browser that is to close stays for its downloads. The records of version 0.1.0 lack it.
    #[serde(default)]
    pub download_seconds: u64,
    pub keep_task_days: u64,
    pub keep_tasks: usize,
    /// Start Chrome with no window at a prompt, when the last turn used it.
    pub prewarm: bool,
    /// Keep one profile per project folder rather than per task.
    pub project_profile: bool,
    #[serde(flatten)]
    pub domains: domains::Domains,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Handoff {
    pub lease_seconds: u64,
    /// How long a lease can last, however often it is extended.
    pub max_seconds: u64,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Loop {
    pub threshold_bytes: usize,
    pub store_megabytes: u64,
    /// The user's own patterns for lines that must survive.
    pub protected: Vec<String>,
    pub headroom_milliseconds: u64,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Desktop {
    pub call_seconds: u64,
    pub idle_seconds: u64,
}
