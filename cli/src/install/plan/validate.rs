//! Refusing choices that cannot be met on this system.

use anyhow::{Result, bail, ensure};
use aus_core::os::env;
use aus_core::state::owner::Harness;

use crate::install::choices::{Choices, Part};
use crate::install::scan::System;

/// What is already recorded stays valid, so that it can be removed.
pub fn validate(choices: &Choices, system: &System) -> Result<()> {
    let recorded = system.installed.clone().unwrap_or_default();
    if let Some(problem) = &system.platform_problem {
        let adds_nothing = choices.capabilities.is_subset(&recorded.capabilities);
        ensure!(adds_nothing, "{problem}");
    }
    for &harness in choices.harnesses.difference(&recorded.harnesses) {
        let Some(found) = system.harness(harness) else {
            bail!("Choose harnesses among claude, pi, dsh, opencode and codex.")
        };
        if let Some(problem) = &found.problem {
            bail!("{} cannot be used: {problem}.", found.name);
        }
    }
    if choices.harnesses.contains(&Harness::Dsh) {
        let known = system
            .dsh_profiles
            .iter()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(", ");
        ensure!(
            !choices.dsh_profiles.is_empty(),
            "Choose at least one DSH profile: {known}."
        );
        for profile in choices.dsh_profiles.difference(&recorded.dsh_profiles) {
            ensure!(
                system.dsh_profiles.contains(profile),
                "DSH has no profile {profile:?}. It has: {known}."
            );
        }
    }
    if let Some(chrome) = &choices.flags.chrome {
        ensure!(
            chrome.is_absolute() && env::is_executable(chrome),
            "--chrome {} is not the absolute path of an executable. On macOS, name the file in Contents/MacOS.",
            chrome.display()
        );
    }
    for found in system.runtimes.iter().filter(|it| it.overridden.is_some()) {
        ensure!(
            !choices.flags.repair.contains(&Part::Runtime(found.runtime)),
            "{} names the {} to use, so none is downloaded. Unset it, then run this again.",
            found.runtime.variable(),
            found.name
        );
    }
    ensure!(
        !choices.provider_chain || choices.can_chain(),
        "The provider chain needs the loop capability, and Claude Code in the user scope."
    );
    Ok(())
}
