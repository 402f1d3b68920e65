//! What core asks `aus-launcher` on the control socket, one JSON line each way.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::report::{FrameId, TargetId};
use crate::browser::page::facts::Obstacle;
use crate::browser::page::{Query, Ref};
use crate::state::owner::AgentId;

/// A request or its answer. A new request ends the one before it, whose answer may still arrive.
#[derive(Debug, Serialize, Deserialize)]
pub struct Numbered<T>(pub u64, pub T);

/// Each is answered with a `Result<_, String>` of the type named.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Waits until Chrome and the daemon are up, and ties their life to this connection: `()`.
    /// If they do not come up the launcher ends, and leaves the reason in a file.
    Hold { first_ref: Ref },
    /// What follows is this agent's, and is about this tab, which is shown without activation: `()`.
    Drive {
        agent: Option<AgentId>,
        tab: Option<TargetId>,
    },
    /// Selectors and reads keep to this frame, or else to the main one: `()`.
    ScopeTo(Option<FrameId>),
    /// The tool call has ended, and with it any action. The idle time begins: `()`.
    Rest,

    /// A query for the page model. `secrets` is a pattern of what no search may find: [`PageAnswer`].
    Ask {
        query: Query,
        secrets: Option<String>,
    },
    /// Runs a script in the page's own world: `Result<Value, String>`, the error being what it threw.
    Evaluate(String),

    /// An action follows; watch what it causes. False if its document has gone: `bool`.
    Arm(ActionKind),
    /// What became of the press that was last aimed, if any frame saw it: `Option<Press>`.
    Pressed,
    /// Gives files to this field, or else to the chooser that the action opens: [`Delivery`].
    GiveFiles {
        field: Option<Ref>,
        files: Vec<PathBuf>,
    },
    /// Whether the page takes the pointer for a finger: `()`.
    EmulateTouch(bool),
    /// Waits for what the action caused: `Report`. Unless `patient`, what a page does on its own gets little time.
    Settle {
        millis: u64,
        patient: bool,
        next: Next,
    },
    /// Waits until a download has ended: `Report`.
    AwaitDownload { millis: u64 },
    /// Waits until a tab that was told to close has done so: `()`.
    AwaitClosed(TargetId),
    /// Reports without waiting, and ends the last action unless another is next: `Report`.
    Look(Next),
    /// Frees the daemon from whatever it waits for, and the driven page from a script that does not end.
    /// Whether a navigation was left to go on: `bool`.
    Abort { keep_navigation: bool },

    /// `Log<Message>`.
    Console { extent: Extent, only_errors: bool },
    /// `Log<Exchange>`.
    Requests(Extent),
    /// The request of this number: `Option<ExchangeDetail>`.
    RequestDetail(u64),

    /// This tab if it is open, else the driven one, without taking anybody's news: `Option<Page>`.
    Peek(Option<TargetId>),
    /// Shows a tab, without activation: `()`.
    Show(TargetId),
    /// Closes this agent's tabs, and with the last tab the browser: `()`.
    CloseTabs(Option<AgentId>),
    /// If downloads are running, the browser closes after them unless it is used again. Their names: `Vec<String>`.
    FinishDownloads,
    /// Whether any agent but this one has tabs: `bool`.
    IsShared(Option<AgentId>),
    /// Closes each tab that neither is driven nor was opened by a page, and verifies the viewport: `()`.
    Tidy,
    /// The page is the person's until the next `Drive`, and nothing of it is logged: `()`.
    Handoff,
    /// Brings Chrome to the front; whether it got there: `bool`.
    Activate,
    /// Whether Chrome is in front, where that can be known: `Option<bool>`.
    Frontmost,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PageAnswer<T> {
    pub answer: Result<T, Obstacle>,
    /// The first number that no element has yet.
    pub next_ref: Ref,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum ActionKind {
    /// Pointer, keys or a script, for this document and no other.
    Input {
        document: u64,
        element: Option<Ref>,
        /// The number under which the page's changes will be asked for.
        watch: Option<u64>,
    },
    /// One that does not need the page to answer, such as a navigation.
    Browser,
    /// The answer to a dialog, after which the action that opened it goes on.
    Resume,
}

/// What follows a report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Next {
    /// An action, at once. The page is not searched for a login, and the last action ends when that one begins.
    Action,
    Anything,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Delivery {
    Delivered,
    NoChooser,
    TakesOneFile,
}

/// Which part of a log is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    ThisDocument,
    AllDocuments,
    /// None, and the log is emptied.
    Clear,
}
