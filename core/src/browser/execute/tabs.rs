//! An agent's tabs. It neither sees nor reaches another agent's.

use anyhow::{Context, Result, ensure};

use super::Run;
use super::observe::Cause;
use crate::browser::command::TabCommand;
use crate::browser::daemon;
use crate::browser::launcher::protocol::{ActionKind, Next, Request};
use crate::browser::launcher::report::{Page, Report, TargetId};
use crate::browser::reply::{Event, Refusal};
use crate::browser::url::Address;

impl Run<'_> {
    pub(super) fn tab(&mut self, command: &TabCommand) -> Result<()> {
        match command {
            TabCommand::List => self.list_tabs(),
            TabCommand::New { address, label } => self.new_tab(address, label.as_deref()),
            TabCommand::Switch(name) => self.switch_tab(name),
            TabCommand::Close(name) => self.close_tab(name.as_deref()),
        }
    }

    /// The tab with this id or label.
    fn tab_named(&self, name: &str) -> Result<TargetId> {
        let name = name.trim();
        let tab = self.view.tabs.iter().find(|tab| {
            let has_label = self
                .view
                .labels
                .get(&tab.target)
                .is_some_and(|label| label == name);
            has_label || tab.number.to_string().eq_ignore_ascii_case(name) || tab.target.0 == name
        });
        Ok(tab
            .ok_or_else(|| Refusal::NoSuchTab(name.to_owned()))?
            .target
            .clone())
    }

    fn list_tabs(&mut self) -> Result<()> {
        for tab in self.view.tabs.clone() {
            let page: Option<Page> = self.ask(Request::Peek(Some(tab.target.clone())))?;
            if let Some(page) = page.filter(|page| page.target == tab.target) {
                let label = self.view.labels.get(&tab.target).cloned();
                let is_current = self.view.current == Some(tab.target);
                self.report(Event::TabListed {
                    page,
                    label,
                    is_current,
                });
            }
        }
        Ok(())
    }

    fn new_tab(&mut self, address: &Address, label: Option<&str>) -> Result<()> {
        self.refuse_if_banned(address)?;
        if let Some(label) = label {
            ensure!(
                self.tab_named(label).is_err(),
                Refusal::LabelTaken(label.to_owned())
            );
        }
        // An agent's first tab has been opened for this very command.
        let is_first = self.view.current.as_ref() != Some(&self.view.page.target);
        if !is_first {
            self.adopt_new_tab(&daemon::Action::NewTab)?;
        }
        if let (Some(label), Some(tab)) = (label, self.view.current.clone()) {
            self.view.labels.insert(tab, label.to_owned());
        }
        self.open(address)
    }

    /// Makes the blank tab that `opening` gives the agent's current one.
    pub(super) fn adopt_new_tab(&mut self, opening: &daemon::Action) -> Result<()> {
        self.view.current = None;
        self.drive()?;
        self.send(opening)?;
        let Report {
            tabs, tab_changes, ..
        } = self.ask(Request::Look(Next::Action))?;
        let tab = tabs.into_iter().rfind(|tab| tab.opener.is_none());
        let tab = tab.context("The browser opened no tab. Run `aus doctor`.")?;
        self.view.current = Some(tab.target.clone());
        let live = self.live()?;
        (live.tab_changes, live.daemon_tab) = (tab_changes, Some(tab.target.clone()));
        self.view.tabs.push(tab);
        self.drive()
    }

    fn switch_tab(&mut self, name: &str) -> Result<()> {
        self.view.current = Some(self.tab_named(name)?);
        self.surprise = None;
        self.drive()?;
        self.arm(ActionKind::Browser)?;
        self.observe(self.settle(), Cause::Expected).map(drop)
    }

    fn close_tab(&mut self, name: Option<&str>) -> Result<()> {
        let tab = match name {
            Some(name) => self.tab_named(name)?,
            None => self.view.page.target.clone(),
        };
        ensure!(self.view.tabs.len() > 1, Refusal::LastTab);
        self.arm(ActionKind::Browser)?;
        self.send(&daemon::Action::CloseTab(&tab))?;
        self.ask::<()>(Request::AwaitClosed(tab))?;
        self.observe(self.settle(), Cause::Expected).map(drop)
    }
}
