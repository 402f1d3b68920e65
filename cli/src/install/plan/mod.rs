//! The planner: a pure function from a scan and choices to the steps that close the gap between them.

mod notes;
mod runtimes;
mod targets;
mod validate;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use aus_core::state::setup::{Capability, Runtime};
use serde::Serialize;

use super::VERSION;
use super::choices::Choices;
use super::ledger::{Action, Installed, LedgerFile};
use super::manifest::{self, Build};
use super::scan::System;
use super::targets::Target;

#[derive(Debug, Clone, Serialize)]
pub struct Plan {
    pub action: Action,
    pub choices: Choices,
    /// None if all is as chosen.
    pub steps: Vec<Step>,
    pub notes: Vec<String>,
    /// What will not work even when every step has succeeded.
    pub warnings: Vec<String>,
    /// What to tell the user once every step has succeeded, or if there is none.
    pub outcome: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Step {
    pub title: String,
    pub details: Vec<String>,
    #[serde(skip)]
    pub(super) work: Work,
}

#[derive(Debug, Clone)]
pub(super) enum Work {
    /// Nothing but the ledger changes.
    Record,
    Stop {
        browsers: bool,
        sidecar: bool,
    },
    RestoreTranslate,
    Deregister(Target),
    Suite,
    Use(Installed),
    Fetch(Fetch),
    Register {
        target: Target,
        switch_on: bool,
    },
    Prune,
    Purge {
        downloads_too: bool,
    },
}

#[derive(Debug, Clone)]
pub(super) struct Fetch {
    pub runtime: Runtime,
    /// The pin, then the builds to try if it cannot be had.
    pub builds: Vec<Build>,
    /// A program to use if none of them can.
    pub stand_in: Option<PathBuf>,
    /// Whether to download even a build that the suite home has.
    pub again: bool,
}

/// Choices with no capability leave nothing to install, so their plan removes the suite.
/// An error is a choice that cannot be met, or a file that would be refused; nothing has been changed.
pub fn create_install_plan(system: &System, choices: &Choices) -> Result<Plan> {
    if choices.capabilities.is_empty() {
        return create_uninstall_plan(system, false);
    }
    converge(system, choices, Action::Install)
}

pub fn create_upgrade_plan(system: &System) -> Result<Plan> {
    let choices = system
        .installed
        .as_ref()
        .context("The suite is not installed. Run `aus install`.")?;
    converge(system, choices, Action::Upgrade)
}

/// Removes what `remaining` leaves out, and adds nothing.
pub fn create_removal_plan(system: &System, remaining: &Choices) -> Result<Plan> {
    converge(system, remaining, Action::Uninstall)
}

pub fn create_uninstall_plan(system: &System, downloads_too: bool) -> Result<Plan> {
    let mut planner = Planner::new(system, &Choices::default(), Action::Uninstall)?;
    if system.home.path().exists() {
        planner.stop(true, true);
    }
    planner.deregister(&[])?;
    if !planner.plan.steps.is_empty() {
        let what =
            "programs, runtimes, browser profiles with their logins, logs and your policy.json";
        let mut details = vec![what.to_owned()];
        let fate = if downloads_too {
            "and the downloads in"
        } else {
            "but not the downloads in"
        };
        details.extend(
            system
                .inner
                .downloads
                .iter()
                .map(|folder| format!("{fate} {}", system.show(folder))),
        );
        planner.step(
            format!("Delete {}", system.show(system.home.path())),
            details,
            Work::Purge { downloads_too },
        );
    }
    Ok(planner.finish())
}

fn converge(system: &System, choices: &Choices, action: Action) -> Result<Plan> {
    validate::validate(choices, system)?;
    let mut planner = Planner::new(system, choices, action)?;
    let wanted = planner.wanted()?;
    let dropped = |capability| {
        system.inner.ledger.setup.has(capability) && !choices.capabilities.contains(&capability)
    };
    planner.stop(
        dropped(Capability::Browser) || dropped(Capability::Desktop),
        dropped(Capability::Loop),
    );
    planner.deregister(&wanted)?;
    if action != Action::Uninstall {
        planner.suite();
        for found in &system.runtimes {
            if choices.capabilities.contains(&found.runtime.capability()) {
                planner.runtime(found)?;
            }
        }
        wanted
            .iter()
            .try_for_each(|found| planner.register(found))?;
        planner.advise(&wanted);
    }
    planner.prune();
    planner.record();
    Ok(planner.finish())
}

struct Planner<'a> {
    system: &'a System,
    plan: Plan,
}

