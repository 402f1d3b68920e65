//! What the launcher has seen of an agent's tabs.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::logs::{Exchange, Message};
use crate::browser::page::facts::{Held, Press};
use crate::browser::page::login::Signal;
use crate::policy::domains::Ban;

/// Chrome's name for a tab.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TargetId(pub String);

/// Chrome's name for a frame. A tab's main frame has the tab's.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FrameId(pub String);

/// The model's name for a tab.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TabNumber(pub u32);

impl fmt::Display for TabNumber {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "t{}", self.0)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// That of the driven tab, unless it has closed.
    pub page: Option<Page>,
    /// The agent's own, in the order they were opened.
    pub tabs: Vec<Tab>,
    /// How many times any agent's tab has opened or closed. Chrome and the daemon may then have turned to another.
    pub tab_changes: u64,
    pub dialog: Option<Dialog>,
    /// What has happened since the last report.
    pub news: Vec<News>,
    pub faults: Faults,
    /// What the action caused that had not ended when the wait did.
    pub unfinished: Option<String>,
    pub press: Option<Press>,
    /// Whether the page model has put in the text of a fill, even if a dialog then held up its answer.
    pub has_filled: bool,
    /// What the field that the action typed into now holds, unless it has gone.
    pub field: Option<Held>,
    /// What password and one-time-code fields have held.
    pub secrets: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tab {
    pub target: TargetId,
    pub number: TabNumber,
    pub url: String,
    /// The tab whose page opened it.
    pub opener: Option<TargetId>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub target: TargetId,
    pub tab: TabNumber,
    /// Changes whenever the tab gets a new document.
    pub document: u64,
    pub url: String,
    pub title: String,
    pub status: u16,
    /// Why the document is Chrome's error page.
    pub failure: Option<String>,
    /// It came from a loopback server whose certificate nobody vouches for.
    pub own_certificate: bool,
    pub health: Health,
    pub viewport: (u32, u32),
    pub login: Option<Signal>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Health {
    #[default]
    Responding,
    /// It waits for the server of the page that it is going to.
    Leaving,
    Busy,
    Crashed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialog {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum News {
    Downloaded(PathBuf),
    DownloadFailed(String, DownloadFailure),
    FileChooser,
}

impl News {
    pub fn is_of_download(&self) -> bool {
        matches!(self, Self::Downloaded(_) | Self::DownloadFailed(..))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum DownloadFailure {
    Interrupted,
    DiskFull,
    /// It outlasted the time that a closing browser waits.
    TooSlow,
    BrowserEnded,
}

/// What has gone wrong in the driven tab since the last report: the first few of each kind, and a count of the rest.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Faults {
    pub requests: Vec<Exchange>,
    pub more_requests: usize,
    pub errors: Vec<Message>,
    pub more_errors: usize,
    /// The hosts that the policy kept any of the agent's tabs from reaching.
    pub blocked: Vec<(String, Ban)>,
}
