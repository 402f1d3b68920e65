//! The hidden subcommand with which the suite runs Headroom in the background.

use std::path::PathBuf;

use anyhow::Result;
use aus_core::compress::sidecar;
use aus_core::state::home::Home;

#[derive(clap::Args)]
pub struct Args {
    program: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<()> {
        sidecar::supervise(&Home::from_env()?, &self.program)
    }
}
