//! What the server knows of an owner's browser between calls.

use std::collections::HashMap;
use std::path::PathBuf;

use super::read::Remembered;
use crate::browser::daemon::Daemon;
use crate::browser::launcher::Launcher;
use crate::browser::launcher::report::{Dialog, Page, Tab, TargetId};
use crate::browser::lifecycle::RunningBrowser;
use crate::browser::page::Ref;
use crate::browser::page::facts::Point;
use crate::browser::reply::mask::Secrets;
use crate::state::owner::{AgentId, Task};
use crate::tools::Call;

/// Dropping it closes the browser.
#[derive(Default)]
pub struct Session {
    pub(super) live: Option<Live>,
    task: Option<Task>,
    /// The main agent's is under `None`.
    views: HashMap<Option<AgentId>, View>,
    /// Refs go on counting from one browser to the next.
    pub(super) next_ref: Option<Ref>,
    pub(super) watches: u64,
    pub(super) secrets: Secrets,
}

pub(super) struct Live {
    pub record: RunningBrowser,
    pub launcher: Launcher,
    pub daemon: Daemon,
    /// Whether the first navigation has been checked.
    pub is_tidy: bool,
    /// The agent and the tab that the launcher was last given, while it is sure to be showing that tab.
    pub driven: Option<(Option<AgentId>, Option<TargetId>)>,
    /// The tab that the daemon is on, while that is sure.
    pub daemon_tab: Option<TargetId>,
    pub tab_changes: u64,
}

/// One agent's part of the browser. Agents share logins, and nothing else.
#[derive(Default)]
pub(super) struct View {
    /// The tab that its commands go to.
    pub current: Option<TargetId>,
    /// The page that it last heard of. That outlasts the browser, so that a reply can name it.
    pub page: Page,
    pub tabs: Vec<Tab>,
    pub labels: HashMap<TargetId, String>,
    pub dialog: Option<Dialog>,
    /// The watch on an action that a dialog holds up.
    pub held_watch: Option<u64>,
    pub pointer: Option<Point>,
    /// The `file:` URL that was opened with approval.
    pub approved_file: Option<String>,
    /// The files that have been downloaded since the last action began.
    pub downloaded: Vec<PathBuf>,
    /// Whether one has failed in that time.
    pub has_lost_download: bool,
    /// The last long text that was shown, so that its pages fit together.
    pub remembered: Option<Remembered>,
}

impl Session {
    /// Another task has another browser, and nothing of the last one's.
    pub(super) fn take_view(&mut self, call: &Call) -> View {
        if self.task.as_ref() != Some(call.task) {
            *self = Self {
                task: Some(call.task.clone()),
                next_ref: self.next_ref,
                ..Self::default()
            };
        }
        self.views.remove(&call.agent).unwrap_or_default()
    }

    /// What other agents knew was of the last browser.
    pub(super) fn begin(&mut self, live: Live) {
        self.live = Some(live);
        self.views.clear();
    }

    pub(super) fn put_view(&mut self, call: &Call, view: View) {
        self.views.insert(call.agent.clone(), view);
    }
}
