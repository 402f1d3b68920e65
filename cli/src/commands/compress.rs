//! `aus compress`: the loop as a filter.

use std::io;

use anyhow::Result;
use aus_core::compress;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The shell command that printed it, which tells a file or a search from a log
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    command: Option<String>,
    /// Print at most this much: of a log, the lines that matter most
    #[arg(long, value_name = "BYTES")]
    limit: Option<usize>,
    /// Say on standard error why the text was or was not shortened
    #[arg(long)]
    explain: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let filtered = compress::filter(io::stdin(), self.command.as_deref(), self.limit)?;
        if self.explain {
            eprintln!("aus: {}", filtered.explanation);
        }
        output::copy(&*filtered.text)?;
        if self.limit.is_none() && filtered.text.len() > compress::MAX_BYTES {
            output::copy(io::stdin())?;
        }
        Ok(())
    }
}
