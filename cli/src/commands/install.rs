//! `aus install`: flags and answers become choices, and the choices a plan.

use std::path::PathBuf;

use anyhow::Result;
use aus_core::state::owner::Harness;
use aus_core::state::setup::Capability;

use super::options::{ConsentFlags, Parts};
use crate::install::choices::{Flags, Part};
use crate::install::{Choices, ClaudeScope, System, plan, scan_system};
use crate::terminal::wizard;

#[derive(clap::Args)]
#[command(
    after_help = "A first install takes every harness on PATH, the browser and the loop, unless you name some."
)]
pub struct Args {
    #[command(flatten)]
    parts: Parts,
    /// Where Claude Code loads the plugin [default: user]
    #[arg(long, value_name = "SCOPE", ignore_case = true)]
    claude_scope: Option<ClaudeScope>,
    /// Download nothing; use the overrides, and what this machine has
    #[arg(long)]
    no_runtimes: bool,
    /// Use this browser instead of Chrome for Testing
    #[arg(long, value_name = "PATH")]
    chrome: Option<PathBuf>,
    /// Install these again: claude, pi, dsh, opencode, codex, agent-browser, chrome, headroom, open-computer-use
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        conflicts_with = "no_runtimes"
    )]
    repair: Vec<Part>,
    /// Run the browser without a window
    #[arg(long)]
    headless: bool,
    /// Undo --headless
    #[arg(long, conflicts_with = "headless")]
    visible: bool,
    #[command(flatten)]
    consent: ConsentFlags,
}

impl Args {
    pub fn run(self) -> Result<bool> {
        let system = scan_system()?;
        let choices = self.choices(&system);
        let names_parts = !(self.parts.harness.is_empty()
            && self.parts.capability.is_empty()
            && self.repair.is_empty());
        if self.consent.can_ask() && !names_parts {
            return wizard::run(&system, choices);
        }
        let plan = plan::create_install_plan(&system, &choices)?;
        self.consent.carry_out(&system, &plan)
    }

    /// The recorded choices plus the flags. With nothing recorded, a list replaces the suggested one.
    fn choices(&self, system: &System) -> Choices {
        let (mut choices, parts) = (system.suggested(), &self.parts);
        let recorded = system.installed.clone().unwrap_or_default();
        if !parts.harness.is_empty() {
            choices.harnesses = recorded
                .harnesses
                .iter()
                .chain(&parts.harness)
                .copied()
                .collect();
        }
        if !parts.capability.is_empty() {
            choices.capabilities = recorded
                .capabilities
                .iter()
                .chain(&parts.capability)
                .copied()
                .collect();
        }
        if !parts.dsh_profile.is_empty() {
            let kept = recorded
                .dsh_profiles
                .iter()
                .filter(|_| recorded.harnesses.contains(&Harness::Dsh));
            choices.dsh_profiles = kept.chain(&parts.dsh_profile).cloned().collect();
            choices.harnesses.insert(Harness::Dsh);
        }
        if let Some(scope) = self.claude_scope {
            choices.claude_scope = scope;
            choices.harnesses.insert(Harness::Claude);
        }
        choices
            .capabilities
            .extend(self.chrome.as_ref().map(|_| Capability::Browser));
        // Error messages give `aus install --capability X` as the cure for a missing runtime, so that must download.
        choices.runtimes = !self.no_runtimes && (choices.runtimes || !parts.capability.is_empty());
        choices.headless = self.headless || choices.headless && !self.visible;
        choices.provider_chain |= parts.provider_chain;
        for part in &self.repair {
            match *part {
                Part::Harness(harness) => {
                    choices.harnesses.insert(harness);
                }
                Part::Runtime(runtime) => {
                    choices.capabilities.insert(runtime.capability());
                    choices.runtimes = true;
                }
            }
        }
        choices.this_project = self.claude_scope.is_some();
        let by_scope = self.claude_scope.map(|_| Harness::Claude);
        choices.flags = Flags {
            chrome: self.chrome.clone(),
            named: parts.harness.iter().copied().chain(by_scope).collect(),
            repair: self.repair.clone(),
        };
        choices
    }
}
