//! What is really happening in Chrome, kept up to date from its events. Nothing here talks to Chrome.

pub mod awaited;
mod bounded;
pub mod console;
mod downloads;
mod follow;
pub mod frames;
pub mod network;
mod refs;
mod sockets;
mod tab;

use std::collections::HashMap;
use std::path::PathBuf;

use aus_core::browser::launcher::report::{Dialog, FrameId, News, TargetId};
use aus_core::browser::page::facts::Press;
use aus_core::state::owner::AgentId;

use self::awaited::Awaited;
use self::downloads::Downloads;
pub use self::follow::RelayTask;
pub use self::refs::{RefHome, Refs};
pub use self::tab::{Stage, Tab};
use crate::cdp::SessionId;

#[derive(Debug, Default)]
pub struct ActionState {
    /// The only document that may get its input.
    pub document: Option<u64>,
    /// The frame of the element that it is for.
    pub frame: Option<FrameId>,
    pub press: Option<Press>,
    /// The pointer's next move is only on the way to a press.
    pub press_follows: bool,
    pub has_filled: bool,
    pub chooser: Option<Chooser>,
    /// The tabs and downloads that it has asked for, less those that have begun. Either may be seen first.
    pub tabs_due: i32,
    pub downloads_due: i32,
}

#[derive(Debug, Clone)]
pub struct Chooser {
    pub session: SessionId,
    /// The file field behind it. A script's own picker has none.
    pub node: Option<u64>,
    pub multiple: bool,
}

#[derive(Debug, Default)]
pub struct State {
    pub tabs: Vec<Tab>,
    /// The agent whose call is being served, and its current tab.
    pub agent: Option<AgentId>,
    pub driven: Option<TargetId>,
    /// While the person has the browser, nothing is logged.
    pub is_persons: bool,
    pub action: ActionState,
    pub awaited: Awaited,
    pub downloads: Downloads,
    pub refs: Refs,
    /// Each with the agent that it is for.
    pub news: Vec<(Option<AgentId>, News)>,
    pub typed_secrets: Vec<String>,
    /// Counts all that an action may have caused; while it stands still, nothing has.
    pub activity: u64,
    pub tab_changes: u64,
    /// The tab of each session, those of its frames too.
    sessions: HashMap<SessionId, TargetId>,
    tabs_opened: u32,
    /// Count the documents and the requests of all tabs, so that none shares a number.
    documents: u64,
    requests: u64,
}

impl State {
    pub fn new(downloads: PathBuf) -> Self {
        Self {
            downloads: Downloads::new(downloads),
            ..Self::default()
        }
    }

    pub fn tab(&self, target: &TargetId) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.target == *target)
    }

    pub fn tab_mut(&mut self, target: &TargetId) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.target == *target)
    }

    pub fn tab_of(&self, session: &SessionId) -> Option<&Tab> {
        self.tab(self.sessions.get(session)?)
    }

    pub fn driven_tab(&self) -> Option<&Tab> {
        self.tab(self.driven.as_ref()?)
    }

    /// The tabs of the agent that is being served.
    pub fn own_tabs(&self) -> impl Iterator<Item = &Tab> {
        self.tabs.iter().filter(|tab| tab.agent == self.agent)
    }

    pub fn sessions_of<'a>(&'a self, target: &'a TargetId) -> impl Iterator<Item = &'a SessionId> {
        self.sessions
            .iter()
            .filter(move |(_, tab)| *tab == target)
            .map(|(session, _)| session)
    }

    /// A dialog stops its renderer, which an agent's other tabs may share, so one in any of them counts.
    pub fn dialog(&self) -> Option<(&Tab, &Dialog)> {
        self.own_tabs()
            .find_map(|tab| Some((tab, tab.dialog.as_ref()?)))
    }

    /// Why a session cannot answer, if that is known.
    pub fn blocked(&self, session: &SessionId) -> Option<&'static str> {
        let Some(tab) = self.tab_of(session) else {
            return Some("the tab has closed");
        };
        let has_dialog = |other: &Tab| other.agent == tab.agent && other.dialog.is_some();
        self.tabs
            .iter()
            .any(has_dialog)
            .then_some("a dialog is open")
    }

    /// Serves an agent from now on. A tab that the person hands back becomes that agent's, whoever had it before.
    pub fn drive(&mut self, agent: Option<AgentId>, target: Option<TargetId>) {
        if self.driven != target {
            self.awaited.turn_away();
        }
        if let Some(tab) = target.as_ref().and_then(|target| self.tab_mut(target)) {
            tab.agent.clone_from(&agent);
        }
        (self.agent, self.driven, self.is_persons) = (agent, target, false);
    }

    /// An action begins. What was still going on is not its doing, and is not waited for again.
    pub fn arm(&mut self, action: ActionState) {
        for tab in self.tabs.iter_mut().filter(|tab| tab.agent == self.agent) {
            tab.stage = Stage::Done;
            tab.loading_frames.clear();
        }
        self.action = action;
        self.awaited.arm();
        self.downloads.arm();
    }

    /// Takes the news for the agent that is being served.
    pub fn take_news(&mut self) -> Vec<News> {
        self.news
            .extract_if(.., |(agent, _)| *agent == self.agent)
            .map(|(_, news)| news)
            .collect()
    }
}
