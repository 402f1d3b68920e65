//! The command line's face: flags become choices, and a plan is shown before it runs.

use std::io::{IsTerminal, stdin, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use aus_core::state::owner::Harness;
use aus_core::state::setup::Capability;
use serde::Serialize;
use serde_json::json;

use super::choices::{Choices, ClaudeScope, parse_capability};
use super::plan::{self, Plan};
use super::scan::{System, scan_system};
use super::{doctor, execute, report};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install the suite, or add to it. What is already installed stays
    Install(Install),
    /// Show the harnesses and runtimes on this machine
    Scan(Format),
    /// Check each part by using it, and name the cure for what fails
    Doctor(Format),
    /// Move the install to this build and its pinned runtimes, with the recorded choices
    Upgrade(Consent),
    /// Remove the suite, or one part of it
    Uninstall(Uninstall),
}

#[derive(clap::Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Consent {
    /// Go ahead without asking
    #[arg(short, long)]
    yes: bool,
    /// Show the plan and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct Parts {
    /// claude, pi, dsh
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    harness: Vec<Harness>,
    /// browser, loop, desktop
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_capability)]
    capability: Vec<Capability>,
    /// DSH profiles [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = |name: &str| anyhow::Ok(name.trim().to_owned()))]
    dsh_profile: Vec<String>,
    /// Claude Code's requests pass through Headroom's proxy
    #[arg(long)]
    provider_chain: bool,
}

#[derive(clap::Args)]
#[command(
    after_help = "A first install takes every harness on PATH, the browser and the loop, unless you name some."
)]
pub struct Install {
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
    /// Run the browser without a window
    #[arg(long)]
    headless: bool,
    /// Undo --headless
    #[arg(long, conflicts_with = "headless")]
    visible: bool,
    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Args)]
#[command(
    after_help = "With no part named, everything goes but the files that the browser downloaded."
)]
pub struct Uninstall {
    #[command(flatten)]
    parts: Parts,
    /// Also delete the files that the browser downloaded
    #[arg(long, conflicts_with = "Parts")]
    downloads: bool,
    #[command(flatten)]
    consent: Consent,
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        let system = scan_system()?;
        let ok = match self {
            Self::Scan(Format { json: true }) => print_json(&system).map(|()| true)?,
            Self::Scan(_) => {
                report::scan(&system);
                true
            }
            Self::Doctor(Format { json: true }) => {
                let report = doctor(&system, &mut |_| {});
                print_json(&report).map(|()| report.healthy)?
            }
            Self::Doctor(_) => {
                let found = doctor(&system, &mut report::check);
                report::verdict(&found);
                found.healthy
            }
            Self::Install(install) => {
                let mut choices = install.choices(&system);
                if install.consent.can_ask()
                    && install.parts.harness.is_empty()
                    && install.parts.capability.is_empty()
                {
                    choices = crate::install::wizard::choose(&system, choices)?;
                }
                let plan = plan::create_install_plan(&system, &choices)?;
                install.consent.carry_out(&system, &plan)?
            }
            Self::Upgrade(consent) => {
                consent.carry_out(&system, &plan::create_upgrade_plan(&system)?)?
            }
            Self::Uninstall(uninstall) => uninstall
                .consent
                .carry_out(&system, &uninstall.plan(&system)?)?,
        };
        Ok(if ok {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

impl Install {
    /// The recorded choices plus the flags. With nothing recorded, a list replaces the suggested one.
    fn choices(&self, system: &System) -> Choices {
        let (mut choices, parts) = (Choices::suggested(system), &self.parts);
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
        choices.chrome.clone_from(&self.chrome);
        choices.here = parts
            .harness
            .iter()
            .copied()
            .chain(self.claude_scope.map(|_| Harness::Claude))
            .collect();
        choices
    }
}

impl Uninstall {
    fn plan(&self, system: &System) -> Result<Plan> {
        let Parts {
            harness,
            capability,
            dsh_profile,
            provider_chain,
        } = &self.parts;
        if harness.is_empty() && capability.is_empty() && dsh_profile.is_empty() && !provider_chain
        {
            return plan::create_uninstall_plan(system, self.downloads);
        }
        let mut left = system
            .installed
            .clone()
            .context("The suite is not installed.")?;
        if let Some(profile) = dsh_profile
            .iter()
            .find(|it| !left.dsh_profiles.contains(*it) && !system.dsh_profiles.contains(*it))
        {
            anyhow::bail!("DSH has no profile {profile:?}.");
        }
        left.dsh_profiles.retain(|it| !dsh_profile.contains(it));
        left.harnesses.retain(|it| {
            !(harness.contains(it) || *it == Harness::Dsh && left.dsh_profiles.is_empty())
        });
        left.capabilities.retain(|it| !capability.contains(it));
        left.provider_chain &= !provider_chain && left.can_chain();
        ensure!(
            !left.capabilities.is_empty(),
            "That would leave no capability. To remove the suite, run `aus uninstall`."
        );
        plan::create_removal_plan(system, &left)
    }
}

impl Consent {
    fn can_ask(&self) -> bool {
        !(self.yes || self.dry_run || self.format.json)
            && stdin().is_terminal()
            && stdout().is_terminal()
    }

    fn carry_out(&self, system: &System, plan: &Plan) -> Result<bool> {
        let only_shown = self.dry_run || plan.steps.is_empty();
        if self.format.json {
            let result = (self.yes && !only_shown)
                .then(|| execute(system, plan, &mut |_| {}))
                .transpose()?;
            print_json(&json!({ "plan": plan, "result": result }))?;
            return Ok(result.map_or(only_shown, |result| result.ok));
        }
        report::plan(plan);
        if only_shown {
            return Ok(true);
        }
        if self.can_ask() {
            println!();
            let agreed = cliclack::confirm("Go ahead?")
                .initial_value(plan.action != plan::Action::Uninstall)
                .interact();
            ensure!(agreed.unwrap_or(false), "Nothing was changed.");
        } else {
            ensure!(
                self.yes,
                "Nothing was changed, as there is no terminal to ask in. Add --yes to go ahead."
            );
        }
        Ok(report::run(system, plan)?.ok)
    }
}

fn print_json(value: &impl Serialize) -> Result<()> {
    println!("{}", serde_json::to_string_pretty(value)?);
    Ok(())
}
