//! Steps that go to another page, answer a dialog, or run a script.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::Run;
use super::observe::Cause;
use crate::browser::command::{DialogCommand, Navigation, Target, Window};
use crate::browser::daemon;
use crate::browser::launcher::protocol::{Action, Request};
use crate::browser::launcher::report::{FrameId, Health};
use crate::browser::page::Query;
use crate::browser::reply::{Event, Refusal};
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
        self.arm(Action::Browser)?;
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

    pub(super) fn enter_frame(&mut self, target: Option<&Target>) -> Result<()> {
        let mut frame: Option<FrameId> = None;
        if let Some(target) = target {
            let element = self.resolve(target)?;
            frame = Some(self.query(Query::FrameOf { element })?);
        }
        self.view.remembered = None;
        self.ask(Request::ScopeTo(frame))
    }

    pub(super) fn dialog(&mut self, command: &DialogCommand) -> Result<()> {
        let answer = match command {
            DialogCommand::Status => {
                self.report(Event::Dialog(self.view.dialog.clone()));
                return Ok(());
            }
            DialogCommand::Accept(text) => daemon::Action::AcceptDialog {
                text: text.as_deref(),
            },
            DialogCommand::Dismiss => daemon::Action::DismissDialog,
        };
        ensure!(self.view.dialog.is_some(), Refusal::NoDialog);
        self.arm(Action::Resume)?;
        self.send(&answer)?;
        self.observe(self.settle(), Cause::Press).map(drop)
    }

    pub(super) fn eval(&mut self, script: &str) -> Result<()> {
        let steps = |run: &mut Self| {
            run.has_acted = true;
            run.ask::<Result<Value, String>>(Request::Evaluate(script.to_owned()))
        };
        let text = match self.give(None, Cause::Press, steps)?.result {
            Some(Ok(Value::String(text))) => self.session.secrets.field(&text),
            Some(Ok(value)) => self.session.secrets.text(&value.to_string()),
            Some(Err(thrown)) => bail!(Refusal::Threw(self.session.secrets.text(&thrown))),
            None => return Ok(()),
        };
        self.show(text, &Window::FIRST)
    }
}
