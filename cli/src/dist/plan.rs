//! The planner: a pure function from a scan and choices to the steps that close the gap between them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use aus_core::owner::Harness;
use aus_core::setup::{Capability, Runtime};
use serde::{Deserialize, Serialize};

use super::choices::{Choices, capability_name};
use super::ledger::{Installed, Origin};
use super::manifest::{self, Build, Source};
use super::scan::{FoundRuntime, FoundTarget, System};
use super::targets::Target;
use super::{VERSION, runtimes, suite};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Install,
    Upgrade,
    Uninstall,
}

#[derive(Debug, Clone, Serialize)]
pub struct Plan {
    pub action: Action,
    pub choices: Choices,
    /// None if all is as chosen.
    pub steps: Vec<Step>,
    pub notes: Vec<String>,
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
    Fetch {
        runtime: Runtime,
        builds: Vec<Build>,
        stand_in: Option<PathBuf>,
    },
    Register(Target),
    Prune,
    Purge {
        kept: Vec<PathBuf>,
    },
}

/// An error is a choice that cannot be met, or a file that would be refused; nothing has been changed.
pub fn create_install_plan(system: &System, choices: &Choices) -> Result<Plan> {
    converge(system, choices, Action::Install)
}

pub fn create_upgrade_plan(system: &System) -> Result<Plan> {
    let choices = system.installed.as_ref().context("The suite is not installed. Run `aus install`.")?;
    converge(system, choices, Action::Upgrade)
}

/// Removes what `remaining` leaves out, and adds nothing.
pub fn create_removal_plan(system: &System, remaining: &Choices) -> Result<Plan> {
    converge(system, remaining, Action::Uninstall)
}

pub fn create_uninstall_plan(system: &System, downloads_too: bool) -> Result<Plan> {
    let mut planner = Planner::new(system, &Choices::default(), Action::Uninstall);
    if system.home.path().exists() {
        planner.stop(true, true);
    }
    planner.deregister(&[])?;
    if !planner.plan.steps.is_empty() {
        let kept = if downloads_too { Vec::new() } else { system.inner.downloads.clone() };
        let what = "programs, runtimes, browser profiles with their logins, logs and your policy.json";
        let mut details = vec![what.to_owned()];
        let fate = if downloads_too { "and the downloads in" } else { "but not the downloads in" };
        details.extend(system.inner.downloads.iter().map(|folder| format!("{fate} {}", planner.show(folder))));
        planner.step(format!("Delete {}", planner.show(system.home.path())), details, Work::Purge { kept });
    }
    Ok(planner.plan)
}

fn converge(system: &System, choices: &Choices, action: Action) -> Result<Plan> {
    choices.validate(system)?;
    let mut planner = Planner::new(system, choices, action);
    let wanted = planner.wanted();
    let dropped = |capability| system.inner.ledger.setup.has(capability) && !choices.capabilities.contains(&capability);
    planner.stop(dropped(Capability::Browser) || dropped(Capability::Desktop), dropped(Capability::Loop));
    planner.deregister(&wanted)?;
    if action != Action::Uninstall {
        planner.suite();
        for (found, (_, capability)) in system.runtimes.iter().zip(runtimes::ALL) {
            if choices.capabilities.contains(&capability) {
                planner.runtime(found, capability);
            }
        }
        wanted.iter().try_for_each(|found| planner.register(found))?;
        planner.advise(&wanted);
    }
    planner.prune();
    planner.record();
    Ok(planner.plan)
}

struct Planner<'a> {
    system: &'a System,
    plan: Plan,
}

impl<'a> Planner<'a> {
    fn new(system: &'a System, choices: &Choices, action: Action) -> Self {
        let mut notes = Vec::new();
        if system.inner.ledger_damaged {
            notes.push("The ledger is damaged. It will be set aside, and its spare copy used if that is whole.".into());
        }
        if system.inner.ledger.entry.as_ref().is_some_and(|entry| !entry.complete) {
            notes.push("The last run did not finish. This one takes it from where it stopped.".into());
        }
        Self { system, plan: Plan { action, choices: choices.clone(), steps: Vec::new(), notes } }
    }

