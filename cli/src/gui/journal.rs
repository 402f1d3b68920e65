//! The progress of the install that the page began, kept so that a reloaded page can follow it.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

#[derive(Default)]
pub struct Journal {
    run: Mutex<Run>,
    changed: Condvar,
}

#[derive(Default)]
struct Run {
    /// The plan that is being carried out, until it ends.
    plan: Option<Value>,
    progress: Vec<Value>,
    /// Its result or its error, once it has ended.
    end: Option<Result<Value, String>>,
}

impl Journal {
    /// Runs `work` and keeps what it reports. One runs at a time.
    pub fn keep(
        &self,
        plan: &Value,
        work: impl FnOnce(&dyn Fn(Value)) -> Result<Value>,
    ) -> Result<Value> {
        self.begin(plan)?;
        let result = work(&|progress| self.update(|run| run.progress.push(progress)));
        let end = result.as_ref().cloned().map_err(|it| format!("{it:#}"));
        self.update(|run| (run.plan, run.end) = (None, Some(end)));
        result
    }

    pub fn running_plan(&self) -> Option<Value> {
        self.lock().plan.clone()
    }

    /// Reports the last run's progress from its start, and ends as that run does.
    pub fn follow(&self, report: &dyn Fn(Value)) -> Result<Value> {
        let mut run = self.lock();
        let mut reported = 0;
        loop {
            run.progress.iter().skip(reported).cloned().for_each(report);
            reported = run.progress.len();
            if let Some(end) = run.end.clone() {
                return end.map_err(|error| anyhow!(error));
            }
            ensure!(run.plan.is_some(), "No install has been started here.");
            let woken = self.changed.wait(run);
            run = woken.unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn begin(&self, plan: &Value) -> Result<()> {
        let mut run = self.lock();
        ensure!(
            run.plan.is_none(),
            "Another install is running. Let it finish, then try again."
        );
        *run = Run {
            plan: Some(plan.clone()),
            ..Run::default()
        };
        Ok(())
    }

    fn update(&self, change: impl FnOnce(&mut Run)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, Run> {
        self.run.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
