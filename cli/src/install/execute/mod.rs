//! Carries out a plan under the ledger's lock, and says how each step goes.

mod steps;

use anyhow::{Context, Result, ensure};
use aus_core::os::budget::Budget;
use aus_core::os::files::{self, Lock};
use aus_core::state::home::Place;
use serde::Serialize;

use self::steps::Run;
use super::ledger::{Ledger, LedgerFile};
use super::plan::{Plan, Work};
use super::runtimes::transfer::Activity;
use super::scan::System;

/// `step` is an index into the plan's steps.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Progress {
    Started {
        step: usize,
    },
    Working {
        step: usize,
        text: String,
    },
    Downloading {
        step: usize,
        text: String,
        percent: Option<u64>,
    },
    Finished {
        step: usize,
        outcome: StepResult,
    },
}

impl Progress {
    fn of(step: usize, activity: Activity) -> Self {
        match activity {
            Activity::Text(text) => Self::Working { step, text },
            Activity::Transfer(transfer) => Self::Downloading {
                step,
                text: transfer.to_string(),
                percent: transfer.percent(),
            },
        }
    }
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
    let (ledger, file) = Ledger::read(home)?;
    ensure!(
        ledger == system.inner.ledger,
        "The install has changed since this plan was made. Run this again."
    );
    if file == LedgerFile::Damaged {
        files::set_aside(&home.ledger())?;
    }
    let mut run = Run::new(system, ledger);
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
            match run.work(work, &mut |activity| progress(Progress::of(step, activity))) {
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
