//! All that a user may decide. The choices describe the whole install: what they leave out is removed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use aus_core::os::env;
use aus_core::state::owner::Harness;
use aus_core::state::setup::Capability;
use serde::{Deserialize, Serialize};

use super::scan::System;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Choices {
    pub harnesses: BTreeSet<Harness>,
    pub capabilities: BTreeSet<Capability>,
    pub claude_scope: ClaudeScope,
    pub dsh_profiles: BTreeSet<String>,
    /// Whether the plan may download runtimes.
    pub runtimes: bool,
    pub headless: bool,
    pub provider_chain: bool,
    /// A browser to use from now on. It names a program, so it cannot arrive as JSON.
    #[serde(skip)]
    pub chrome: Option<PathBuf>,
    /// The harnesses to also register in this project and this configuration folder, beside those already recorded.
    #[serde(skip)]
    pub here: BTreeSet<Harness>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ClaudeScope {
    /// Every project
    #[default]
    User,
    /// This project, in its shared settings
    Project,
    /// This project, for you alone
    Local,
}

impl ClaudeScope {
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
        }
    }
}

impl Choices {
    /// The recorded choices; at first, every usable harness with the browser and the loop.
    pub fn suggested(system: &System) -> Self {
        let mut choices = system.installed.clone().unwrap_or_else(|| Self {
            harnesses: system
                .harnesses
                .iter()
                .filter(|it| it.problem.is_none())
                .map(|it| it.harness)
                .collect(),
            capabilities: [Capability::Browser, Capability::Loop].into(),
            runtimes: true,
            headless: system.display_problem.is_some(),
            ..Self::default()
        });
        if !choices.harnesses.contains(&Harness::Dsh) || choices.dsh_profiles.is_empty() {
            choices.dsh_profiles.clone_from(&system.dsh_profiles);
        }
        choices
    }

    /// Refuses what cannot be done on this system. What is already recorded stays valid, so that it can be removed.
    pub fn validate(&self, system: &System) -> Result<()> {
        let recorded = system.installed.clone().unwrap_or_default();
        ensure!(
            !self.capabilities.is_empty(),
            "Choose at least one capability: browser, loop or desktop."
        );
        for &harness in self.harnesses.difference(&recorded.harnesses) {
            let Some(found) = system.harness(harness) else {
                bail!("Choose harnesses among claude, pi and dsh.")
            };
            if let Some(problem) = &found.problem {
                bail!("{} cannot be used: {problem}.", found.name);
            }
        }
        if self.harnesses.contains(&Harness::Dsh) {
            let known = system
                .dsh_profiles
                .iter()
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join(", ");
            ensure!(
                !self.dsh_profiles.is_empty(),
                "Choose at least one DSH profile: {known}."
            );
            for profile in self.dsh_profiles.difference(&recorded.dsh_profiles) {
                ensure!(
                    system.dsh_profiles.contains(profile),
                    "DSH has no profile {profile:?}. It has: {known}."
                );
            }
        }
        if let Some(chrome) = &self.chrome {
            ensure!(
                chrome.is_absolute() && env::is_executable(chrome),
                "--chrome {} is not the absolute path of an executable. On macOS, name the file in Contents/MacOS.",
                chrome.display()
            );
        }
        ensure!(
            !self.provider_chain || self.can_chain(),
            "The provider chain needs the loop capability, and Claude Code in the user scope."
        );
        Ok(())
    }

    pub fn can_chain(&self) -> bool {
        self.harnesses.contains(&Harness::Claude)
            && self.claude_scope == ClaudeScope::User
            && self.capabilities.contains(&Capability::Loop)
    }
}

pub fn capability_name(capability: Capability) -> &'static str {
    match capability {
        Capability::Browser => "browser",
        Capability::Loop => "loop",
        Capability::Desktop => "desktop",
    }
}

pub fn parse_capability(name: &str) -> Result<Capability> {
    let known = [Capability::Browser, Capability::Loop, Capability::Desktop];
    match known
        .into_iter()
        .find(|&it| capability_name(it).eq_ignore_ascii_case(name.trim()))
    {
        Some(capability) => Ok(capability),
        None => bail!("{name:?} is not a capability. Use browser, loop or desktop."),
    }
}
