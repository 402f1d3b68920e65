//! Keeps up with the browser: takes in the launcher's reports, and decides which tab is the agent's current one.

use anyhow::Result;

use super::Run;
use crate::browser::daemon;
use crate::browser::launcher::PROMPTLY;
use crate::browser::launcher::protocol::{Next, Request};
use crate::browser::launcher::report::{News, Page, Report, Tab, TargetId};
use crate::browser::page::facts::{Held, Press};
use crate::browser::reply::Event;
use crate::browser::url;

/// A popup may open another, or close at once. So many are followed in one step.
const MOST_HOPS: usize = 4;

/// What has happened since the last report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// Nothing of the agent's: it is between calls.
    Nothing,
    /// Input that is not meant to lead anywhere, such as typing.
    Entry,
    /// A step that may well lead to another page.
    Expected,
    /// The same, and if it opens a tab then that is where the agent goes.
    Press,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Surprise {
    /// The page went elsewhere, or closed, by itself.
    OtherPage,
    /// A press led to a popup of another site, which may be anybody's.
    ForeignPopup,
}

/// What became of an action's input.
pub(super) struct InputResult {
    pub press: Option<Press>,
    pub field: Option<Held>,
    pub has_filled: bool,
}

impl Run<'_> {
    /// Asks the launcher for a report and passes it on.
    pub(super) fn observe(&mut self, request: Request, cause: Cause) -> Result<InputResult> {
        self.has_skipped_login = matches!(
            request,
            Request::Look(Next::Action)
                | Request::Settle {
                    next: Next::Action,
                    ..
                }
        );
        let mut report: Report = self.ask(request)?;
        let effect = InputResult {
            press: report.press,
            field: report.field.take(),
            has_filled: report.has_filled,
        };
        let mut asides = Vec::new();
        let mut has_followed = false;
        for hop in 1..=MOST_HOPS {
            self.take_in(&mut report, &mut asides)?;
            let popup = self.note_tabs(&report, cause == Cause::Press && hop < MOST_HOPS);
            has_followed |= popup.is_some();
            let next = popup.or_else(|| {
                report
                    .page
                    .is_none()
                    .then(|| self.successor(&report))
                    .flatten()
            });
            self.view.tabs = std::mem::take(&mut report.tabs);
            if next.is_none() || hop == MOST_HOPS {
                break;
            }
            self.view.current = next;
            self.drive()?;
            report = self.ask(self.settle())?;
        }
        if let Some(page) = report.page {
            self.drive()?;
            self.note_page(page, cause, has_followed);
        } else {
            self.view.current = None;
        }
        self.events.append(&mut asides);
        self.events.extend(report.unfinished.map(Event::Unfinished));
        if report.dialog.is_some() && cause != Cause::Nothing {
            self.report(Event::Dialog(report.dialog.clone()));
        }
        self.view.dialog = report.dialog;
        self.has_seen = true;
        Ok(effect)
    }

    /// A report skips the search for a login when an action is next. If that action never began, this makes up for it.
    pub(super) fn look_for_login(&mut self) {
        if self.has_skipped_login && self.has_seen && self.page_answers() {
            self.budget = self.budget.at_most(PROMPTLY);
            self.has_seen = self
                .observe(Request::Look(Next::Anything), Cause::Nothing)
                .is_ok();
        }
    }

    /// Takes what a report brings only once. `asides` are to be said after where the page is.
    fn take_in(&mut self, report: &mut Report, asides: &mut Vec<Event>) -> Result<()> {
        self.session
            .secrets
            .learn(std::mem::take(&mut report.secrets));
        for news in std::mem::take(&mut report.news) {
            if let News::Downloaded(path) = &news {
                self.view.downloaded.push(path.clone());
            }
            self.view.has_lost_download |= matches!(news, News::DownloadFailed(..));
            asides.push(Event::News(news));
        }
        if let Some(page) = &report.page {
            asides.push(Event::Faults(
                std::mem::take(&mut report.faults),
                page.url.clone(),
            ));
        }
        let live = self.live()?;
        if std::mem::replace(&mut live.tab_changes, report.tab_changes) != report.tab_changes {
            (live.driven, live.daemon_tab) = (None, None);
        }
        Ok(())
    }

    /// Says which tabs have opened and closed. Returns the one to go to, if `follows`.
    fn note_tabs(&mut self, report: &Report, follows: bool) -> Option<TargetId> {
        let is_in = |tabs: &[Tab], tab: &Tab| tabs.iter().any(|it| it.target == tab.target);
        let opened: Vec<_> = report
            .tabs
            .iter()
            .filter(|tab| !is_in(&self.view.tabs, tab))
            .collect();
        let followed = opened
            .last()
            .filter(|_| follows)
            .map(|tab| tab.target.clone());
        for tab in opened {
            let url = Some(tab.url.clone()).filter(|_| followed.as_ref() != Some(&tab.target));
            self.events.push(Event::TabOpened {
                tab: tab.number,
                url,
            });
        }
        let closed = self
            .view
            .tabs
            .iter()
            .filter(|tab| !is_in(&report.tabs, tab));
        self.events
            .extend(closed.map(|tab| Event::TabClosed(tab.number)));
        followed
    }

    /// Where to go when the current tab has closed: to its opener, or else to the newest tab.
    fn successor(&self, report: &Report) -> Option<TargetId> {
        let closed = self
            .view
            .tabs
            .iter()
            .find(|tab| Some(&tab.target) == self.view.current.as_ref());
        let opener = closed.and_then(|tab| tab.opener.as_ref());
        let open = report.tabs.iter().find(|tab| Some(&tab.target) == opener);
        open.or(report.tabs.last()).map(|tab| tab.target.clone())
    }

    fn note_page(&mut self, page: Page, cause: Cause, has_followed: bool) {
        let last = std::mem::replace(&mut self.view.page, page.clone());
        let is_other_tab = last.target != page.target && last.target != TargetId::default();
        let is_other_document = last.document != page.document;
        let is_other_site = url::origin(&last.url) != url::origin(&page.url);
        // A page that has loaded itself again, as it does after each edit under a development server, is still that page.
        let is_elsewhere = is_other_tab || (is_other_document && last.url != page.url);
        match cause {
            Cause::Nothing if is_elsewhere => self.surprise = Some(Surprise::OtherPage),
            Cause::Entry if is_other_tab || is_other_site => {
                self.surprise = Some(Surprise::OtherPage);
            }
            Cause::Press if has_followed && is_other_site => {
                self.surprise = Some(Surprise::ForeignPopup);
            }
            _ => {}
        }
        let health = (page.health != last.health).then_some(Event::Became(page.health));
        if is_other_tab || is_other_document || last.url != page.url {
            self.view.remembered = None;
            self.report(if is_other_tab {
                Event::SwitchedTo(page)
            } else {
                Event::Navigated(page)
            });
        }
        self.events.extend(health);
    }

    /// Has the launcher work for this agent, on its current tab.
    pub(super) fn drive(&mut self) -> Result<()> {
        let (agent, tab) = (self.call.agent.clone(), self.view.current.clone());
        let wanted = Some((agent.clone(), tab.clone()));
        if self.live()?.driven != wanted {
            self.ask::<()>(Request::Drive { agent, tab })?;
            self.live()?.driven = wanted;
        }
        Ok(())
    }

    /// Brings the daemon to the current tab. It turns by itself to each tab that opens.
    pub(super) fn turn_daemon(&mut self) -> Result<()> {
        if let Some(current) = self.view.current.clone()
            && self.live()?.daemon_tab.as_ref() != Some(&current)
        {
            self.send(&daemon::Action::SwitchTab(&current))?;
            self.live()?.daemon_tab = Some(current);
        }
        Ok(())
    }

    /// The wait after an action. It ends before the step's deadline, so that there is time to say what is unfinished.
    pub(super) fn settle_millis(&self) -> u64 {
        let cap = u128::from(self.call.policy.browser.settle_seconds) * 1000;
        let millis = cap.min(self.budget.left().as_millis().saturating_sub(1500));
        millis.try_into().unwrap_or(u64::MAX)
    }

    pub(super) fn settle(&self) -> Request {
        Request::Settle {
            millis: self.settle_millis(),
            patient: false,
            next: self.next,
        }
    }
}
