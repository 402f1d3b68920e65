//! A tab's console: what its pages logged and threw, and what Chrome said of them.

use std::sync::LazyLock;

use aus_core::browser::launcher::logs::{Level, Log, Message, Source, StackFrame};
use aus_core::browser::launcher::protocol::Extent;
use aus_core::browser::quote::cut;
use regex::Regex;
use serde_json::Value;

use super::bounded::{self, Bounded};
use super::network::is_pages_own;
use crate::cdp::SessionId;
use crate::cdp::events::{LogEntry, RuntimeEvent};
use crate::cdp::runtime::{CallFrame, ExceptionDetails, Preview, RemoteObject, StackTrace};

const LONGEST_TEXT: usize = 4000;
const MOST_ARGUMENTS: usize = 12;
const MOST_FRAMES: usize = 30;

#[derive(Debug, Clone)]
pub struct Entry {
    pub message: Message,
    pub session: SessionId,
    /// The arguments that have more in them than their text says, each by its place and with its remote object.
    pub objects: Vec<(usize, String)>,
    document: u64,
    /// It is to be reported unasked, and has not been yet.
    is_news: bool,
}

impl bounded::Entry for Entry {
    const MOST: usize = 1000;
    const MOST_THAT_MATTER: usize = 500;

    fn document(&self) -> u64 {
        self.document
    }

    fn matters(&self) -> bool {
        self.message.level == Level::Error
    }
}

#[derive(Debug, Default)]
pub struct ConsoleLog(Bounded<Entry>);

impl ConsoleLog {
    pub(super) fn see(&mut self, event: RuntimeEvent, document: u64, session: &SessionId) {
        let (source, level, values, stack) = match event {
            RuntimeEvent::ConsoleCalled {
                method,
                args,
                stack_trace,
            } => {
                let Some(level) = level_of(&method) else {
                    return;
                };
                let has_stack = level == Level::Error || method == "trace";
                (
                    Source::Console,
                    level,
                    args,
                    frames_of(stack_trace.filter(|_| has_stack)),
                )
            }
            RuntimeEvent::ExceptionThrown { exception_details } => {
                let (thrown, stack) = exception(*exception_details);
                (Source::Uncaught, Level::Error, vec![thrown], stack)
            }
            RuntimeEvent::ChromeLogged { entry } => {
                let Some((source, level, text)) = chromes(entry) else {
                    return;
                };
                (source, level, vec![plain(text)], Vec::new())
            }
            _ => return,
        };
        let mut entry = Entry {
            message: Message {
                source,
                level,
                arguments: Vec::new(),
                stack,
                count: 1,
            },
            session: session.clone(),
            objects: Vec::new(),
            document,
            is_news: level == Level::Error && source != Source::Network,
        };
        for value in values.into_iter().take(MOST_ARGUMENTS) {
            entry.add(value);
        }
        match self.0.entries.back_mut() {
            Some(last) if last.is_repeated_by(&entry) => {
                last.message.count += 1;
                last.is_news = entry.is_news;
            }
            _ => self.0.push(entry),
        }
    }

    pub fn read(&mut self, extent: Extent, document: u64, only_errors: bool) -> Log<Entry> {
        let is_wanted = |entry: &Entry| !only_errors || entry.message.level == Level::Error;
        self.0.read(extent, document, is_wanted, Entry::clone)
    }

    /// The errors that have not been reported, each once, and the page's own `console.error` last.
    pub fn take_news(&mut self) -> Vec<Entry> {
        let mut news: Vec<Entry> = Vec::new();
        for entry in self.0.entries.iter_mut().filter(|entry| entry.is_news) {
            entry.is_news = false;
            if !news
                .iter()
                .any(|known| known.message.arguments == entry.message.arguments)
            {
                news.push(entry.clone());
            }
        }
        news.sort_by_key(|entry| entry.message.source == Source::Console);
        news
    }
}

impl Entry {
    fn add(&mut self, value: RemoteObject) {
        let mut text = value.text();
        if value.subtype.as_deref() == Some("error") {
            let (words, stack) = split_stack(&text);
            text = words;
            // Where it was made says more than where it was logged or thrown again.
            if !stack.is_empty() {
                self.message.stack = stack;
            }
        } else if let (Some(preview), Some(object)) = (&value.preview, value.object_id) {
            let is_array = value.subtype.as_deref() == Some("array");
            let is_plain = is_array || text == "Object";
            if is_plain {
                text = previewed(preview, is_array);
            }
            if !(is_plain && is_whole(preview)) {
                self.objects.push((self.message.arguments.len(), object));
            }
        }
        self.message.arguments.push(cut(&text, LONGEST_TEXT));
    }

