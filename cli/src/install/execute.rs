//! Carries out a plan under the ledger's lock, and says how each step goes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use aus_core::os::budget::Budget;
use aus_core::os::files::{self, Lock};
use aus_core::os::platform::translate;
use aus_core::state::home::{Home, Place};
use aus_core::state::owner;
use aus_core::state::setup::Runtime;
use aus_core::{compress, desktop, events};
use serde::Serialize;

use super::ledger::{Change, Installed, Ledger, Origin};
use super::manifest::Build;
use super::plan::{Plan, Work};
use super::runtimes::{self, Unavailable};
use super::scan::System;
use super::targets::{Target, chain};
use super::{programs, suite};

/// `step` is an index into the plan's steps.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Progress {
    Started { step: usize },
    Working { step: usize, text: String },
    Finished { step: usize, outcome: StepResult },
}

#[derive(Debug, Clone, Serialize)]
pub struct StepResult {
    pub status: Status,
    pub message: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// It works, though not quite as planned.
    Warning,
    Failed,
    Skipped,
}

#[derive(Debug, Serialize)]
pub struct Executed {
    pub ok: bool,
    /// One for each step.
    pub outcomes: Vec<StepResult>,
}

/// An `Err` means that no step began. A step that fails is rolled back, and those that do not need it go on.
pub fn execute(
    system: &System,
    plan: &Plan,
    progress: &mut dyn FnMut(Progress),
) -> Result<Executed> {
    if plan.steps.is_empty() {
        return Ok(Executed {
            ok: true,
            outcomes: Vec::new(),
        });
    }
    let home = &system.home;
    let _lock = Lock::take(&home.join(Place::LedgerLock), &Budget::seconds(2))
        .context("Another install is running. Let it finish, then run this again")?;
    let (ledger, damaged) = Ledger::read(home)?;
    ensure!(
        ledger == system.inner.ledger,
        "The install has changed since this plan was made. Run this again."
    );
    if damaged {
        files::set_aside(&home.ledger())?;
    }
    let mut run = Run {
        system,
        home,
        ledger,
        staging: home.join(Place::Staging),
    };
    run.begin(plan)?;
    let (mut outcomes, mut halted) = (Vec::new(), false);
    for (step, work) in plan.steps.iter().map(|step| &step.work).enumerate() {
        let outcome = if halted && !matches!(work, Work::Deregister(_)) {
            StepResult {
                status: Status::Skipped,
                message: None,
            }
        } else {
            progress(Progress::Started { step });
            match run.work(work, &mut |text| progress(Progress::Working { step, text })) {
                Ok(None) => StepResult {
                    status: Status::Ok,
                    message: None,
                },
                Ok(warning) => StepResult {
                    status: Status::Warning,
                    message: warning,
                },
                Err(error) => StepResult {
                    status: Status::Failed,
                    message: Some(format!("{error:#}")),
                },
            }
        };
        halted |= outcome.status == Status::Failed
            && matches!(
                work,
                Work::Stop { .. } | Work::RestoreTranslate | Work::Deregister(_) | Work::Suite
            );
        progress(Progress::Finished {
            step,
            outcome: outcome.clone(),
        });
        outcomes.push(outcome);
    }
    let ok = outcomes
        .iter()
        .all(|outcome| outcome.status != Status::Failed);
    if home.ledger().exists() {
        run.finish(ok)?;
    }
    Ok(Executed { ok, outcomes })
}

/// A package manager gives the cause first, and then a page of advice.
fn gist(error: &anyhow::Error) -> String {
    format!("{error:#}")
        .lines()
        .take(2)
        .collect::<Vec<_>>()
        .join("\n")
}

struct Run<'a> {
    system: &'a System,
    home: &'a Home,
    ledger: Ledger,
    staging: PathBuf,
}

/// A step's warning, if it has one.
type Done = Result<Option<String>>;

