//! `aus uninstall`: removes the suite, or the parts that are named.

use anyhow::{Context, Result, ensure};
use aus_core::state::owner::Harness;

use super::options::{ConsentFlags, Parts};
use crate::install::plan::{self, Plan};
use crate::install::{System, scan_system};

#[derive(clap::Args)]
#[command(
    after_help = "With no part named, everything goes but the files that the browser downloaded."
)]
pub struct Args {
    #[command(flatten)]
    parts: Parts,
    /// Also delete the files that the browser downloaded
    #[arg(long, conflicts_with = "Parts")]
    downloads: bool,
    #[command(flatten)]
    consent: ConsentFlags,
}

impl Args {
    pub fn run(self) -> Result<bool> {
        let system = scan_system()?;
        self.consent.carry_out(&system, &self.plan(&system)?)
    }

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
