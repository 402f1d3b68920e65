//! The lease: the file that says a page is, or may become, the person's.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::browser::launcher::report::{Page, TargetId};
use crate::browser::lifecycle::{Paths, RunningBrowser};
use crate::browser::url;
use crate::os::calendar;
use crate::os::process::Process;
use crate::os::{files, ids};
use crate::policy;
use crate::state::home::Home;
use crate::state::owner::Owner;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// The page looks like a login, but the agent may still deal with it.
    Provisional,
    /// The person is the controller.
    Waiting,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lease {
    pub state: State,
    pub session: String,
    pub profile: PathBuf,
    pub socket: PathBuf,
    pub tab: String,
    pub target: TargetId,
    pub chrome: Process,
    pub origin: String,
    pub goal: Option<String>,
    /// Spent on the notification, so that there is only one.
    pub nonce: Option<String>,
    /// Whether the person has sent a prompt since the wait began.
    pub prompted: bool,
    pub began: u64,
    pub expires: u64,
}

pub fn path(home: &Home, owner: &Owner) -> PathBuf {
    Paths::of(home, owner).lease
}

pub fn read(home: &Home, owner: &Owner) -> Option<Lease> {
    files::read_json(&path(home, owner))
}

/// The owner's lease, if it is waiting, has not expired, and its Chrome is alive.
pub fn waiting(home: &Home, owner: &Owner) -> Option<Lease> {
    read(home, owner)
        .filter(|lease| lease.is_waiting() && !lease.has_expired() && lease.chrome.is_alive())
}

impl Lease {
    pub(super) fn new(
        state: State,
        record: &RunningBrowser,
        page: &Page,
        policy: &policy::Handoff,
    ) -> Result<Self> {
        let paths = Paths::of(&record.plan.home, &record.plan.owner);
        Ok(Self {
            state,
            session: paths.session,
            profile: record.profile.clone(),
            socket: paths.daemon,
            tab: page.tab.to_string(),
            target: page.target.clone(),
            chrome: record.chrome,
            origin: url::origin(&page.url),
            goal: None,
            nonce: Some(ids::token()?),
            prompted: false,
            began: calendar::now(),
            expires: calendar::now() + policy.lease_seconds.min(policy.max_seconds),
        })
    }

    pub(super) fn write(&self, home: &Home, owner: &Owner) -> Result<()> {
        files::write_json(&path(home, owner), self)
    }

    pub fn is_waiting(&self) -> bool {
        self.state == State::Waiting
    }

    pub fn has_expired(&self) -> bool {
        calendar::now() >= self.expires
    }

    pub(super) fn minutes_left(&self) -> u64 {
        self.expires.saturating_sub(calendar::now()).div_ceil(60)
    }
}
