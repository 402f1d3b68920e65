//! What is really happening in Chrome, kept up to date from its events: tabs, navigations, dialogs and downloads.

mod downloads;
mod network;
mod tab;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use aus_core::browser::mask;
use aus_core::browser::wire::{Dialog, News};
use serde_json::Value;

use self::downloads::Downloads;
pub use self::network::Network;
pub use self::tab::{Stage, Tab};
use crate::page::{self, Kind};

const MOST_ERRORS: usize = 3;
const MOST_SECRETS: usize = 64;

/// What the relay must do about an event.
pub enum Effect {
    Attached {
        session: String,
        kind: Kind,
    },
    /// Some page can no longer answer.
    Blocked(&'static str),
    LastTabClosed,
}

#[derive(Debug)]
pub struct Observer {
    pub tabs: Vec<Tab>,
    pub driven: Option<String>,
    /// The tab of each session, those of its frames too.
    sessions: HashMap<String, String>,
    pub network: Network,
    downloads: Downloads,
    pub news: Vec<News>,
    pub typed_secrets: Vec<String>,
    /// Counts the documents of all tabs, so that none shares a number.
    documents: u64,
    /// Counts all that an action may have caused; while it stands still, nothing has.
    pub activity: u64,
    /// The tabs and downloads that the action has asked for, less those that have begun. Either may be seen first.
    pub tabs_due: i32,
    pub downloads_due: i32,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

impl Observer {
    pub fn new(downloads: PathBuf) -> Self {
        Self {
            tabs: Vec::new(),
            driven: None,
            sessions: HashMap::new(),
            network: Network::default(),
            downloads: Downloads::new(downloads),
            news: Vec::new(),
            typed_secrets: Vec::new(),
            documents: 0,
            activity: 0,
            tabs_due: 0,
            downloads_due: 0,
        }
    }

    pub fn downloads(&self) -> &Path {
        self.downloads.folder()
    }

    /// The name of a download that began during the action and has not ended.
    pub fn downloading(&self) -> Option<&str> {
        self.downloads.awaited()
    }

    pub fn tab(&self, target: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.target == target)
    }

    pub fn tab_of(&self, session: &str) -> Option<&Tab> {
        self.tab(self.sessions.get(session)?)
    }

    pub fn driven_tab(&self) -> Option<&Tab> {
        self.driven
            .as_deref()
            .and_then(|target| self.tab(target))
            .or(self.tabs.first())
    }

    /// A dialog stops its renderer, which other tabs may share, so any one counts.
    pub fn dialog(&self) -> Option<&Dialog> {
        self.tabs.iter().find_map(|tab| tab.dialog.as_ref())
    }

    pub fn dialog_session(&self) -> Option<&str> {
        self.tabs
            .iter()
            .find(|tab| tab.dialog.is_some())
            .map(|tab| tab.session.as_str())
    }

    /// Why a session cannot answer, if that is known.
    pub fn blocked(&self, session: &str) -> Option<&'static str> {
        if self.dialog().is_some() {
            Some("a dialog is open")
        } else {
            self.tab_of(session)
                .is_none()
                .then_some("the tab has closed")
        }
    }

    /// An action begins. What was still going on is not its doing, and is not waited for again.
    pub fn arm(&mut self) {
        for tab in &mut self.tabs {
            tab.stage = Stage::Done;
            tab.loading_frames.clear();
        }
        (self.tabs_due, self.downloads_due) = (0, 0);
        self.network.arm();
        self.downloads.arm();
    }

