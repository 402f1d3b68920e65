//! `aus status`: who is using the suite now, and what was done last.

use anyhow::Result;
use aus_core::state::home::Home;

use crate::{output, status};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let report = status::report(&Home::from_env()?);
        if self.json {
            return output::json(&report);
        }
        Ok(output::text(&report.to_string())?)
    }
}
