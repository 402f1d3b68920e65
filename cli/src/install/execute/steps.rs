//! What each kind of step does. The ledger is saved around every change.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use aus_core::os::files;
use aus_core::os::platform::translate;
use aus_core::state::home::{Home, Place};
use aus_core::state::owner;
use aus_core::state::setup::Runtime;
use aus_core::{compress, desktop, events};

use crate::install::ledger::{Change, Installed, Ledger, Origin};
use crate::install::plan::{Fetch, Plan, Work};
use crate::install::runtimes::transfer::Activity;
use crate::install::runtimes::{self, Unavailable};
use crate::install::scan::System;
use crate::install::targets::{Target, chain};
use crate::install::{programs, purge, suite};

/// A package manager gives the cause first, and then a page of advice.
fn gist(error: &anyhow::Error) -> String {
    format!("{error:#}")
        .lines()
        .take(2)
        .collect::<Vec<_>>()
        .join("\n")
}

pub struct Run<'a> {
    system: &'a System,
    home: &'a Home,
    ledger: Ledger,
    staging: PathBuf,
}

/// What a step that succeeded still has to say.
type Warning = Option<String>;

impl<'a> Run<'a> {
    pub fn new(system: &'a System, ledger: Ledger) -> Self {
        Self {
            system,
            home: &system.home,
            ledger,
            staging: system.home.join(Place::Staging),
        }
    }

    pub fn begin(&mut self, plan: &Plan) -> Result<()> {
        self.ledger.begin(plan.action, &plan.choices);
        let needed = |runtime: Runtime| plan.choices.capabilities.contains(&runtime.capability());
        self.ledger
            .runtimes
            .retain(|installed| needed(installed.runtime));
        // Unlike the other choices, this one is in no entry for the run after a kill to find.
        if let Some(path) = plan
            .choices
            .flags
            .chrome
            .clone()
            .filter(|_| needed(Runtime::Chrome))
        {
            self.ledger.set_runtime(Installed {
                runtime: Runtime::Chrome,
                path,
                origin: Origin::Chosen,
            });
        }
        self.ledger.save(self.home)?;
        // A download that outlived a killed run may still be writing here; each step has a fresh folder inside.
        let _ = files::remove(&self.staging);
        files::private_dir(&self.staging)
    }

    pub fn finish(&mut self, ok: bool) -> Result<()> {
        let _ = files::remove(&self.staging);
        self.ledger
            .entry
            .iter_mut()
            .for_each(|entry| entry.complete = ok);
        self.ledger.save(self.home)
    }

    pub fn work(&mut self, work: &Work, report: &mut dyn FnMut(Activity)) -> Result<Warning> {
        match work {
            Work::Record => {}
            Work::Stop { browsers, sidecar } => self.stop(*browsers, *sidecar)?,
            Work::Deregister(target) => self.deregister(target)?,
            Work::RestoreTranslate => translate::restore(&self.home.join(Place::TranslatePolicy))?,
            Work::Suite => suite::install(self.home, tempfile::tempdir_in(&self.staging)?.path())?,
            Work::Use(installed) => self.adopt(installed.clone())?,
            Work::Fetch(fetch) => return self.fetch(fetch, report),
            Work::Register { target, switch_on } => {
                if *switch_on {
                    target.switch_on()?;
                }
                self.register(target)?;
            }
            Work::Prune => self.prune()?,
            Work::Purge { downloads_too } => return self.purge(*downloads_too),
        }
        Ok(None)
    }

    fn stop(&self, browsers: bool, sidecar: bool) -> Result<()> {
        if sidecar {
            compress::stop_sidecar(self.home);
        }
        if browsers {
            desktop::stop_sidecars(self.home);
        }
        let owners = owner::records(self.home).filter(|_| browsers);
        let end = |record: owner::OwnerRecord| {
            // Even one that is downloading.
            aus_core::browser::close(self.home, &record.owner)?;
            events::shutdown(self.home, &record.owner)
        };
        owners.map(end).fold(Ok(()), Result::and)
    }

    fn adopt(&mut self, installed: Installed) -> Result<()> {
        let Installed { runtime, path, .. } = &installed;
        if *runtime != Runtime::Chrome {
            let version = programs::runtime_version(*runtime, path)?;
            if let Some(objection) = self.system.inner.manifest.objection(*runtime, &version) {
                bail!("{} is {version}, and {objection}.", path.display());
            }
        }
        self.ledger.set_runtime(installed);
        self.ledger.save(self.home)
    }

