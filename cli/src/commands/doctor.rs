//! `aus doctor`: whether each part works.

use anyhow::Result;

use crate::install::{doctor, scan_system};
use crate::output;
use crate::terminal::report;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<bool> {
        let system = scan_system()?;
        if self.json {
            let found = doctor::run(&system, &mut |_| {});
            output::json(&found)?;
            return Ok(found.healthy);
        }
        let found = doctor::run(&system, &mut report::check);
        report::verdict(&found);
        Ok(found.healthy)
    }
}
