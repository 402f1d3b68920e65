//! A command as the model gives it, in agent-browser's words, read into a type.

mod arguments;
mod class;
pub mod keys;
mod parse;
mod paths;
mod table;
mod verbs;

use std::path::PathBuf;
use std::time::Duration;

pub use self::paths::{DOWNLOADS, Folders, SCREENSHOTS};
pub use self::verbs::{Step, read, usages};
use super::daemon::{Button, ColorScheme, Cookie, PictureFormat, Route, StorageArea};
use super::launcher::protocol::Extent;
use super::page::facts::Point;
use super::page::{Direction, Locator, Ref};
use super::url::Address;

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    Help,
    Close,
    Navigate(Navigation),
    Tab(TabCommand),
    /// Into this frame, or back to the main one.
    Frame(Option<Target>),
    Dialog(DialogCommand),
    /// Input for one element.
    Act(Target, Act),
    /// Input for wherever the pointer or the focus is.
    Input(Input),
    Read(Read, Window),
    Inspect(Inspection, Window),
    Capture(Capture),
    Wait(Condition, Option<Duration>),
    Set(Setting),
    Eval(String),
}

/// How a command names an element.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Ref(Ref),
    /// The best match.
    Best {
        locator: Locator,
        only_exact: bool,
    },
    /// The match at this index, which counts from the end if it is negative.
    Nth {
        selector: String,
        index: i32,
    },
}

/// Which part of a long text is wanted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    pub grep: Option<String>,
    /// Counted from 1.
    pub page: usize,
}

impl Window {
    pub const FIRST: Self = Self {
        grep: None,
        page: 1,
    };
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Navigation {
    Open(Address),
    Back,
    Forward,
    Reload,
}

/// A tab is named by its id or its label.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TabCommand {
    List,
    New {
        address: Address,
        label: Option<String>,
    },
    Switch(String),
    Close(Option<String>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DialogCommand {
    Accept(Option<String>),
    Dismiss,
    Status,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Act {
    Click(Button),
    DoubleClick,
    Hover,
    Focus,
    ScrollIntoView,
    Scroll(Direction, i32),
    DragTo(Target),
    Check(bool),
    Fill(String),
    Type(String),
    Select(Vec<String>),
    Upload(Vec<PathBuf>),
    /// A click, and the file that it brings is moved here.
    Download(Option<Destination>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    Press(keys::Chord),
    Type(String),
    InsertText(String),
    Scroll(Direction, i32),
    MoveMouse(Point),
    PressMouse(Button),
    ReleaseMouse(Button),
    Wheel { right: i32, down: i32 },
}

/// A question about the document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Read {
    Snapshot(Snapshot),
    Text(Option<Target>),
    Html(Option<Target>),
    Title,
    Url,
    Count(String),
    Property(Target, Property),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Snapshot {
    pub within: Option<Target>,
    pub controls_only: bool,
    pub urls: bool,
    pub deepest: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Property {
    Value,
    Attribute(String),
    Bounds,
    Styles,
    Visible,
    Enabled,
    Checked,
}

/// A question about how the page works.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Inspection {
    Console(Extent),
    Errors(Extent),
    Requests(Extent, RequestFilter),
    Request(WhichRequest),
    Accessibility {
        tags: Option<String>,
        within: Option<Target>,
    },
    Vitals,
    Cookies,
    Storage(StorageArea, Option<String>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WhichRequest {
    Numbered(u64),
    /// The current document's last whose URL holds this text.
    LastTo(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RequestFilter {
    /// Separated by commas.
    pub kinds: Option<String>,
    pub method: Option<String>,
    /// Such as `404`, `4xx` or `400-499`.
    pub status: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Capture {
    Screenshot(Screenshot),
    Pdf(Destination),
    State(Destination),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Screenshot {
    pub of: Option<Target>,
    pub to: Destination,
    pub format: PictureFormat,
    pub whole_page: bool,
    pub annotate: bool,
}

/// Where a file is to go.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Destination {
    pub path: PathBuf,
    pub is_in_task: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Condition {
    Pause(Duration),
    Element(Target, Presence),
    Text(String),
    Url(String),
    Load,
    Download,
    Script(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Visible,
    Hidden,
    Attached,
    Detached,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Setting {
    Viewport {
        width: u32,
        height: u32,
    },
    Device(String),
    ColorScheme(ColorScheme),
    Offline(bool),
    Route(Route),
    Unroute(Option<String>),
    Cookie(Cookie),
    ClearCookies,
    Storage {
        area: StorageArea,
        key: String,
        value: String,
    },
    ClearStorage(StorageArea),
    /// A relative path is one that `state save` took, or else the project's.
    LoadState(PathBuf),
}

impl Command {
    /// Whether it does to the page what a person could do.
    pub fn is_input(&self) -> bool {
        matches!(self, Self::Act(..) | Self::Input(_))
    }

    /// The text that it would put into the page.
    pub fn entered_text(&self) -> Option<&str> {
        match self {
            Self::Act(_, Act::Fill(text) | Act::Type(text))
            | Self::Input(Input::Type(text) | Input::InsertText(text))
            | Self::Dialog(DialogCommand::Accept(Some(text))) => Some(text),
            _ => None,
        }
    }
}
