//! The wizard: the recommended plan first, and behind "Customise" a few questions that start from its answers.

use std::collections::BTreeSet;
use std::io;

use anyhow::{Result, bail, ensure};
use aus_core::state::owner::Harness;
use aus_core::state::setup::Capability;
use clap::ValueEnum;
use cliclack::{confirm, intro, log, multiselect, outro, select};

use super::style::{Style, line, paint};
use super::{progress, report};
use crate::install::plan::Plan;
use crate::install::{Action, CAPABILITIES, Choices, ClaudeScope, System, create_install_plan};

const UNCHANGED: &str = "Nothing was changed.";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Decision {
    Accept,
    Customise,
    Cancel,
}

/// Whether all that the person agreed to has been done.
pub fn run(system: &System, suggested: Choices) -> Result<bool> {
    line(&paint(
        Style::Bold,
        &format!("Agent Upgrade Suite {}", system.version),
    ));
    line("");
    let recommended = create_install_plan(system, &suggested);
    match &recommended {
        Ok(plan) => report::plan(plan),
        Err(error) => line(&format!(
            "{} {error:#}",
            paint(Style::Red, "The recommended plan cannot run:")
        )),
    }
    let plan = match answered(offer(recommended.as_ref().ok()))? {
        Decision::Cancel => bail!(UNCHANGED),
        Decision::Accept => recommended?,
        Decision::Customise => {
            let plan = create_install_plan(system, &answered(ask(system, suggested))?)?;
            report::plan(&plan);
            if !plan.steps.is_empty() {
                confirm_plan(&plan)?;
            }
            plan
        }
    };
    Ok(plan.steps.is_empty() || progress::run(system, &plan)?)
}

/// Asks whether to carry out a plan that has been shown, and fails if not.
pub fn confirm_plan(plan: &Plan) -> Result<()> {
    line("");
    ensure!(
        answered(yes("Go ahead?", plan.action != Action::Uninstall))?,
        UNCHANGED
    );
    Ok(())
}

fn answered<T>(answer: io::Result<T>) -> Result<T> {
    match answer {
        Err(error) if error.kind() == io::ErrorKind::Interrupted => bail!(UNCHANGED),
        answer => Ok(answer?),
    }
}

fn offer(recommended: Option<&Plan>) -> io::Result<Decision> {
    let customise = (
        Decision::Customise,
        "Customise",
        "harnesses, capabilities and options",
    );
    let cancel = (Decision::Cancel, "Cancel", "");
    let (question, decisions) = match recommended {
        Some(plan) if plan.steps.is_empty() => (
            "What now?",
            vec![(Decision::Accept, "Leave it as it is", ""), customise],
        ),
        Some(_) => (
            "Go ahead with this plan?",
            vec![(Decision::Accept, "Yes", "recommended"), customise, cancel],
        ),
        None => ("What now?", vec![customise, cancel]),
    };
    line("");
    select(question).items(&decisions).interact()
}

fn ask(system: &System, mut choices: Choices) -> io::Result<Choices> {
    intro("Customise")?;
    if system.installed.is_some() {
        log::info("The suite is installed. What you untick will be removed.")?;
    }
    let mut usable = Vec::new();
    for found in &system.harnesses {
        match &found.problem {
            Some(problem) if !choices.harnesses.contains(&found.harness) => {
                log::remark(format!("{}: {problem}", found.name))?;
            }
            problem => {
                usable.push((
                    found.harness,
                    found.name,
                    problem
                        .as_deref()
                        .or(found.version.as_deref())
                        .unwrap_or(""),
                ));
            }
        }
    }
    if !usable.is_empty() {
        choices.harnesses = tick("Which harnesses?", &usable, &choices.harnesses, false)?;
    }
    choices.capabilities = tick(
        "Which capabilities?",
        &CAPABILITIES,
        &choices.capabilities,
        system.installed.is_none(),
    )?;
    if choices.capabilities.is_empty() {
        outro("With no capability, the suite is removed")?;
        return Ok(choices);
    }

    if choices.harnesses.contains(&Harness::Claude) {
        let help = |scope: ClaudeScope| Some(scope.to_possible_value()?.get_help()?.to_string());
        let scopes = ClaudeScope::value_variants()
            .iter()
            .map(|&it| (it, help(it).unwrap_or_default(), it.name()));
        let question =
            select("Where should Claude Code load it?").items(&scopes.collect::<Vec<_>>());
        choices.claude_scope = question.initial_value(choices.claude_scope).interact()?;
        choices.this_project = true;
    }
    if choices.harnesses.contains(&Harness::Dsh) {
        let profiles = system
            .dsh_profiles
            .union(&choices.dsh_profiles)
            .map(|name| (name.clone(), name.as_str(), ""));
        choices.dsh_profiles = tick(
            "Which DSH profiles?",
            &profiles.collect::<Vec<_>>(),
            &choices.dsh_profiles,
            true,
        )?;
    }
    choices.runtimes = yes(
        "Download the pinned runtimes that are missing?",
        choices.runtimes,
    )?;
    if choices.capabilities.contains(&Capability::Browser) {
        let why = if system.display_problem.is_some() {
            "There is no display. "
        } else {
            ""
        };
        choices.headless = yes(
            &format!("{why}Run the browser without a window?"),
            choices.headless,
        )?;
    }
    choices.provider_chain = choices.can_chain()
        && yes(
            "Send Claude Code's requests through Headroom's proxy? They fail if it stops.",
            choices.provider_chain,
        )?;
    outro("The plan")?;
    Ok(choices)
}

fn tick<T: Clone + Ord>(
    question: &str,
    items: &[(T, &str, &str)],
    ticked: &BTreeSet<T>,
    at_least_one: bool,
) -> io::Result<BTreeSet<T>> {
    let prompt = multiselect(format!("{question} (Space ticks, Enter goes on)"))
        .items(items)
        .required(at_least_one);
    Ok(prompt
        .initial_values(ticked.iter().cloned().collect())
        .interact()?
        .into_iter()
        .collect())
}

fn yes(question: &str, suggested: bool) -> io::Result<bool> {
    confirm(question).initial_value(suggested).interact()
}
