//! Keeps up with the browser, and tells the model in a line each what has happened.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Map;

use super::Run;
use crate::browser::reply::{cut, quote};
use crate::browser::wire::{Dialog, Health, News, Page, Request, Sight, Verdict};

/// What a step needs to know of what it was told.
pub(super) struct Seen {
    pub verdict: Option<Verdict>,
    pub dialog: Option<Dialog>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tab {
    active: bool,
    #[serde(rename = "tabId")]
    id: String,
    target_id: String,
    url: String,
}

impl Run<'_> {
    /// Asks the launcher for a sight and reports it. The daemon follows a popup, and then so does this.
    /// `sound` makes it ask the daemon in any case, to learn that it still answers.
    pub(super) fn observe(&mut self, request: Request, sound: bool) -> Result<Seen> {
        let mut sight: Sight = self.ask(request)?;
        let (verdict, mut news) = (sight.verdict.take(), std::mem::take(&mut sight.news));
        if sound
            || !self
                .live()?
                .tabs
                .iter()
                .map(|(target, _)| target)
                .eq(&sight.tabs)
        {
            let driven = self.follow_tabs(true)?;
            if driven != sight.page.target {
                self.session.secrets.learn(sight.secrets);
                sight = self.ask(self.settle())?;
                news.append(&mut sight.news);
            }
        }
        self.session.secrets.learn(sight.secrets);
        self.tell_page(&sight.page);

        for item in news {
            let line = match item {
                News::Downloaded(path) => {
                    self.live()?.downloaded.push(path.clone());
                    format!("Downloaded {}", path.display())
                }
                News::DownloadFailed(name) => {
                    format!("The download of {} failed.", self.quote(&name, 100))
                }
                News::PageError(text) => format!("Page error: {}", self.quote(&text, 200)),
                News::FileChooser => {
                    "That asks for a file. Use `upload` in agent_browser_privileged.".to_owned()
                }
            };
            self.draft.line(line);
        }
        if let Some(what) = sight.unfinished {
            let what = self.quote(&what, 200);
            self.draft.line(format!(
                "Still in progress: {what}. [\"wait\", \"--load\"] waits for it."
            ));
        }
        if let Some(open) = &mut sight.dialog {
            open.message = self.session.secrets.text(&open.message);
        }
        if let Some(open) = &sight.dialog
            && !sound
        {
            self.draft.line(dialog(open));
        }
        self.live()?.dialog.clone_from(&sight.dialog);
        self.seen = true;
        Ok(Seen {
            verdict,
            dialog: sight.dialog,
        })
    }

    /// Page text for one of our lines. It is masked before it is cut, so that no part of a secret is left.
    pub(super) fn quote(&self, text: &str, most: usize) -> String {
        quote(&self.session.secrets.text(text), most)
    }

    fn describe(&self, page: &Page) -> String {
        let title = if page.title.is_empty() {
            String::new()
        } else {
            self.quote(&page.title, 120) + " "
        };
        let trouble = match (&page.failure, page.status) {
            (_, status @ 400..) => format!(" (HTTP {status})"),
            (Some(failure), _) => format!(" (did not load: {failure})"),
            _ => String::new(),
        };
        format!(
            "{title}{}{trouble}",
            cut(&self.session.secrets.text(&page.url), 300)
        )
    }

    fn tell_page(&mut self, page: &Page) {
        let last = std::mem::replace(&mut self.session.page, page.clone());
        let id = self
            .session
            .live
            .iter()
            .flat_map(|live| &live.tabs)
            .find(|(target, _)| *target == page.target);
        let lead = match id {
            Some((_, id)) if last.target != page.target && !last.target.is_empty() => {
                Some(format!("Now in tab {id}:"))
            }
            _ if (last.document, &last.url) != (page.document, &page.url) => {
                Some("Navigated to".to_owned())
            }
            _ => None,
        };
        if let Some(lead) = lead {
            self.draft.line(format!("{lead} {}", self.describe(page)));
            if let Some(live) = &mut self.session.live {
                live.paged = None;
            }
        }
        match page.health {
            Health::Crashed if last.health != Health::Crashed => {
                self.draft.line("The tab has crashed.");
            }
            Health::Busy if last.health != Health::Busy => {
                self.draft.line("The page is busy and does not answer.");
            }
            _ => {}
        }
    }

