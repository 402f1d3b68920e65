//! `aus auth open`: the person's side of a login handoff.

use anyhow::Result;
use aus_core::browser::handoff;
use aus_core::state::home::Home;

use crate::output;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Bring the browser that is waiting for you to the front
    Open,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self::Open = self;
        let opened = handoff::open_for_person(&Home::from_env()?)?;
        Ok(output::line(opened)?)
    }
}
