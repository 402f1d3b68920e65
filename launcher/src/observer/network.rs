//! The network log, and which requests an action is waiting on.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};

use aus_core::browser::url;
use serde_json::Value;

use super::{Tab, text};

const LOGGED: usize = 500;
const LONGEST_URL: usize = 500;

#[derive(Debug)]
struct Entry {
    id: String,
    request: String,
    outcome: String,
}

/// A request that the page's next state may depend on.
#[derive(Debug)]
pub struct Awaited {
    pub label: String,
    /// It came from the document that was acted on, and is no poll. Only such a request is worth a long wait.
    pub caused: bool,
    tab: String,
    loader: String,
}

#[derive(Debug, Default)]
pub struct Network {
    log: VecDeque<Entry>,
    pub awaited: HashMap<String, Awaited>,
    hasher: RandomState,
    /// The kinds of request seen during this action, and those seen while there was none: polls.
    seen: HashSet<u64>,
    polls: HashSet<u64>,
    armed: bool,
    new_document: bool,
}

impl Network {
    pub fn arm(&mut self) {
        (self.armed, self.new_document) = (true, false);
        self.seen.clear();
        self.awaited.clear();
    }

    pub fn disarm(&mut self) {
        self.armed = false;
    }

    /// The tab's document has gone, and with it every request but those of `loader`.
    pub fn forget_page(&mut self, tab: &str, loader: &Value) {
        self.awaited
            .retain(|_, request| request.tab != tab || *loader == request.loader);
        if !loader.is_null() {
            self.new_document = true;
            self.polls.clear();
            self.seen.clear();
        }
    }

    pub fn lines(&mut self, clear: bool) -> Vec<String> {
        if clear {
            self.log.clear();
        }
        self.log
            .iter()
            .map(|entry| format!("{} {}", entry.outcome, entry.request))
            .collect()
    }

    /// Returns whether a request to wait for began.
    pub fn see(&mut self, event: &str, params: &Value, tab: &mut Tab, is_driven: bool) -> bool {
        let id = params["requestId"].as_str().unwrap_or_default();
        match event {
            "requestWillBeSent" => {
                self.conclude(id, &params["redirectResponse"]["status"]);
                return self.begin(id, params, tab, is_driven);
            }
            "responseReceived" => {
                self.conclude(id, &params["response"]["status"]);
                if params["response"]["mimeType"] == "text/event-stream" {
                    self.awaited.remove(id);
                }
            }
            "loadingFinished" => drop(self.awaited.remove(id)),
            "loadingFailed" => {
                self.awaited.remove(id);
                self.conclude(id, &params["errorText"]);
                if params["type"] == "Document"
                    && params["canceled"] != true
                    && tab.stage == super::Stage::Started
                {
                    tab.failure = Some(text(&params["errorText"]));
                }
            }
            _ => {}
        }
        false
    }

    /// Chrome drops a navigation whose answer is a file a moment before it begins the download.
    pub fn became_download(&self, failure: &Value) -> bool {
        let answered = |entry: &Entry| failure["requestId"] == entry.id && entry.outcome == "200";
        failure["type"] == "Document"
            && failure["canceled"] == true
            && self.log.iter().rev().any(answered)
    }

    fn conclude(&mut self, id: &str, outcome: &Value) {
        if !outcome.is_null()
            && let Some(entry) = self.log.iter_mut().rev().find(|entry| entry.id == id)
        {
            entry.outcome = outcome
                .as_str()
                .map_or_else(|| outcome.to_string(), str::to_owned);
        }
    }

    fn begin(&mut self, id: &str, params: &Value, tab: &Tab, is_driven: bool) -> bool {
        let request = &params["request"];
        let (method, address) = (
            request["method"].as_str().unwrap_or_default(),
            request["url"].as_str().unwrap_or_default(),
        );
        if !address.starts_with("http") {
            return false;
        }
        let kind = params["type"].as_str().unwrap_or_default();
        if self.log.len() == LOGGED {
            self.log.pop_front();
        }
        let shown = if address.len() > LONGEST_URL {
            url::bare(address)
        } else {
            address
        };
        self.log.push_back(Entry {
            id: id.to_owned(),
            request: format!("{method} {shown} {kind}"),
            outcome: "pending".to_owned(),
        });

        // Images and fonts do not change what a page says, and a worker (which has no loader) ends unseen.
        if !is_driven
            || !matches!(kind, "Fetch" | "XHR" | "Script" | "Stylesheet")
            || params["loaderId"] == ""
        {
            return false;
        }
        let key = self.hasher.hash_one((
            method,
            timeless(address),
            request["postData"].as_str().map(timeless),
        ));
        if !self.armed {
            if self.polls.len() < LOGGED {
                self.polls.insert(key);
            }
            return false;
        }
        let is_first = self.seen.insert(key);
        if is_first {
            let (label, caused) = (
                format!("{method} {}", url::bare(address)),
                !self.new_document && !self.polls.contains(&key),
            );
            self.awaited.insert(
                id.to_owned(),
                Awaited {
                    label,
                    caused,
                    tab: tab.target.clone(),
                    loader: text(&params["loaderId"]),
                },
            );
        }
        is_first
    }
}

/// The text without its long numbers, which are the time stamps by which polls defeat caches.
fn timeless(text: &str) -> Vec<&[u8]> {
    text.as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .filter(|run| run.len() < 9 || !run[0].is_ascii_digit())
        .collect()
}
