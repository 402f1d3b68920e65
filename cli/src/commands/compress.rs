//! `aus compress`: the loop as a filter.

use std::io::{self, Read};

use anyhow::Result;
use aus_core::compress;
use aus_core::state::home::Home;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The shell command that printed it, which tells a file or a search from a log
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    command: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut input = Vec::new();
        io::stdin()
            .take(compress::MAX_BYTES as u64 + 1)
            .read_to_end(&mut input)?;
        let home = Home::from_env().inspect_err(|error| eprintln!("aus: left as it was. {error}"));
        match home
            .ok()
            .and_then(|home| compress::filter(&home, self.command.as_deref(), &input))
        {
            Some(shorter) => output::copy(&*shorter)?,
            None if input.len() > compress::MAX_BYTES => output::copy(input.chain(io::stdin()))?,
            None => output::copy(&*input)?,
        }
        Ok(())
    }
}
