//! Gets a step its browser: starts one, notices that one has gone, and frees one that hangs.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde_json::Map;

use super::tell::LEAVING;
use super::{Live, Run};
use crate::browser;
use crate::browser::grammar::{self, Command};
use crate::browser::lifecycle::{self, Paths};
use crate::browser::link::{Daemon, Launcher, PROMPTLY};
use crate::browser::mask::Secrets;
use crate::browser::reply::{cut, quote};
use crate::browser::wire::{Ending, Page, Request};
use crate::os::budget::{Budget, Stopped};
use crate::os::{channel, files, platform};

impl Run<'_> {
    /// On return the browser is running and the model has been told what changed since the last step.
    pub(super) fn attach(&mut self, command: &mut Command) -> Result<()> {
        if self.session.task.replace(self.call.task.clone()).as_ref() != Some(self.call.task) {
            self.session.live = None;
            self.session.page = Page::default();
            self.session.secrets = Secrets::default();
        }
        if self.session.live.is_some() && !self.seen {
            self.catch_up()?;
        }
        if self.session.live.is_some() {
            return Ok(());
        }
        let gone = self.gone();
        if !matches!(command.action(), "navigate" | "tab_new") {
            match gone {
                Some((_, words)) => bail!("{words} Open a page again."),
                None => bail!("No page is open. Start with [\"open\", URL]."),
            }
        }
        if let Some((_, words)) = gone.filter(|(ending, _)| *ending != Ending::Closed) {
            self.draft.line(format!("{words} This is a new one."));
        }
        if command.action() == "tab_new" {
            // A new browser has a tab already, and a second would leave that one blank.
            *command = grammar::parse(&[
                "open".to_owned(),
                command.text("url").unwrap_or_default().to_owned(),
            ])?;
        }
        self.launch()
    }

    /// Looks at the page, or finds that the browser has gone.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        let whole = self.budget.clone();
        self.budget = whole.at_most(PROMPTLY);
        let looked = self.observe(Request::Look, true);
        self.budget = whole;
        if let Err(error) = looked {
            self.budget.check().map_err(channel::Error::from)?;
            tracing::debug!("the browser did not answer: {error:#}");
            self.give_up();
        }
        Ok(())
    }

    fn launch(&mut self) -> Result<()> {
        let plan = lifecycle::plan(self.call)?;
        let record = lifecycle::ensure(&plan, &self.budget)?;
        let paths = Paths::of(&plan.home, &plan.owner);
        let connect = || -> Result<_> {
            let mut launcher = Launcher::connect(&record)?;
            launcher.ask::<()>(
                Request::Hold,
                &self
                    .budget
                    .at_most(Duration::from_secs(plan.policy.step_seconds * 2)),
            )?;
            Ok((launcher, Daemon::connect(&paths.daemon)?))
        };
        let (launcher, daemon) = connect().map_err(|error| {
            let _ = lifecycle::close(&plan.home, &plan.owner);
            let failure = files::read_json::<String>(&paths.failure);
            let _ = std::fs::remove_file(&paths.failure);
            anyhow!(failure.unwrap_or_else(|| format!(
                "The browser did not start: {error}. Try again, or run `aus doctor`."
            )))
        })?;
        if plan.profiles.first() != Some(&record.profile) {
            let whose = if plan.policy.project_profile {
                "project"
            } else {
                "task"
            };
            self.draft.line(format!(
                "Another agent has this {whose}'s profile open, so this browser has its own, without those logins."
            ));
        }
        if let Some(caveat) = plan
            .visible
            .then(platform::display::check)
            .and_then(Result::ok)
            .as_ref()
            .and_then(|it| it.caveat())
        {
            self.draft.line(caveat);
        }
        self.session.refs.restart();
        self.session.page = Page::default();
        self.session.live = Some(Live {
            record,
            launcher,
            daemon,
            tabs: Vec::new(),
            dialog: None,
            tidied: false,
            approved: Vec::new(),
            downloaded: Vec::new(),
            paged: None,
        });
        self.follow_tabs(false).map(drop)
    }

    /// Why the browser that the model last used is gone, and where it was.
    fn gone(&self) -> Option<(Ending, String)> {
        let url = Some(&self.session.page.url).filter(|url| !url.is_empty())?;
        let (ending, why) = lifecycle::why_gone(self.call.home, self.call.owner);
        let url = cut(&self.session.secrets.text(url), 300);
        let said = lifecycle::last_words(self.call.home, self.call.owner)
            .map(|said| format!(" Chrome's last words: {}.", quote(&said, 400)))
            .unwrap_or_default();
        Some((
            ending,
            format!("The browser {why}; its last URL was {url} .{said}"),
        ))
    }

    /// Closes a browser that does not answer, or that has gone already, and keeps the true reason.
    fn give_up(&mut self) {
        let (home, owner) = (self.call.home, self.call.owner);
        let ending = Paths::of(home, owner).ending;
        let Some(live) = self.session.live.take() else {
            return;
        };
        // One that was started early for this turn has taken the place of ours, and is good.
        if lifecycle::RunningBrowser::read(home, owner)
            .is_none_or(|record| record.launcher == live.record.launcher)
        {
            let had_ended = ending.exists();
            drop(live);
            let _ = lifecycle::close(home, owner);
            if !had_ended && lifecycle::why_gone(home, owner).0 == Ending::Closed {
                let _ = std::fs::remove_file(ending);
            }
        }
    }

    /// Leaves the browser fit for the next call after `error`, and words the error for the model.
    pub(super) fn recover(&mut self, error: anyhow::Error) -> anyhow::Error {
        let Some(fault) = error.downcast_ref::<channel::Error>() else {
            return error;
        };
        self.seen = false;
        let channel::Error::Stopped(stopped) = fault else {
            self.give_up();
            let words = self
                .gone()
                .map_or_else(|| "The browser ended.".to_owned(), |(_, words)| words);
            return anyhow!(
                "{words} The command may or may not have taken effect. Open a page again."
            );
        };
        self.budget = Budget::of(PROMPTLY);
        // A slow server is not given up on: what it is working on may be an order.
        let goes_on = self.ask::<bool>(Request::Abort {
            keep_navigation: *stopped == Stopped::TimedOut,
        });
        let freed = goes_on.is_ok() && self.drive("tab_list", Map::new()).is_ok();
        if freed && goes_on.is_ok_and(|goes_on| goes_on) {
            return anyhow!("It timed out. {LEAVING}");
        }
        if !freed {
            self.give_up();
        }
        let cause = if *stopped == Stopped::TimedOut {
            "It timed out: the page or its server did not answer."
        } else {
            "Cancelled."
        };
        let next = if freed {
            "The page was stopped; look at it, or open another."
        } else {
            "The browser was closed; open a page again."
        };
        anyhow!("{cause} It may or may not have taken effect, and was not repeated. {next}")
    }

    /// Does what the end of a turn does.
    pub(super) fn close(&mut self) -> Result<()> {
        if browser::turn_end(self.call.home, self.call.owner)?.is_some() {
            self.draft.line(
                "The browser stays open, because it waits for the person. Tell them and end your turn, or give up with \
                 agent_browser_auth cancel.",
            );
        } else {
            self.session.live = None;
            self.draft.line("The browser is closed.");
        }
        Ok(())
    }
}
