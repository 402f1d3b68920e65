//! Steps that go to another page.

use anyhow::{Result, ensure};

use super::Run;
use super::observe::Cause;
use crate::browser::command::Navigation;
use crate::browser::daemon;
use crate::browser::launcher::protocol::{ActionKind, Request};
use crate::browser::launcher::report::Health;
use crate::browser::reply::Refusal;
use crate::browser::url::{self, Address};
use crate::os::channel;

impl Run<'_> {
    pub(super) fn navigate(&mut self, navigation: &Navigation) -> Result<()> {
        if self.view.page.health == Health::Busy {
            self.ask::<bool>(Request::Abort {
                keep_navigation: false,
            })?;
        }
        match navigation {
            Navigation::Open(address) => self.open(address),
            Navigation::Reload => self.go(&daemon::Action::Reload),
            Navigation::Back => self.go_in_history(&daemon::Action::Back),
            Navigation::Forward => self.go_in_history(&daemon::Action::Forward),
        }
    }

    pub(super) fn open(&mut self, address: &Address) -> Result<()> {
        self.refuse_if_banned(address)?;
        self.go(&daemon::Action::Navigate(address.as_str()))?;
        self.surprise = None;
        if address.is_file() {
            self.view.approved_file = Some(url::bare(&self.view.page.url));
        }
        if self.view.dialog.is_none() && !self.live()?.is_tidy {
            self.ask::<()>(Request::Tidy)?;
            self.live()?.is_tidy = true;
        }
        Ok(())
    }

    /// An action of the browser's own, which needs no answer from the page.
    pub(super) fn go(&mut self, action: &daemon::Action) -> Result<()> {
        self.turn_daemon()?;
        self.arm(ActionKind::Browser)?;
        let sent = match self.send(action) {
            Err(error) if error.is::<channel::Error>() => return Err(error),
            sent => sent,
        };
        self.observe(self.settle(), Cause::Expected)?;
        // A dialog holds a navigation up, and a download ends it.
        let is_explained = self.view.dialog.is_some() || !self.view.downloaded.is_empty();
        if is_explained { Ok(()) } else { sent.map(drop) }
    }

    /// Within one document, as in a single-page application, that is a change to report.
    fn go_in_history(&mut self, action: &daemon::Action) -> Result<()> {
        let before = self.view.page.clone();
        if before.health == Health::Responding {
            self.give_one(Cause::Expected, action)?;
        } else {
            self.go(action)?;
        }
        let has_moved =
            (before.document, &before.url) != (self.view.page.document, &self.view.page.url);
        ensure!(
            has_moved || self.view.dialog.is_some(),
            Refusal::NoHistory(self.verb)
        );
        Ok(())
    }
}
