//! `aus scan`: what is on this machine.

use anyhow::Result;

use crate::install::scan_system;
use crate::{output, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let system = scan_system()?;
        if self.json {
            return output::json(&system);
        }
        terminal::report::scan(&system);
        Ok(())
    }
}
