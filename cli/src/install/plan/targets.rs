//! Where to register, and what to take out.

use anyhow::{Result, bail, ensure};
use aus_core::state::setup::{Capability, Runtime};

use super::{Fetch, Planner, Step, Work};
use crate::install::choices::{Choices, Part};
use crate::install::ledger::{Action, Installed};
use crate::install::scan::FoundTarget;
use crate::install::suite;
use crate::install::targets::Target;

impl<'a> Planner<'a> {
    /// The recorded targets that the choices still cover, and this environment's for what none of those does.
    pub(super) fn wanted(&self) -> Result<Vec<&'a FoundTarget>> {
        let (choices, inner) = (&self.plan.choices, &self.system.inner);
        let (chains, others): (Vec<_>, Vec<_>) = inner
            .targets
            .iter()
            .filter(|found| is_chosen(&found.target, choices))
            .partition(|found| matches!(found.target, Target::ProviderChain(_)));
        let mut wanted: Vec<&FoundTarget> = Vec::new();
        for found in others {
            let target = &found.target;
            let covered = wanted.iter().any(|it| it.target.name() == target.name());
            let needed = !covered || choices.this_project && target.project().is_some();
            if target.is_home_project() {
                ensure!(
                    !needed || self.plan.action == Action::Uninstall,
                    "The home folder cannot be a project, since its settings are your own. \
                     Run this in the project's folder, or choose every project (`--claude-scope user`)."
                );
            } else if needed || is_named(target, choices) || inner.ledger.change(target).is_some() {
                wanted.push(found);
            }
        }
        wanted.extend(chains.last());
        Ok(wanted)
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
                    bail!("{problem}");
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
        let flags = &self.plan.choices.flags;
        let repairs = target
            .harness()
            .is_some_and(|it| flags.repair.contains(&Part::Harness(it)));
        let switch_on = found.is_switched_off && (repairs || is_named(target, &self.plan.choices));
        let is_current = found.registered
            && found.is_whole
            && stamp == Some(suite::stamp(&system.home, &self.plan.choices.capabilities))
            && !self.plan.steps.iter().any(|step| invalidates(step, target));
        if let Some(harness) = target
            .harness()
            .filter(|_| found.is_switched_off && !switch_on)
        {
            self.plan.warnings.push(format!(
                "You have switched off {}. `aus install --harness {}` switches it on.",
                target.name(),
                harness.name()
            ));
        }
        if is_current && !repairs && !switch_on {
            return Ok(());
        }
        let harness = target.harness().and_then(|harness| system.harness(harness));
        let file = system.show(&target.file());
        if let Some((name, problem)) = harness.and_then(|it| Some((it.name, it.problem.as_ref()?)))
        {
            self.plan
                .notes
                .push(format!("{name} is left as it is: {problem}."));
        } else if target.is_gone() {
            self.plan
                .notes
                .push(format!("{file} is gone, and is skipped."));
        } else if let Some(problem) = found.unwritable.as_ref().or(found.problem.as_ref()) {
            bail!("{problem}");
        } else {
            let verb = match (switch_on, found.registered) {
                (true, _) => "Switch on",
                (false, true) => "Refresh",
                (false, false) => "Register",
            };
            let work = Work::Register {
                target: target.clone(),
                switch_on,
            };
            self.step(format!("{verb} {}", target.name()), vec![file], work);
            let has_loop = self.plan.choices.capabilities.contains(&Capability::Loop);
            let uncompressed = target.why_uncompressed().filter(|_| has_loop);
            let notes = target.how_to_trust().into_iter().chain(uncompressed);
            self.plan.notes.extend(notes.map(str::to_owned));
        }
        Ok(())
    }
}

fn is_chosen(target: &Target, choices: &Choices) -> bool {
    let has_option = match target {
        Target::Claude(claude) => claude.scope == choices.claude_scope,
        Target::Dsh(dsh) => choices.dsh_profiles.contains(&dsh.profile),
        Target::ProviderChain(_) => choices.provider_chain,
        Target::Pi(_) | Target::OpenCode(_) | Target::Codex(_) | Target::Link(_) => true,
    };
    has_option
        && target
            .harness()
            .is_none_or(|it| choices.harnesses.contains(&it))
}

fn is_named(target: &Target, choices: &Choices) -> bool {
    let named = &choices.flags.named;
    target
        .harness()
        .map_or(!named.is_empty(), |it| named.contains(&it))
}

/// Whether an earlier step means that `target` must be registered again.
fn invalidates(step: &Step, target: &Target) -> bool {
    match (&step.work, target) {
        (
            Work::Fetch(Fetch { runtime, .. }) | Work::Use(Installed { runtime, .. }),
            Target::ProviderChain(_),
        ) => *runtime == Runtime::Headroom,
        // Removing one Claude scope removes the marketplace that every scope shares.
        (Work::Deregister(Target::Claude(_)), Target::Claude(_)) => true,
        _ => false,
    }
}