impl<'a> Planner<'a> {
    fn new(system: &'a System, choices: &Choices, action: Action) -> Result<Self> {
        if let Some(stranger) = &system.inner.stranger {
            bail!(
                "The suite home holds other things, such as {}. Set AGENT_UPGRADE_HOME to a folder of its own.",
                stranger.display()
            );
        }
        ensure!(
            !system.inner.is_busy,
            "Another install is running. Let it finish, then try again."
        );
        let mut notes = Vec::new();
        if system.inner.ledger_file == LedgerFile::Damaged {
            notes.push("The ledger is damaged. It will be set aside, and its spare copy used if that is whole.".into());
        }
        if system.inner.ledger.is_unfinished() {
            notes.push(
                "The last run did not finish. This one takes it from where it stopped.".into(),
            );
        }
        Ok(Self {
            system,
            plan: Plan {
                action,
                choices: choices.clone(),
                steps: Vec::new(),
                notes,
                warnings: Vec::new(),
                outcome: String::new(),
            },
        })
    }

    fn finish(mut self) -> Plan {
        self.plan.outcome = notes::outcome(self.system, &self.plan);
        self.plan
    }

    fn step(&mut self, title: String, details: Vec<String>, work: Work) {
        self.plan.steps.push(Step {
            title,
            details,
            work,
        });
    }

    fn stop(&mut self, browsers: bool, sidecar: bool) {
        let title = match (browsers, sidecar) {
            (true, true) => "Close the suite's browsers and stop its sidecars",
            (true, false) => "Close the suite's browsers",
            (false, true) => "Stop Headroom",
            (false, false) => return,
        };
        self.step(title.into(), Vec::new(), Work::Stop { browsers, sidecar });
        if self.system.inner.translate_is_set
            && !self
                .plan
                .choices
                .capabilities
                .contains(&Capability::Browser)
        {
            let details = vec!["unless you have changed it since".into()];
            self.step(
                "Restore Chrome for Testing's translate policy".into(),
                details,
                Work::RestoreTranslate,
            );
        }
    }

    fn suite(&mut self) {
        if self.system.inner.stale_files.is_empty() {
            return;
        }
        if let Some(entry) = self
            .system
            .inner
            .ledger
            .entry
            .as_ref()
            .filter(|it| manifest::is_older(VERSION, &it.version))
        {
            self.plan.notes.push(format!(
                "This aus is older than the installed {}, and replaces it.",
                entry.version
            ));
        }
        let details = vec![format!(
            "programs and adapters in {}",
            self.system.show(self.system.home.path())
        )];
        self.step(format!("Install aus {VERSION}"), details, Work::Suite);
    }

    /// A run with no other step is still needed where the ledger is out of date, damaged or left to its spare.
    fn record(&mut self) {
        let choices = self.plan.choices.lasting();
        let inner = &self.system.inner;
        let recorded = inner
            .ledger
            .entry
            .as_ref()
            .is_some_and(|entry| entry.complete && entry.choices == choices);
        if self.plan.steps.is_empty() && (!recorded || inner.ledger_file != LedgerFile::Whole) {
            self.step(
                "Record the choices".into(),
                vec![self.system.show(&self.system.home.ledger())],
                Work::Record,
            );
        }
    }
}
