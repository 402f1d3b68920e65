//! `aus completions`: a completion script for a shell.

use anyhow::Result;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, mut aus: clap::Command) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut aus, "aus", &mut script);
        Ok(output::copy(&*script)?)
    }
}
