//! Where to register, and what to take out.

use anyhow::Result;
use aus_core::state::setup::Runtime;

use super::{Planner, Step, Work};
use crate::install::ledger::Installed;
use crate::install::scan::FoundTarget;
use crate::install::suite;
use crate::install::targets::Target;

impl<'a> Planner<'a> {
    /// The recorded targets that the choices still cover, and this environment's for what none of those does.
    pub(super) fn wanted(&self) -> Vec<&'a FoundTarget> {
        let (choices, inner) = (&self.plan.choices, &self.system.inner);
        let chosen = |target: &Target| match target {
            Target::Claude(claude) => claude.scope == choices.claude_scope,
            Target::Dsh(dsh) => choices.dsh_profiles.contains(&dsh.profile),
            Target::ProviderChain(_) => choices.provider_chain,
            Target::Pi(_) | Target::Link(_) => true,
        } && target.harness().is_none_or(|harness| choices.harnesses.contains(&harness));
        let is_chain = |found: &&FoundTarget| matches!(found.target, Target::ProviderChain(_));
        let mut wanted: Vec<&FoundTarget> = Vec::new();
        for found in inner
            .targets
            .iter()
            .filter(|found| chosen(&found.target) && !is_chain(found))
        {
            let covered = wanted
                .iter()
                .any(|other| other.target.name() == found.target.name());
            let named = found
                .target
                .harness()
                .map_or(!choices.here.is_empty(), |it| choices.here.contains(&it));
            if !covered || named || inner.ledger.change(&found.target).is_some() {
                wanted.push(found);
            }
        }
        wanted.extend(
            inner
                .targets
                .iter()
                .rfind(is_chain)
                .filter(|found| chosen(&found.target)),
        );
        wanted
    }

    pub(super) fn deregister(&mut self, wanted: &[&FoundTarget]) -> Result<()> {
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
                let details = vec![self.system.show(&target.file())];
                self.step(
                    format!("Remove {}", target.name()),
                    details,
                    Work::Deregister(target.clone()),
                );
            }
        }
        Ok(())
    }

    pub(super) fn register(&mut self, found: &FoundTarget) -> Result<()> {
        let (system, target) = (self.system, &found.target);
        let stamp = system
            .inner
            .ledger
            .change(target)
            .and_then(|change| change.stamp.clone());
        let fetches_headroom = |step: &Step| match &step.work {
            Work::Fetch { runtime, .. } | Work::Use(Installed { runtime, .. }) => {
                *runtime == Runtime::Headroom
            }
            _ => false,
        };
        let rechains = matches!(target, Target::ProviderChain(_))
            && self.plan.steps.iter().any(fetches_headroom);
        // Removing one Claude scope removes the marketplace that every scope shares.
        let unseats = |step: &Step| {
            matches!(
                (&step.work, target),
                (Work::Deregister(Target::Claude(_)), Target::Claude(_))
            )
        };
        let current = stamp == Some(suite::stamp(&system.home, &self.plan.choices.capabilities));
        if found.registered && current && !rechains && !self.plan.steps.iter().any(unseats) {
            return Ok(());
        }
        let harness = target.harness().and_then(|harness| system.harness(harness));
        if let Some((name, problem)) = harness.and_then(|it| Some((it.name, it.problem.as_ref()?)))
        {
            self.plan
                .notes
                .push(format!("{name} is left as it is: {problem}."));
        } else if matches!(target, Target::Claude(claude) if claude.project.as_ref().is_some_and(|it| !it.is_dir()))
        {
            self.plan.notes.push(format!(
                "{} is gone, and is skipped.",
                self.system.show(&target.file())
            ));
        } else if let Some(problem) = found.unwritable.as_ref().or(found.problem.as_ref()) {
            anyhow::bail!("{problem}");
        } else {
            let verb = if found.registered {
                "Refresh"
            } else {
                "Register"
            };
            let details = vec![self.system.show(&target.file())];
            self.step(
                format!("{verb} {}", target.name()),
                details,
                Work::Register(target.clone()),
            );
        }
        Ok(())
    }
}