    fn step(&mut self, title: String, details: Vec<String>, work: Work) {
        self.plan.steps.push(Step { title, details, work });
    }

    fn show(&self, path: &Path) -> String {
        let short = path.strip_prefix(&self.system.inner.places.user).map(|rest| Path::new("~").join(rest));
        short.as_deref().unwrap_or(path).display().to_string()
    }

    /// The recorded targets that the choices still cover, and this environment's for what none of those does.
    fn wanted(&self) -> Vec<&'a FoundTarget> {
        let (choices, inner) = (&self.plan.choices, &self.system.inner);
        let chosen = |target: &Target| match target {
            Target::Claude(claude) => claude.scope == choices.claude_scope,
            Target::Dsh(dsh) => choices.dsh_profiles.contains(&dsh.profile),
            Target::ProviderChain(_) => choices.provider_chain,
            Target::Pi(_) | Target::Link(_) => true,
        } && target.harness().is_none_or(|harness| choices.harnesses.contains(&harness));
        let is_chain = |found: &&FoundTarget| matches!(found.target, Target::ProviderChain(_));
        let mut wanted: Vec<&FoundTarget> = Vec::new();
        for found in inner.targets.iter().filter(|found| chosen(&found.target) && !is_chain(found)) {
            let covered = wanted.iter().any(|other| other.target.name() == found.target.name());
            if !covered || choices.here || inner.ledger.change(&found.target).is_some() {
                wanted.push(found);
            }
        }
        wanted.extend(inner.targets.iter().rfind(is_chain).filter(|found| chosen(&found.target)));
        wanted
    }

    fn stop(&mut self, browsers: bool, sidecar: bool) {
        let title = match (browsers, sidecar) {
            (true, true) => "Close the suite's browsers and stop its sidecars",
            (true, false) => "Close the suite's browsers",
            (false, true) => "Stop Headroom",
            (false, false) => return,
        };
        self.step(title.into(), Vec::new(), Work::Stop { browsers, sidecar });
        if self.system.inner.translate_is_set && !self.plan.choices.capabilities.contains(&Capability::Browser) {
            let details = vec!["unless you have changed it since".into()];
            self.step("Restore Chrome for Testing's translate policy".into(), details, Work::RestoreTranslate);
        }
    }

    fn deregister(&mut self, wanted: &[&FoundTarget]) -> Result<()> {
        let inner = &self.system.inner;
        // Newest first: a later change may sit in a file that an earlier one created.
        for found in inner.targets.iter().rev() {
            let target = &found.target;
            // With no record of it, a registration is still found, so that nothing is deleted from under a harness.
            let present = inner.ledger.change(target).is_some() || found.registered;
            if present && !wanted.iter().any(|it| it.target == *target) {
                if let Some(problem) = &found.unwritable {
                    anyhow::bail!("{problem}");
                }
                let details = vec![self.show(&target.file())];
                self.step(format!("Remove {}", target.name()), details, Work::Deregister(target.clone()));
            }
        }
        Ok(())
    }

    fn suite(&mut self) {
        if self.system.inner.suite_is_current {
            return;
        }
        if let Some(entry) =
            self.system.inner.ledger.entry.as_ref().filter(|it| manifest::is_older(VERSION, &it.version))
        {
            self.plan.notes.push(format!("This aus is older than the installed {}, and replaces it.", entry.version));
        }
        let details = vec![format!("programs and adapters in {}", self.show(self.system.home.path()))];
        self.step(format!("Install aus {VERSION}"), details, Work::Suite);
    }

    fn runtime(&mut self, found: &FoundRuntime, capability: Capability) {
        let (runtime, choices) = (found.runtime, &self.plan.choices);
        let builds: Vec<_> = self.system.inner.manifest.builds_of(runtime).cloned().collect();
        let chosen = choices.chrome.clone().filter(|_| runtime == Runtime::Chrome).map(|path| (path, Origin::Chosen));
        let overridden = found.overridden.clone().filter(|_| found.origin != Some(Origin::Chosen));
        if let Some((path, origin)) = chosen.or(overridden.map(|path| (path, Origin::Override))) {
            if (found.path.as_ref(), found.origin) != (Some(&path), Some(origin)) {
                self.adopt(Installed { runtime, path, origin });
            }
            return;
        }
        let pin = builds.first().filter(|_| choices.runtimes);
        let is_pin =
            |build: &Build| found.path.as_ref().is_some_and(|it| it.starts_with(build.folder(&self.system.home)));
        let settled = match found.origin {
            None => false,
            Some(Origin::Chosen) => true,
            Some(Origin::Pinned) => pin.is_none_or(is_pin),
            Some(Origin::StandIn | Origin::Override) => {
                let downloads_were_off = self.system.installed.as_ref().is_some_and(|before| !before.runtimes);
                pin.is_none() || self.plan.action == Action::Install && !downloads_were_off
            }
        };
        match (pin.is_some(), &found.stand_in) {
            _ if settled => {}
            (true, _) => self.fetch(found, builds),
            (false, Some(path)) => self.adopt(Installed { runtime, path: path.clone(), origin: Origin::StandIn }),
            (false, None) if runtime == Runtime::Headroom => {}
            (false, None) => self.plan.notes.push(format!(
                "The {0} capability lacks {1} until you set {2} or run `aus install --capability {0}`.",
                capability_name(capability),
                runtime.name(),
                runtime.variable()
            )),
        }
    }

    fn adopt(&mut self, installed: Installed) {
        let runtime = installed.runtime;
        let why = match installed.origin {
            Origin::Chosen => "from --chrome".into(),
            Origin::Override => format!("from {}", runtime.variable()),
            _ if runtime == Runtime::Chrome => "the distribution's Chromium".into(),
            _ => "found on PATH".into(),
        };
        let details = vec![format!("{} ({why})", self.show(&installed.path))];
        self.step(format!("Use this machine's {}", runtime.name()), details, Work::Use(installed));
    }

    fn fetch(&mut self, found: &FoundRuntime, mut builds: Vec<Build>) {
        let pin = builds[0].clone();
        let through = match pin.source {
            Source::Npm { .. } => "npm",
            Source::Pip { .. } => "pip, into a venv",
            Source::Zip { .. } => "curl",
        };
        let mut details = vec![format!("with {through}; about {} MB; checked against its pinned hash", pin.megabytes)];
        let mut others: Vec<_> = builds[1..].iter().map(Build::label).collect();
        let mut stand_in = found.stand_in.clone();
        if let Some(path) = &found.path {
            // What works today is not given up for a stand-in.
            (others, stand_in) = (vec![format!("stay with {}", self.show(path))], None);
            builds.truncate(1);
        } else if let Some(path) = &stand_in {
            let kind = if found.runtime == Runtime::Chrome { "the distribution's Chromium, " } else { "" };
            others.push(format!("{kind}{}", self.show(path)));
        } else if found.runtime == Runtime::Headroom {
            others.push("the built-in compression works alone".into());
        }
        details.extend((!others.is_empty()).then(|| format!("if it cannot be had: {}", others.join("; else "))));
        self.step(
            format!("Install {}", pin.label()),
            details,
            Work::Fetch { runtime: found.runtime, builds, stand_in },
        );
    }

    fn register(&mut self, found: &FoundTarget) -> Result<()> {
        let (system, target) = (self.system, &found.target);
        let stamp = system.inner.ledger.change(target).and_then(|change| change.stamp.clone());
        let fetches_headroom = |step: &Step| match &step.work {
            Work::Fetch { runtime, .. } | Work::Use(Installed { runtime, .. }) => *runtime == Runtime::Headroom,
            _ => false,
        };
        let rechains = matches!(target, Target::ProviderChain(_)) && self.plan.steps.iter().any(fetches_headroom);
        // Removing one Claude scope removes the marketplace that every scope shares.
        let unseats =
            |step: &Step| matches!((&step.work, target), (Work::Deregister(Target::Claude(_)), Target::Claude(_)));
        let current = stamp == Some(suite::stamp(&system.home, &self.plan.choices.capabilities));
        if found.registered && current && !rechains && !self.plan.steps.iter().any(unseats) {
            return Ok(());
        }
        let harness = target.harness().and_then(|harness| system.harness(harness));
        if let Some((name, problem)) = harness.and_then(|it| Some((it.name, it.problem.as_ref()?))) {
            self.plan.notes.push(format!("{name} is left as it is: {problem}."));
        } else if matches!(target, Target::Claude(claude) if claude.project.as_ref().is_some_and(|it| !it.is_dir())) {
            self.plan.notes.push(format!("{} is gone, and is skipped.", self.show(&target.file())));
        } else if let Some(problem) = found.unwritable.as_ref().or(found.problem.as_ref()) {
            anyhow::bail!("{problem}");
        } else {
            let verb = if found.registered { "Refresh" } else { "Register" };
            let details = vec![self.show(&target.file())];
            self.step(format!("{verb} {}", target.name()), details, Work::Register(target.clone()));
        }
        Ok(())
    }

    fn prune(&mut self) {
        let (system, inner) = (self.system, &self.system.inner);
        let is_stale = |folder: &&PathBuf| {
            let Some(runtime) = runtimes::owner_of(folder) else { return false };
            let chosen = runtimes::ALL
                .iter()
                .any(|(it, needs)| *it == runtime && self.plan.choices.capabilities.contains(needs));
            let used = inner.ledger.runtime(runtime).is_some_and(|installed| installed.path.starts_with(folder));
            let replaced = self.plan.steps.iter().find_map(|step| match &step.work {
                Work::Fetch { runtime: it, builds, .. } if *it == runtime => {
                    Some(builds[0].folder(&system.home) != **folder)
                }
                Work::Use(installed) if installed.runtime == runtime => Some(!installed.path.starts_with(folder)),
                _ => None,
            });
            !chosen || inner.live_owners == 0 && replaced.unwrap_or(!used)
        };
        let stale: Vec<_> = inner.runtime_folders.iter().filter(is_stale).map(|folder| self.show(folder)).collect();
        if !stale.is_empty() {
            self.step("Delete runtimes that are no longer used".into(), stale, Work::Prune);
        }
    }

    fn record(&mut self) {
        let choices = Choices { chrome: None, here: false, ..self.plan.choices.clone() };
        let inner = &self.system.inner;
        let recorded = inner.ledger.entry.as_ref().is_some_and(|entry| entry.complete && entry.choices == choices);
        if self.plan.steps.is_empty() && (!recorded || inner.ledger_damaged) {
            self.step("Record the choices".into(), vec![self.show(&self.system.home.ledger())], Work::Record);
        }
    }

    fn advise(&mut self, wanted: &[&FoundTarget]) {
        let (system, choices) = (self.system, &self.plan.choices);
        let mut notes = Vec::new();
        match (&system.display_problem, choices.headless) {
            _ if !choices.capabilities.contains(&Capability::Browser) => {}
            (Some(_), true) => notes.push(
                "There is no display, so the browser is recorded as headless. `aus install --visible` undoes that."
                    .into(),
            ),
            (None, true) => notes.push("The browser is headless. `aus install --visible` shows it.".into()),
            (Some(problem), false) => notes.push(format!("A visible browser cannot open here: {problem}")),
            (None, false) => {}
        }
        for found in system.harnesses.iter().filter(|it| it.path.is_some() && !choices.harnesses.contains(&it.harness))
        {
            let cure = format!("`aus install --harness {}` adds it", Harness::name(found.harness));
            notes.push(format!("{} is left out: {}.", found.name, found.problem.as_ref().unwrap_or(&cure)));
        }
        if choices.harnesses.is_empty() {
            notes.push("With no harness, `aus browse URL` works, and any MCP client can run `aus serve`.".into());
        }
        if !system.inner.places.aus_on_path && !wanted.iter().any(|it| matches!(it.target, Target::Link(_))) {
            notes.push(format!("To type `aus` anywhere, add {} to PATH.", self.show(&system.home.join("bin"))));
        }
        self.plan.notes.append(&mut notes);
    }
}
