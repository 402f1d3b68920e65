//! The entries of a tab's console and of its network log.

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub struct Log<T> {
    pub entries: Vec<T>,
    /// How many entries that belong here were dropped to make room.
    pub dropped: usize,
    /// How many are left out because they are of earlier documents.
    pub earlier: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub source: Source,
    pub level: Level,
    /// The values that were logged, each written out. The first may be a format.
    pub arguments: Vec<String>,
    /// Innermost first, through source maps.
    pub stack: Vec<StackFrame>,
    /// How many times in a row it came.
    pub count: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// The page called `console`.
    Console,
    /// The page threw, and nothing caught it.
    Uncaught,
    /// Chrome itself objects to something.
    Chrome,
    /// Chrome says that a request failed.
    Network,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    Debug,
    Log,
    Info,
    Warning,
    Error,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StackFrame {
    pub function: String,
    pub url: String,
    /// Counted from 1, as is the column.
    pub line: u32,
    pub column: u32,
    /// It is not the application's own code.
    pub library: bool,
}

/// A request with what came of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    pub number: u64,
    pub method: String,
    pub url: String,
    pub kind: ResourceKind,
    pub status: Option<u16>,
    /// Chrome's reason, if it ended for any but the page's own choice.
    pub failure: Option<String>,
    pub cancelled: bool,
    /// The start of the answer, kept only for an error's.
    pub body: Option<String>,
}

impl Exchange {
    pub fn has_failed(&self) -> bool {
        self.failure.is_some() || self.status.is_some_and(|status| status >= 400)
    }
}

/// In Chrome's spelling.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ResourceKind {
    Document,
    Fetch,
    #[serde(rename = "XHR")]
    Xhr,
    EventSource,
    WebSocket,
    Ping,
    Preflight,
    Script,
    Stylesheet,
    Image,
    Font,
    Media,
    #[default]
    #[serde(other)]
    Other,
}

impl ResourceKind {
    /// Whether it is a part of the page, and not a call that the page makes.
    pub fn is_asset(self) -> bool {
        matches!(
            self,
            Self::Script | Self::Stylesheet | Self::Image | Self::Font | Self::Media | Self::Other
        )
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ExchangeDetail {
    pub exchange: Exchange,
    pub request_headers: Vec<(String, String)>,
    pub request_body: Body,
    pub response_headers: Vec<(String, String)>,
    pub response_body: Body,
    /// Milliseconds from the start until the answer began, and until it ended.
    pub answered_after: Option<f64>,
    pub ended_after: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Body {
    Empty,
    Text(String),
    Binary {
        bytes: usize,
    },
    /// It has not arrived, was too large, or went with its page.
    NotKept,
}