    fn fetch(&mut self, fetch: &Fetch, report: &mut dyn FnMut(Activity)) -> Result<Warning> {
        let runtime = fetch.runtime;
        if self.system.runtime(runtime).path.is_none() {
            // A copy that is gone or damaged must not be fallen back on.
            self.ledger.runtimes.retain(|it| it.runtime != runtime);
            self.ledger.save(self.home)?;
        }
        let mut first_failure = None;
        for build in &fetch.builds {
            let present = runtimes::installed(build, self.home).filter(|_| !fetch.again);
            if present.is_none() && build.folder(self.home).exists() {
                self.release(runtime);
            }
            let install = || runtimes::install(build, self.home, &self.staging, report);
            match present.map_or_else(install, Ok) {
                Ok(path) => {
                    let origin = if first_failure.is_some() {
                        Origin::StandIn
                    } else {
                        Origin::Pinned
                    };
                    self.ledger.set_runtime(Installed {
                        runtime,
                        path,
                        origin,
                    });
                    self.ledger.save(self.home)?;
                    return Ok(first_failure
                        .map(|why| format!("Installed {} instead.\n{why}", build.label())));
                }
                Err(error) if error.is::<Unavailable>() => {
                    first_failure.get_or_insert(gist(&error));
                }
                Err(error) => return Err(error),
            }
        }
        let why = first_failure.unwrap_or_default();
        Ok(Some(format!("{}\n{why}", self.fall_back(fetch, &why)?)))
    }

    /// Settles for what this machine has, and says what that is.
    fn fall_back(&mut self, fetch: &Fetch, why: &str) -> Result<String> {
        let runtime = fetch.runtime;
        if let Some(path) = &fetch.stand_in {
            let stand_in = Installed {
                runtime,
                path: path.clone(),
                origin: Origin::StandIn,
            };
            if self.adopt(stand_in).is_ok() {
                return Ok(format!("Using {} instead.", path.display()));
            }
        }
        match self.ledger.setup.find(runtime)? {
            Some(_) if fetch.again => bail!("{why}\nRun this again when it can be had."),
            Some(path) => Ok(format!("Staying with {}.", path.display())),
            None if runtime == Runtime::Headroom => {
                Ok("The built-in compression works without it.".into())
            }
            None => bail!(
                "{why}\nRun `aus install` again when it can be had, or set {}.",
                runtime.variable()
            ),
        }
    }

    /// Stops the long-lived processes that run from a runtime's folder, before that is replaced or deleted.
    fn release(&self, runtime: Runtime) {
        if runtime == Runtime::Headroom {
            compress::stop_sidecar(self.home);
            chain::stop(self.home);
        }
    }

    fn register(&mut self, target: &Target) -> Result<()> {
        let worked_before = target.is_registered(self.home);
        if self.ledger.change(target).is_none() {
            self.ledger.changes.push(Change {
                target: target.clone(),
                undo: target.undo(),
                stamp: None,
            });
            self.ledger.save(self.home)?;
        }
        let register = || {
            target.register(self.home, &self.ledger.setup)?;
            ensure!(
                target.is_registered(self.home),
                "The harness reported success, but {} does not show it.",
                target.file().display()
            );
            Ok(())
        };
        if let Err(error) = register() {
            // A failed refresh leaves what was there, but Pi does not start at all beside a clash.
            if !worked_before || matches!(target, Target::Pi(_)) {
                self.deregister(target)
                    .with_context(|| format!("{error:#}\nUndoing it failed too"))?;
            }
            return Err(error);
        }
        let stamp = suite::stamp(self.home, &self.ledger.setup.capabilities);
        self.ledger
            .changes
            .iter_mut()
            .filter(|it| it.target == *target)
            .for_each(|it| it.stamp = Some(stamp.clone()));
        self.ledger.save(self.home)
    }

    fn deregister(&mut self, target: &Target) -> Result<()> {
        let undo = self
            .ledger
            .change(target)
            .map(|change| change.undo.clone())
            .unwrap_or_default();
        // Replaced values go back first, so that Claude never points at a proxy that nothing starts.
        // What was created can only go afterwards, when it is empty.
        undo.restore_values()?;
        target.deregister(self.home)?;
        undo.restore_values()?;
        undo.restore_files()?;
        self.ledger
            .changes
            .retain(|change| change.target != *target);
        // Two changes can share a new folder, which then falls to the one that stays.
        if let Some(heir) = self.ledger.changes.first_mut() {
            heir.undo.inherit(&undo);
        }
        self.ledger.save(self.home)
    }

    fn prune(&self) -> Result<()> {
        let in_use = owner::records(self.home).any(|record| record.owner.process.is_alive());
        for folder in files::entries(&self.home.join(Place::Runtimes)) {
            let Some(runtime) = runtimes::owner_of(&folder) else {
                continue;
            };
            // A running harness may still be using the version before.
            if self
                .ledger
                .runtime(runtime)
                .is_some_and(|it| in_use || it.path.starts_with(&folder))
            {
                continue;
            }
            self.release(runtime);
            files::remove(&folder)?;
        }
        Ok(())
    }

    fn purge(&self, downloads_too: bool) -> Result<Warning> {
        // Not the scan's list: a download may have arrived while the plan was shown or the browsers closed.
        let kept = if downloads_too {
            Vec::new()
        } else {
            purge::downloads(self.home)
        };
        let left = purge::purge(self.home, &kept)?;
        let mut said: Vec<_> = kept
            .iter()
            .map(|folder| format!("Kept your downloads in {}", folder.display()))
            .collect();
        let foreign = left
            .iter()
            .filter(|path| !kept.iter().any(|folder| folder.starts_with(path)));
        said.extend(
            foreign.map(|path| format!("Left {}, which is not the suite's", path.display())),
        );
        Ok((!said.is_empty()).then(|| said.join("\n")))
    }
}