    fn is_repeated_by(&self, next: &Self) -> bool {
        let (ours, theirs) = (&self.message, &next.message);
        let says_the_same = (ours.source, ours.level, &ours.arguments)
            == (theirs.source, theirs.level, &theirs.arguments);
        says_the_same && self.document == next.document && next.objects.is_empty()
    }
}

/// Nothing for a call that prints nothing.
fn level_of(method: &str) -> Option<Level> {
    match method {
        "error" | "assert" => Some(Level::Error),
        "warning" => Some(Level::Warning),
        "info" => Some(Level::Info),
        "debug" => Some(Level::Debug),
        "clear" | "endGroup" | "profile" | "profileEnd" => None,
        _ => Some(Level::Log),
    }
}

fn plain(text: String) -> RemoteObject {
    RemoteObject {
        value: text.into(),
        ..RemoteObject::default()
    }
}

fn chromes(entry: LogEntry) -> Option<(Source, Level, String)> {
    let level = match entry.level.as_str() {
        "error" => Level::Error,
        "warning" => Level::Warning,
        _ => return None,
    };
    // Chrome says this of our own scripts too, in each frame whose sandbox allows none.
    if entry.text.starts_with("Blocked script execution") {
        return None;
    }
    match entry.url {
        Some(url) if url.starts_with("http") && !is_pages_own(&url) => None,
        Some(url) if entry.source == "network" && entry.network_request_id.is_some() => {
            Some((Source::Network, level, format!("{} {url}", entry.text)))
        }
        _ => Some((Source::Chrome, level, entry.text)),
    }
}

/// A script that cannot be parsed has a place, and no stack.
fn exception(details: ExceptionDetails) -> (RemoteObject, Vec<StackFrame>) {
    let ExceptionDetails {
        text,
        url,
        line_number,
        column_number,
        exception,
        stack_trace,
    } = details;
    let place = CallFrame {
        function_name: String::new(),
        url,
        line_number,
        column_number,
    };
    let trace = stack_trace.unwrap_or(StackTrace {
        call_frames: vec![place],
    });
    (
        exception.unwrap_or_else(|| plain(text)),
        frames_of(Some(trace)),
    )
}

/// Our own scripts have no URL, and so leave no frames.
fn frames_of(trace: Option<StackTrace>) -> Vec<StackFrame> {
    let from_one = |number: i64| u32::try_from(number + 1).unwrap_or(1);
    let frames = trace
        .into_iter()
        .flat_map(|trace| trace.call_frames)
        .filter(|frame| !frame.url.is_empty());
    let frames = frames.take(MOST_FRAMES).map(|frame| StackFrame {
        function: frame.function_name,
        url: cut(&frame.url, LONGEST_TEXT),
        line: from_one(frame.line_number),
        column: from_one(frame.column_number),
        library: false,
    });
    frames.collect()
}

/// An error's description, as its words and its frames.
fn split_stack(description: &str) -> (String, Vec<StackFrame>) {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:async )?(?:(.*) \()?([a-z-]+:/[^ ]+):([0-9]+):([0-9]+)\)?$")
            .expect("the pattern is valid")
    });
    let mut parts = description.split("\n    at ");
    let words = parts.next().unwrap_or_default().to_owned();
    let frames = parts.filter_map(|line| {
        let found = FRAME.captures(line)?;
        Some(StackFrame {
            function: found.get(1).map_or("", |name| name.as_str()).to_owned(),
            url: cut(&found[2], LONGEST_TEXT),
            line: found[3].parse().ok()?,
            column: found[4].parse().ok()?,
            library: false,
        })
    });
    (words, frames.take(MOST_FRAMES).collect())
}

/// Chrome shortens a long text in a preview with an ellipsis.
fn is_whole(preview: &Preview) -> bool {
    let is_flat = preview
        .properties
        .iter()
        .all(|it| it.kind != "object" && !it.value.contains('…'));
    is_flat && !preview.overflow
}

fn previewed(preview: &Preview, is_array: bool) -> String {
    let members = preview.properties.iter().map(|property| {
        let value = match property.kind.as_str() {
            "string" => Value::from(property.value.as_str()).to_string(),
            "function" | "accessor" => property.kind.clone(),
            _ => property.value.clone(),
        };
        if is_array {
            value
        } else {
            format!("{}: {value}", property.name)
        }
    });
    let members = members
        .chain(preview.overflow.then(|| "…".to_owned()))
        .collect::<Vec<_>>()
        .join(", ");
    if is_array {
        format!("[{members}]")
    } else {
        format!("{{{members}}}")
    }
}
