//! What a step can report. Text from a page is not yet masked, unless a variant says so.

use std::path::PathBuf;

use super::excerpt::Position;
use crate::browser::daemon::answers::Device;
use crate::browser::launcher::report::{Dialog, Faults, Health, News, Page, TabNumber};
use crate::browser::page::facts::{Bounds, Changes, ScrollPosition};
use crate::browser::page::{Direction, Node};
use crate::tools::Image;

#[derive(Debug)]
pub enum Event {
    /// The step worked, and has nothing more to say.
    Done(&'static str),
    Failed {
        verb: &'static str,
        error: anyhow::Error,
        /// Counted from 1.
        step: usize,
        steps: usize,
    },
    /// A sentence from outside the page, such as a handoff's.
    Notice(String),
    Help,
    Closed,
    /// `close` left the browser open for the person.
    KeptOpen,
    /// The browser that the model last used had gone, for this reason.
    Restarted(String),
    /// Another agent has the profile, which is the project's or else the task's.
    OwnProfile {
        of_project: bool,
    },

    Navigated(Page),
    SwitchedTo(Page),
    Became(Health),
    TabOpened {
        tab: TabNumber,
        /// Given if the agent stays where it is.
        url: Option<String>,
    },
    TabClosed(TabNumber),
    TabListed {
        page: Page,
        label: Option<String>,
        is_current: bool,
    },
    Dialog(Option<Dialog>),
    News(News),
    /// What went wrong in the page at this URL.
    Faults(Faults, String),
    Unfinished(String),
    Changes {
        changes: Changes,
        /// The values that the call itself entered are left out.
        has_entered: bool,
    },

    Chose(&'static str, Box<Node>),
    /// A read took the first of so many equal matches.
    FirstOf(usize),
    /// The page rewrote a value, which is masked.
    Reformatted(&'static str, String),
    DropDownFocused,
    Scrolled {
        direction: Direction,
        position: Option<ScrollPosition>,
        has_moved: bool,
    },
    Emulating(Device),

    /// One page of a masked text.
    Text {
        verb: &'static str,
        text: String,
        position: Position,
    },
    Empty(&'static str),
    NothingMatches {
        needle: String,
        complete: bool,
    },
    Fact(&'static str, Fact),
    /// What a log does not show.
    LogOmits {
        dropped: usize,
        earlier: usize,
    },
    NoFindings(&'static str),

    Saved(PathBuf),
    MovedTo(PathBuf),
    DownloadIsIn(PathBuf),
    /// `shrunk` is how many CSS pixels one of its own stands for.
    Picture {
        image: Image,
        shrunk: f64,
    },
}

#[derive(Debug, Clone, Copy)]
pub enum Fact {
    Truth(bool),
    Count(usize),
    Bounds(Bounds),
}