impl Run<'_> {
    fn begin(&mut self, plan: &Plan) -> Result<()> {
        self.ledger.begin(plan.action, &plan.choices);
        let needed = |runtime| {
            runtimes::ALL
                .iter()
                .any(|(it, by)| *it == runtime && plan.choices.capabilities.contains(by))
        };
        self.ledger
            .runtimes
            .retain(|installed| needed(installed.runtime));
        // Unlike the other choices, this one is in no entry for the run after a kill to find.
        if let Some(path) = plan
            .choices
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
        let _ = suite::remove(&self.staging);
        files::private_dir(&self.staging)
    }

    fn finish(&mut self, ok: bool) -> Result<()> {
        let _ = suite::remove(&self.staging);
        self.ledger
            .entry
            .iter_mut()
            .for_each(|entry| entry.complete = ok);
        self.ledger.save(self.home)
    }

    fn work(&mut self, work: &Work, say: &mut dyn FnMut(String)) -> Done {
        match work {
            Work::Record => {}
            Work::Stop { browsers, sidecar } => self.stop(*browsers, *sidecar)?,
            Work::Deregister(target) => self.deregister(target)?,
            Work::RestoreTranslate => translate::restore(&self.home.join(Place::TranslatePolicy))?,
            Work::Suite => suite::install(self.home, tempfile::tempdir_in(&self.staging)?.path())?,
            Work::Use(installed) => self.adopt(installed.clone())?,
            Work::Fetch {
                runtime,
                builds,
                stand_in,
            } => return self.fetch(*runtime, builds, stand_in.as_deref(), say),
            Work::Register(target) => self.register(target)?,
            Work::Prune => self.prune()?,
            Work::Purge { downloads_too } => return self.purge(*downloads_too),
        }
        Ok(None)
    }

    fn stop(&self, browsers: bool, sidecar: bool) -> Result<()> {
        if sidecar {
            compress::stop_sidecar(self.home);
        }
        let owners = owner::records(self.home).filter(|_| browsers);
        let end = |record: owner::OwnerRecord| {
            desktop::stop_sidecar(self.home, &record.owner);
            events::shutdown(self.home, &record.owner)
        };
        owners.map(end).fold(Ok(()), Result::and)
    }

    fn adopt(&mut self, installed: Installed) -> Result<()> {
        let Installed { runtime, path, .. } = &installed;
        if *runtime != Runtime::Chrome {
            let version = programs::version(path)?;
            if let Some(objection) = self.system.inner.manifest.objection(*runtime, &version) {
                bail!("{} is {version}, and {objection}.", path.display());
            }
        }
        self.ledger.set_runtime(installed);
        self.ledger.save(self.home)
    }

    fn fetch(
        &mut self,
        runtime: Runtime,
        builds: &[Build],
        stand_in: Option<&Path>,
        say: &mut dyn FnMut(String),
    ) -> Done {
        let mut first_failure = None;
        for build in builds {
            match runtimes::install(build, self.home, &self.staging, say) {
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
        let adopt = |path: &&Path| {
            self.adopt(Installed {
                runtime,
                path: path.into(),
                origin: Origin::StandIn,
            })
            .is_ok()
        };
        let instead = match stand_in.filter(adopt) {
            Some(path) => format!("Using {} instead.", path.display()),
            None => match self.ledger.setup.find(runtime)? {
                Some(path) => format!("Staying with {}.", path.display()),
                None if runtime == Runtime::Headroom => {
                    "The built-in compression works without it.".into()
                }
                None => bail!(
                    "{why}\nRun `aus install` again when it can be had, or set {}.",
                    runtime.variable()
                ),
            },
        };
        Ok(Some(format!("{instead}\n{why}")))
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
        if let Err(error) = target.register(self.home, &self.ledger.setup) {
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
        undo.remove_created()?;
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
            if runtime == Runtime::Headroom {
                compress::stop_sidecar(self.home);
                chain::stop(self.home);
            }
            suite::remove(&folder)?;
        }
        Ok(())
    }

    fn purge(&self, downloads_too: bool) -> Done {
        // Not the scan's list: a download may have arrived while the plan was shown or the browsers closed.
        let kept = if downloads_too {
            Vec::new()
        } else {
            suite::downloads(self.home)
        };
        let left = suite::purge(self.home, &kept)?;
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
