//! Which of the driven tab's requests an action is to wait for, and which are the page's own polling.
//!
//! A request is a poll only on evidence: its like was made twice while no action was under way, was still open when
//! the action began, or has been repeating for seconds. Everything else is the application at work.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use aus_core::browser::launcher::logs::ResourceKind;
use aus_core::browser::launcher::report::FrameId;
use aus_core::browser::url;

use super::sockets::{Sockets, Traffic};
use crate::cdp::SessionId;
use crate::cdp::events::{NavigatedFrame, Request, RequestSent};

/// Requests of one shape that go on for longer than this will go on for ever.
const LONGEST_SERIES: Duration = Duration::from_secs(3);
/// So many in a series show that it is one.
const SERIES: usize = 4;
const MOST_REMEMBERED: usize = 2000;

#[derive(Debug)]
pub struct Open {
    pub label: String,
    pub session: SessionId,
    pub frame: Option<FrameId>,
    pub wait: Wait,
    loader: String,
    key: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// It is not the action's doing.
    No,
    /// It may be: it is a poll's next turn, or part of a page's loading.
    Briefly,
    /// The document that was acted on made it.
    Fully,
}

#[derive(Debug, Default)]
pub struct Awaited {
    /// By Chrome's id.
    open: HashMap<String, Open>,
    hasher: RandomState,
    /// How often each key has been seen with no action under way.
    idle: HashMap<u64, usize>,
    /// When each shape was first seen in this action, and how often since.
    series: HashMap<u64, (Instant, usize)>,
    /// The polls that have had a turn since the application's last request, which a next turn could show the effect of.
    polled: HashSet<u64>,
    sockets: Sockets,
    is_armed: bool,
    is_new_document: bool,
}

impl Awaited {
    pub fn arm(&mut self) {
        (self.is_armed, self.is_new_document) = (true, false);
        self.series.clear();
        self.polled.clear();
        self.sockets.arm();
        for request in self.open.values_mut() {
            request.wait = Wait::No;
            self.idle.insert(request.key, 2);
        }
    }

    /// The action that a dialog held up goes on.
    pub fn resume(&mut self) {
        self.is_armed = true;
    }

    /// Another tab is driven. If a press led there, what it does as it loads is still the action's doing.
    pub(super) fn turn_away(&mut self) {
        *self = Self {
            is_armed: true,
            is_new_document: true,
            ..Self::default()
        };
    }

    pub fn disarm(&mut self) {
        self.is_armed = false;
    }

    /// The requests that are waited for.
    pub fn requests(&self) -> impl Iterator<Item = &Open> {
        self.open
            .values()
            .filter(|request| request.wait != Wait::No)
    }

    pub fn forget(&mut self, is_gone: impl Fn(&Open) -> bool) {
        self.open.retain(|_, request| !is_gone(request));
    }

    /// A frame's document has gone, and its requests with it.
    pub(super) fn leave_document(&mut self, frame: &NavigatedFrame, is_main: bool) {
        self.forget(|request| {
            (is_main || request.frame.as_ref() == Some(&frame.id))
                && request.loader != frame.loader_id
        });
        if is_main {
            self.is_new_document = true;
            self.idle.clear();
            self.series.clear();
            self.sockets = Sockets::default();
        }
    }

    /// Whether a request's failure would be news of the action.
    pub(super) fn is_caused(&self, sent: &RequestSent) -> bool {
        self.is_armed && !self.is_poll(self.key(&sent.request))
    }

    /// Returns whether the request is waited for.
    pub(super) fn begin(&mut self, sent: &RequestSent, session: &SessionId) -> bool {
        use ResourceKind::{EventSource, Fetch, Script, Stylesheet, Xhr};
        // Images and fonts do not change what a page says, and a worker (which has no loader) ends unseen.
        let matters = matches!(sent.kind, Fetch | Xhr | EventSource | Script | Stylesheet)
            && !sent.loader_id.is_empty();
        if !matters || self.open.len() >= MOST_REMEMBERED {
            return false;
        }
        let key = self.key(&sent.request);
        let wait = match self.wait_for(&sent.request, key) {
            // A server may send nothing at all until its first event.
            Wait::Briefly if sent.kind == EventSource => Wait::No,
            Wait::Fully if sent.kind == EventSource => Wait::Briefly,
            wait => wait,
        };
        let request = Open {
            label: format!("{} {}", sent.request.method, url::bare(&sent.request.url)),
            session: session.clone(),
            frame: sent.frame_id.clone(),
            loader: sent.loader_id.clone(),
            wait,
            key,
        };
        self.open.insert(sent.request_id.clone(), request);
        wait != Wait::No
    }

    pub(super) fn end(&mut self, request: &str) {
        self.open.remove(request);
    }

    /// An event stream may never end. One that the action asked for may be its answer, and gets a little time.
    pub(super) fn became_stream(&mut self, request: &str) {
        match self.open.get_mut(request) {
            Some(open) if open.wait != Wait::No && !self.is_new_document => {
                open.wait = Wait::Briefly;
            }
            _ => self.end(request),
        }
    }

    /// Returns whether the traffic is the action's doing.
    pub(super) fn see_socket(&mut self, id: String, traffic: Traffic) -> bool {
        self.sockets.see(id, traffic, self.is_armed, Instant::now())
    }

    /// When the wait for messages on a WebSocket will end, unless more arrive.
    pub fn messages_until(&self) -> Option<Instant> {
        self.sockets.awaited_until(Instant::now())
    }

    fn wait_for(&mut self, request: &Request, key: u64) -> Wait {
        if self.idle.len() >= MOST_REMEMBERED {
            self.idle.clear();
        }
        if !self.is_armed {
            *self.idle.entry(key).or_default() += 1;
            return Wait::No;
        }
        if self.is_poll(key) {
            return if self.polled.insert(key) {
                Wait::Briefly
            } else {
                Wait::No
            };
        }
        let shape = self
            .hasher
            .hash_one((&request.method, without_numbers(&request.url, 1)));
        let (since, count) = self.series.entry(shape).or_insert((Instant::now(), 0));
        *count += 1;
        if *count > SERIES && since.elapsed() > LONGEST_SERIES {
            self.idle.insert(key, 2);
            return Wait::No;
        }
        self.polled.clear();
        if self.is_new_document {
            Wait::Briefly
        } else {
            Wait::Fully
        }
    }

    fn is_poll(&self, key: u64) -> bool {
        self.idle.get(&key).is_some_and(|times| *times >= 2)
    }

    /// The same for each turn of a poll, which may put a time stamp in its query or its body.
    fn key(&self, request: &Request) -> u64 {
        const STAMP_DIGITS: usize = 9;
        let (path, query) = request.url.split_once('?').unwrap_or((&request.url, ""));
        let body = request.post_data.as_deref().unwrap_or_default();
        let stampless = [query, body].map(|text| without_numbers(text, STAMP_DIGITS));
        self.hasher.hash_one((&request.method, path, stampless))
    }
}

/// The text without its runs of so many digits or more.
fn without_numbers(text: &str, digits: usize) -> Vec<&[u8]> {
    text.as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .filter(|run| run.len() < digits || !run[0].is_ascii_digit())
        .collect()
}
