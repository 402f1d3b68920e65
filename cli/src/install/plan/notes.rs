//! What a plan says beside its steps.

use aus_core::state::home::Place;
use aus_core::state::setup::Capability;

use super::{Plan, Planner};
use crate::install::VERSION;
use crate::install::choices::Choices;
use crate::install::scan::{FoundTarget, System};
use crate::install::targets::Target;

pub(super) fn outcome(system: &System, plan: &Plan) -> String {
    let choices = &plan.choices;
    if !plan.steps.is_empty() {
        what_changed(system, choices)
    } else if choices.capabilities.is_empty() {
        "The suite is not installed.".into()
    } else if plan.warnings.is_empty() {
        "All is up to date.".into()
    } else {
        "There is nothing to change.".into()
    }
}

fn what_changed(system: &System, choices: &Choices) -> String {
    let before = system.installed.clone().unwrap_or_default();
    let restart = if before.harnesses.is_empty() {
        ""
    } else {
        " Restart any harness that is still running."
    };
    if choices.capabilities.is_empty() {
        format!("The suite is removed.{restart}")
    } else if before.exceeds(choices) && !choices.exceeds(&before) {
        format!("Removed.{restart}")
    } else if choices.harnesses.is_empty() {
        format!("aus {VERSION} is installed.")
    } else {
        format!("aus {VERSION} is installed. A running harness picks it up at its next start.")
    }
}

impl Planner<'_> {
    pub(super) fn advise(&mut self, wanted: &[&FoundTarget]) {
        let notes = [
            self.display_note(),
            self.project_note(wanted),
            self.path_note(wanted),
        ];
        self.plan.notes.extend(notes.into_iter().flatten());
        self.plan.notes.extend(self.harness_notes());
    }

    fn display_note(&self) -> Option<String> {
        let choices = &self.plan.choices;
        if !choices.capabilities.contains(&Capability::Browser) {
            return None;
        }
        Some(match (&self.system.display_problem, choices.headless) {
            (Some(_), true) => "There is no display, so the browser is recorded as headless. \
                                `aus install --visible` undoes that."
                .into(),
            (None, true) => "The browser is headless. `aus install --visible` shows it.".into(),
            (Some(problem), false) => format!("A visible browser cannot open here: {problem}"),
            (None, false) => return None,
        })
    }

    /// Says so where the plugin is for some projects, and the working folder is not among them.
    fn project_note(&self, wanted: &[&FoundTarget]) -> Option<String> {
        let (system, scope) = (self.system, self.plan.choices.claude_scope);
        let projects: Vec<_> = wanted.iter().filter_map(|it| it.target.project()).collect();
        if projects.is_empty() || projects.contains(&&*system.project.folder) {
            return None;
        }
        let shown: Vec<_> = projects.iter().map(|it| system.show(it)).collect();
        let advice = if system.inner.places.claude(scope).is_home_project() {
            "The home folder cannot be a project, since its settings are your own".into()
        } else {
            let here = system.show(&system.project.folder);
            format!("`aus install --claude-scope {}` adds {here}", scope.name())
        };
        Some(format!(
            "Claude Code loads the plugin only in {}. {advice}.",
            shown.join(", ")
        ))
    }

    fn harness_notes(&self) -> Vec<String> {
        let chosen = &self.plan.choices.harnesses;
        let mut notes = Vec::new();
        for found in &self.system.harnesses {
            if found.path.is_some() && !chosen.contains(&found.harness) {
                let cure = format!("`aus install --harness {}` adds it", found.harness.name());
                let why = found.problem.as_ref().unwrap_or(&cure);
                notes.push(format!("{} is left out: {why}.", found.name));
            }
        }
        if chosen.is_empty() {
            notes.push(
                "With no harness, `aus browse URL` works, and any MCP client can run `aus serve`."
                    .into(),
            );
        }
        notes
    }

    fn path_note(&self, wanted: &[&FoundTarget]) -> Option<String> {
        let is_linked = wanted.iter().any(|it| matches!(it.target, Target::Link(_)));
        let bin = self.system.show(&self.system.home.join(Place::Bin));
        (!self.system.inner.places.aus_on_path && !is_linked)
            .then(|| format!("To type `aus` anywhere, add {bin} to PATH."))
    }
}
