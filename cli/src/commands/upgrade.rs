//! `aus upgrade`: the recorded choices, on this build and its pins.

use anyhow::Result;

use super::options::ConsentFlags;
use crate::install::{plan, scan_system};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    consent: ConsentFlags,
}

impl Args {
    pub fn run(self) -> Result<bool> {
        let system = scan_system()?;
        let plan = plan::create_upgrade_plan(&system)?;
        self.consent.carry_out(&system, &plan)
    }
}
