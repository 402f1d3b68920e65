//! Gets a step its browser: starts one, notices that one has gone, and frees one that hangs.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};

use super::observe::Cause;
use super::session::View;
use super::{Live, Run};
use crate::browser::command::{Command, Navigation, TabCommand};
use crate::browser::daemon::{Action, Daemon};
use crate::browser::handoff::lease;
use crate::browser::launcher::PROMPTLY;
use crate::browser::launcher::protocol::{Next, Request};
use crate::browser::lifecycle::{self, Ending, Paths, Plan, downloads};
use crate::browser::page::Ref;
use crate::browser::quote::{cut, quote};
use crate::browser::reply::{Event, Refusal, credentials};
use crate::browser::turn::{self, KeptOpen};
use crate::os::budget::{Budget, Stopped};
use crate::os::{channel, files, platform};

impl Run<'_> {
    /// On return the agent has a tab in a running browser, and has been told what changed since its last step.
    pub(super) fn attach(&mut self, command: &Command) -> Result<()> {
        self.follow_domains()?;
        if self.session.live.is_some() && !self.has_seen {
            self.catch_up(Some(command))?;
        }
        if self.session.live.is_some() && self.view.current.is_some() {
            return Ok(());
        }
        let untold = downloads::take_news(&Paths::of(self.call.home, self.call.owner));
        self.events.extend(untold.into_iter().map(Event::News));
        let gone = self.gone();
        if !matches!(
            command,
            Command::Navigate(Navigation::Open(_)) | Command::Tab(TabCommand::New { .. })
        ) {
            bail!(gone.map_or(Refusal::NoPage, |(_, words)| Refusal::BrowserGone(words)));
        }
        if let Some((_, words)) = gone.filter(|(ending, _)| *ending != Ending::Closed) {
            self.report(Event::Restarted(words));
        }
        let is_running = self.session.live.is_some();
        if !is_running {
            self.launch()?;
        }
        self.view = View::default();
        // The daemon opens a browser's first tab by itself.
        self.adopt_new_tab(if is_running {
            &Action::NewTab
        } else {
            &Action::Ping
        })
    }

    /// Looks at the agent's page before a command, or finds that the browser has gone.
    pub(super) fn catch_up(&mut self, command: Option<&Command>) -> Result<()> {
        let next = command.map_or(Next::Anything, super::as_next);
        let needs_daemon = !matches!(command, Some(Command::Read(..)));
        let whole = self.budget.clone();
        self.budget = whole.at_most(PROMPTLY);
        let looked = self
            .drive()
            .and_then(|()| self.observe(Request::Look(next), Cause::Nothing))
            .and_then(|_| {
                needs_daemon
                    .then(|| self.send(&Action::Heartbeat))
                    .transpose()
            });
        self.budget = whole;
        match looked {
            Err(error) if error.is::<channel::Error>() => {
                self.budget.check().map_err(channel::Error::from)?;
                tracing::debug!("the browser did not answer: {error:#}");
                self.give_up();
                Ok(())
            }
            looked => looked.map(drop),
        }
    }

    fn launch(&mut self) -> Result<()> {
        let plan = Plan::of(self.call)?;
        let record = lifecycle::ensure(&plan, &self.budget)?;
        let paths = Paths::of(&plan.home, &plan.owner);
        let connect = || -> Result<_> {
            let mut launcher = record.connect()?;
            let first_ref = self.session.next_ref.unwrap_or(Ref(1));
            let patience = Duration::from_secs(plan.policy.step_seconds * 2);
            launcher.ask::<()>(Request::Hold { first_ref }, &self.budget.at_most(patience))?;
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
            self.report(Event::OwnProfile {
                of_project: plan.policy.project_profile,
            });
        }
        let display = plan
            .visible
            .then(platform::display::check)
            .and_then(Result::ok);
        if let Some(caveat) = display.as_ref().and_then(|it| it.caveat()) {
            self.report(Event::Notice(caveat.to_string()));
        }
        self.session.begin(Live {
            record,
            launcher,
            daemon,
            is_tidy: false,
            driven: None,
            daemon_tab: None,
            tab_changes: 0,
        });
        Ok(())
    }

    /// Why the browser that the agent last used is gone, and where it was.
    fn gone(&self) -> Option<(Ending, String)> {
        let url = Some(&self.view.page.url)
            .filter(|url| !url.is_empty() && self.session.live.is_none())?;
        let (ending, why) = lifecycle::why_gone(self.call.home, self.call.owner);
        let url = cut(&credentials::in_urls(url, &self.session.secrets), 300);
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
        self.has_seen = false;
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
        let freed = goes_on.is_ok() && self.send(&Action::Heartbeat).is_ok();
        if freed && goes_on.is_ok_and(|goes_on| goes_on) {
            return anyhow!("It timed out. {}", Refusal::Leaving);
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

    /// Does what the end of a turn does, unless other agents are at work: then only this one's tabs close.
    pub(super) fn close(&mut self) -> Result<()> {
        let (home, owner) = (self.call.home, self.call.owner);
        let may_be_shared = self.session.live.is_some() && lease::waiting(home, owner).is_none();
        let brief = self.budget.at_most(Duration::from_secs(1));
        let agent = self.call.agent.clone();
        if may_be_shared
            && self
                .live()?
                .launcher
                .ask(Request::IsShared(agent.clone()), &brief)
                .unwrap_or(false)
        {
            self.ask::<()>(Request::CloseTabs(agent))?;
            self.view = View::default();
        } else if let Some(kept) = turn::close_unless_waiting(home, owner)? {
            self.report(match kept {
                KeptOpen::ForPerson(_) => Event::KeptOpen,
                KeptOpen::ForDownloads(line) => Event::Notice(self.session.secrets.text(&line)),
            });
            return Ok(());
        } else {
            self.session.live = None;
        }
        self.report(Event::Closed);
        Ok(())
    }
}