    pub fn see(&mut self, method: &str, params: &str, session: Option<&str>) -> Option<Effect> {
        let (domain, event) = method.split_once('.')?;
        let is_noise = matches!(event, "dataReceived" | "consoleAPICalled")
            || event.ends_with("ExtraInfo")
            || event.starts_with("webSocket");
        if is_noise || matches!(domain, "DOM" | "Accessibility") {
            return None;
        }
        let params: Value = serde_json::from_str(params).ok()?;
        match domain {
            "Target" => return self.see_target(event, &params, session),
            "Browser" => {
                self.activity += u64::from(event == "downloadWillBegin");
                self.downloads_due -= i32::from(event == "downloadWillBegin");
                self.news.extend(self.downloads.see(event, &params));
                return None;
            }
            _ => {}
        }
        let session = session?;
        let target = self.sessions.get(session)?;
        let is_driven = self.driven_tab().is_some_and(|tab| tab.target == *target);
        let tab = self.tabs.iter_mut().find(|tab| tab.target == *target)?;
        match (domain, event) {
            ("Network", _) => {
                self.downloads_due += i32::from(
                    event == "loadingFailed"
                        && params["requestId"] != tab.loader
                        && self.network.became_download(&params),
                );
                self.activity += u64::from(self.network.see(event, &params, tab, is_driven));
            }
            ("Runtime", "bindingCalled") if params["name"] == page::DOWNLOAD => {
                self.downloads_due += 1;
            }
            ("Page", "windowOpen") => self.tabs_due += 1,
            ("Runtime", "exceptionThrown") if is_driven && session == tab.session => {
                self.page_error(&params["exceptionDetails"]);
            }
            ("Runtime", "bindingCalled") if params["name"] == page::SECRET => {
                self.secret(text(&params["payload"]));
            }
            ("Runtime", _) => tab.see_world(event, &params, session),
            ("Page", "javascriptDialogOpening") => {
                tab.dialog = Some(Dialog {
                    kind: text(&params["type"]),
                    message: text(&params["message"]),
                });
                return Some(Effect::Blocked("a dialog is open"));
            }
            ("Page", "javascriptDialogClosed") => tab.dialog = None,
            ("Page", "fileChooserOpened") => self.news.push(News::FileChooser),
            ("Page", "frameNavigated") if params["frame"]["id"] == *tab.target => {
                self.documents += 1;
                self.activity += 1;
                tab.commit(&params["frame"], self.documents);
                self.network
                    .forget_page(&tab.target, &params["frame"]["loaderId"]);
            }
            ("Page", _) => self.activity += u64::from(tab.see_loading(event, &params, session)),
            _ => {}
        }
        None
    }

    fn see_target(&mut self, event: &str, params: &Value, parent: Option<&str>) -> Option<Effect> {
        let info = &params["targetInfo"];
        let target = info["targetId"]
            .as_str()
            .or(params["targetId"].as_str())
            .unwrap_or_default();
        let tab = self.tabs.iter_mut().find(|tab| tab.target == target);
        match (event, tab) {
            ("attachedToTarget", None) => {
                let (session, url) = (text(&params["sessionId"]), text(&info["url"]));
                let owner = parent.and_then(|parent| self.sessions.get(parent)).cloned();
                let kind = match (info["type"].as_str(), owner) {
                    (Some("page"), _)
                        if !url.starts_with("devtools:") && info["subtype"].is_null() =>
                    {
                        let has_opener = info["openerId"].is_string();
                        // A popup has no URL until its first navigation commits.
                        let stage = if url.is_empty() {
                            Stage::Requested
                        } else {
                            Stage::Done
                        };
                        self.sessions.insert(session.clone(), target.to_owned());
                        self.tabs.push(Tab {
                            target: target.to_owned(),
                            session: session.clone(),
                            url,
                            has_opener,
                            stage,
                            ..Tab::default()
                        });
                        self.activity += 1;
                        self.tabs_due -= 1;
                        Kind::Tab
                    }
                    (Some("iframe"), Some(owner)) => {
                        self.sessions.insert(session.clone(), owner);
                        Kind::Frame
                    }
                    _ => Kind::Other,
                };
                return Some(Effect::Attached { session, kind });
            }
            ("detachedFromTarget", _) => {
                let session = params["sessionId"].as_str()?;
                self.sessions.remove(session)?;
                self.tabs.retain(|tab| tab.session != session);
                for tab in &mut self.tabs {
                    tab.worlds.retain(|_, (of, _)| of != session);
                }
                self.network.forget_page(target, &Value::Null);
                return Some(if self.tabs.is_empty() {
                    Effect::LastTabClosed
                } else {
                    Effect::Blocked("the tab has closed")
                });
            }
            ("targetInfoChanged", Some(tab)) => {
                (tab.url, tab.title) = (text(&info["url"]), text(&info["title"]));
            }
            ("targetCrashed", Some(tab)) => {
                (tab.crashed, tab.stage, tab.dialog) = (true, Stage::Done, None);
            }
            _ => {}
        }
        None
    }

    fn page_error(&mut self, details: &Value) {
        let thrown = &details["exception"];
        let said = thrown["description"]
            .as_str()
            .or(thrown["value"].as_str())
            .or(details["text"].as_str());
        let error = News::PageError(
            said.and_then(|said| said.lines().next())
                .unwrap_or_default()
                .to_owned(),
        );
        let errors = self
            .news
            .iter()
            .filter(|news| matches!(news, News::PageError(_)))
            .count();
        if errors < MOST_ERRORS && !self.news.contains(&error) {
            self.news.push(error);
        }
    }

    /// Each keystroke reports the field again, so only the longest of a run is kept.
    fn secret(&mut self, value: String) {
        if value.len() < mask::SHORTEST
            || self
                .typed_secrets
                .last()
                .is_some_and(|last| last.starts_with(&value))
        {
            return;
        }
        self.typed_secrets
            .pop_if(|last| value.starts_with(last.as_str()));
        if self.typed_secrets.len() == MOST_SECRETS {
            self.typed_secrets.remove(0);
        }
        self.typed_secrets.push(value);
    }
}
