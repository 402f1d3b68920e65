//! What core and `aus-launcher` say to each other, one JSON line each way.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::browser::handoff::detect::{Facts, Signal};
use crate::policy;
use crate::state::home::{Home, Place};
use crate::state::owner::{Owner, Task};

/// The launcher's first line of input: all it needs to know.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub home: Home,
    pub owner: Owner,
    pub task: Task,
    pub chrome: PathBuf,
    pub agent_browser: PathBuf,
    /// The profiles that would do, best first. The launcher takes the first that no other browser has.
    pub profiles: Vec<PathBuf>,
    pub visible: bool,
    /// False in diagnostic mode.
    pub prevent_focus: bool,
    pub policy: policy::Browser,
}

impl Plan {
    /// The agent-browser to run: the patched copy, made if need be, or in diagnostic mode the stock one.
    pub fn runtime(&self) -> anyhow::Result<PathBuf> {
        if !self.prevent_focus {
            return Ok(self.agent_browser.clone());
        }
        let cache = self.home.join(Place::Cache);
        crate::os::files::private_dir(&cache)?;
        Ok(aus_runtime_patch::patched_copy(
            &self.agent_browser,
            &cache.join("agent-browser"),
        )?)
    }
}

/// A request or its answer. A new request ends the one before it, whose answer may still arrive.
#[derive(Debug, Serialize, Deserialize)]
pub struct Numbered<T>(pub u64, pub T);

/// Each is answered with a `Result<_, String>` of the type named.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Waits until Chrome and the daemon are up, and ties their life to this connection: `()`.
    /// If they do not come up the launcher ends, and leaves the reason in a file.
    Hold,
    /// An action follows; watch what it causes, and vet the element it reaches: `()`.
    Arm(Intent),
    /// Waits for what the action caused: [`Sight`]. Unless `patient`, what a page does on its own gets little time.
    Settle { millis: u64, patient: bool },
    /// Reports without waiting: [`Sight`].
    Look,
    /// Waits until a download has ended, for at most this many milliseconds: [`Sight`].
    AwaitDownload(u64),
    /// This tab if it is open, else the driven one, without taking the holder's news: `Option<Page>`.
    Peek(Option<String>),
    /// While true, the daemon may touch no element that has left the page, nor a look-alike: `Option<Verdict>`.
    GuardRef(bool),
    /// Frees the daemon from whatever it waits for, and the driven page from a script that does not end.
    /// Whether a navigation was left to go on: `bool`.
    Abort { keep_navigation: bool },
    /// Makes this target the driven tab and shows it, without activation: `()`.
    Select(String),
    /// Closes each tab that neither is driven nor was opened by a page, and verifies the viewport: `()`.
    Tidy,
    /// The tool call has ended, and the idle time begins: `()`.
    Rest,
    /// The page is now the person's: `()`.
    Handoff,
    /// The recent requests, a line each: `Vec<String>`.
    Requests { clear: bool },
    /// Brings Chrome to the front; whether it got there: `bool`.
    Activate,
    /// Whether Chrome is in front, where that can be known: `Option<bool>`.
    Frontmost,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Intent {
    /// `click`, `fill`, `type`, `select`, `check` or `uncheck`: the actions that can seem to work and not.
    pub action: Option<String>,
    /// The text to enter, or the options to choose.
    pub values: Vec<String>,
    /// The element is named by a ref, so no look-alike may stand in for it.
    pub by_ref: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sight {
    pub page: Page,
    /// The targets of all tabs, in the order they were opened.
    pub tabs: Vec<String>,
    pub dialog: Option<Dialog>,
    /// What happened since the last sight.
    pub news: Vec<News>,
    /// What the action caused that had not ended when the wait did.
    pub unfinished: Option<String>,
    pub verdict: Option<Verdict>,
    /// What password and one-time-code fields have held.
    pub secrets: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub target: String,
    /// Changes whenever the tab gets a new document.
    pub document: u64,
    pub url: String,
    pub title: String,
    pub status: u16,
    /// Why the document is Chrome's error page.
    pub failure: Option<String>,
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

/// What the probe reports of one frame.
#[derive(Debug, Default, Deserialize)]
pub struct Probed {
    pub url: String,
    pub title: String,
    pub status: u16,
    pub viewport: (u32, u32),
    pub secrets: Vec<String>,
    pub facts: Facts,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialog {
    pub kind: String,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum News {
    Downloaded(PathBuf),
    DownloadFailed(String),
    PageError(String),
    FileChooser,
}

/// The launcher's word on an action, which outranks the daemon's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It did not work, for this reason.
    Refused(String),
    /// It is done, and what else the daemon would do is held back.
    Set,
    /// The page rewrote the value to this.
    Became(String),
    /// The value did not stick, and the field holds this.
    Holds(String),
}

/// Why a browser ended; the launcher's last word, kept in the owner's folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Closed,
    Idle,
    LeaseExpired,
    WindowClosed,
    Crashed,
}