    fn tabs(&mut self) -> Result<Vec<Tab>> {
        Ok(serde_json::from_value(
            self.drive("tab_list", Map::new())?["tabs"].take(),
        )?)
    }

    /// Takes over the daemon's list of tabs, has the driven one shown, and returns its target.
    pub(super) fn follow_tabs(&mut self, announce: bool) -> Result<String> {
        let tabs = self.tabs()?;
        let driven = tabs
            .iter()
            .find(|tab| tab.active)
            .context("The browser has no tab. Open a page again.")?;
        let now = tabs
            .iter()
            .map(|tab| (tab.target_id.clone(), tab.id.clone()))
            .collect();
        let before = std::mem::replace(&mut self.live()?.tabs, now);
        let opened: Vec<_> = tabs
            .iter()
            .filter(|tab| !before.iter().any(|(target, _)| *target == tab.target_id))
            .collect();
        let closed: Vec<_> = before
            .iter()
            .filter(|(target, _)| !tabs.iter().any(|tab| tab.target_id == *target))
            .collect();
        if announce {
            for tab in &opened {
                let url = if tab.active {
                    String::new()
                } else {
                    format!(": {}", cut(&self.session.secrets.text(&tab.url), 300))
                };
                self.draft
                    .line(format!("A popup or new tab opened as {}{url}", tab.id));
            }
            for (_, id) in &closed {
                self.draft.line(format!("Tab {id} closed."));
            }
        }
        if !(announce
            && opened.is_empty()
            && closed.is_empty()
            && driven.target_id == self.session.page.target)
        {
            self.ask::<()>(Request::Select(driven.target_id.clone()))?;
        }
        Ok(driven.target_id.clone())
    }

    /// The daemon's titles are stale, so they come from the pages.
    pub(super) fn list_tabs(&mut self) -> Result<()> {
        for tab in self.tabs()? {
            let page: Option<Page> = self.ask(Request::Peek(Some(tab.target_id)))?;
            let mark = if tab.active { " (current)" } else { "" };
            self.draft.line(format!(
                "{}{mark} {}",
                tab.id,
                self.describe(&page.unwrap_or_default())
            ));
        }
        Ok(())
    }
}

pub(super) const LEAVING: &str = "The server of the next page has not answered yet. Go on waiting with [\"wait\", \"--load\", \"--timeout\", \"50000\"], or open another page.";

pub(super) fn dialog(dialog: &Dialog) -> String {
    format!(
        "A dialog ({}) is open: {}. Nothing else works until [\"dialog\", \"accept\"] or [\"dialog\", \"dismiss\"].",
        dialog.kind,
        quote(&dialog.message, 500)
    )
}

/// The daemon's error, with the suite's cure in place of one that names its own command line.
pub(super) fn daemon_error(why: &str) -> String {
    if why.starts_with("Unknown ref") || why.contains("Could not locate element") {
        "That ref is stale: its element is no longer on the page. Run [\"snapshot\"] and use a new ref.".to_owned()
    } else if let Some(rest) = why.strip_prefix("Element not found") {
        let selector = rest.split_once(". ").map_or(rest, |(selector, _)| selector);
        let selector = if selector.contains("xpath=//body") {
            " that text"
        } else {
            selector
        };
        format!(
            "No element matches{selector}. Find it with [\"snapshot\", \"--grep\", TEXT] and use its ref."
        )
    } else if why.starts_with("Navigation failed") {
        format!("{why}. Check the URL, and that its server is running.")
    } else {
        why.replace("`agent-browser ", "`")
    }
}
