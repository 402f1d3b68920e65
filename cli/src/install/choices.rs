//! All that a user may decide. The choices describe the whole install: what they leave out is removed.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, bail};
use aus_core::state::owner::Harness;
use aus_core::state::setup::{Capability, Runtime};
use serde::{Deserialize, Serialize};

use super::manifest;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub struct Choices {
    pub harnesses: BTreeSet<Harness>,
    pub capabilities: BTreeSet<Capability>,
    pub claude_scope: ClaudeScope,
    pub dsh_profiles: BTreeSet<String>,
    /// Whether the plan may download runtimes.
    pub runtimes: bool,
    pub headless: bool,
    pub provider_chain: bool,
    /// Whether Claude Code is to load the plugin in this project too, beside the projects that are recorded.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub this_project: bool,
    #[serde(skip)]
    pub flags: Flags,
}

/// What only the command line can ask for, and only for one run.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Flags {
    /// A browser to use from now on. It names a program, so it must not arrive as JSON.
    pub chrome: Option<PathBuf>,
    /// The harnesses that were named: they are registered in this project and configuration folder, and switched on.
    pub named: BTreeSet<Harness>,
    /// What to install again, even if it looks whole.
    pub repair: Vec<Part>,
}

/// Something that can be repaired.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Harness(Harness),
    Runtime(Runtime),
}

impl Part {
    pub fn name(self) -> String {
        match self {
            Self::Harness(harness) => harness.name().into(),
            Self::Runtime(runtime) => manifest::slug(runtime),
        }
    }
}

impl FromStr for Part {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let harnesses = Harness::SUPPORTED.map(Self::Harness);
        let parts = [&harnesses[..], &Runtime::ALL.map(Self::Runtime)].concat();
        let names: Vec<_> = parts.iter().map(|part| part.name()).collect();
        match names
            .iter()
            .position(|it| it.eq_ignore_ascii_case(name.trim()))
        {
            Some(at) => Ok(parts[at]),
            None => bail!("{name:?} is not a part. Use one of {}.", names.join(", ")),
        }
    }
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
    /// What the ledger keeps of them.
    pub fn lasting(&self) -> Self {
        Self {
            this_project: false,
            flags: Flags::default(),
            ..self.clone()
        }
    }

    /// Whether they hold a harness, a capability or a registration that `other` lacks.
    pub fn exceeds(&self, other: &Self) -> bool {
        !self.harnesses.is_subset(&other.harnesses)
            || !self.capabilities.is_subset(&other.capabilities)
            || self.harnesses.contains(&Harness::Dsh)
                && !self.dsh_profiles.is_subset(&other.dsh_profiles)
            || self.provider_chain && !other.provider_chain
    }

    pub fn can_chain(&self) -> bool {
        self.harnesses.contains(&Harness::Claude)
            && self.claude_scope == ClaudeScope::User
            && self.capabilities.contains(&Capability::Loop)
    }
}

pub fn parse_capability(name: &str) -> Result<Capability> {
    match Capability::ALL
        .into_iter()
        .find(|&it| it.name().eq_ignore_ascii_case(name.trim()))
    {
        Some(capability) => Ok(capability),
        None => bail!("{name:?} is not a capability. Use browser, loop or desktop."),
    }
}
