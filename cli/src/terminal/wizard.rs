//! The wizard: a few questions, each of which starts from the answer that is suggested.

use std::collections::BTreeSet;
use std::io;

use anyhow::{Result, bail};
use aus_core::state::owner::Harness;
use aus_core::state::setup::Capability;
use clap::ValueEnum;
use cliclack::{confirm, intro, log, multiselect, outro, select};

use crate::install::{CAPABILITIES, Choices, ClaudeScope, System};

/// Lets the person change `choices`. It changes nothing else.
pub fn choose(system: &System, choices: Choices) -> Result<Choices> {
    match ask(system, choices) {
        Err(error) if error.kind() == io::ErrorKind::Interrupted => bail!("Nothing was changed."),
        answers => Ok(answers?),
    }
}

fn ask(system: &System, mut choices: Choices) -> io::Result<Choices> {
    intro(format!("Agent Upgrade Suite {}", system.version))?;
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
        true,
    )?;

    if choices.harnesses.contains(&Harness::Claude) {
        let help = |scope: ClaudeScope| Some(scope.to_possible_value()?.get_help()?.to_string());
        let scopes = ClaudeScope::value_variants()
            .iter()
            .map(|&it| (it, help(it).unwrap_or_default(), it.name()));
        let question =
            select("Where should Claude Code load it?").items(&scopes.collect::<Vec<_>>());
        choices.claude_scope = question.initial_value(choices.claude_scope).interact()?;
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
