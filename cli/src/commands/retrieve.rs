//! `aus retrieve`: the original of a shortened result.

use anyhow::{Result, ensure};
use aus_core::compress::retrieve;
use aus_core::state::home::Home;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// What follows `retrieve id=` in the result
    id: String,
    /// Only the lines that match this text or regular expression, numbered
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    grep: Option<String>,
    /// The first line, from 1
    #[arg(long, value_name = "LINE")]
    offset: Option<usize>,
    /// The most lines
    #[arg(long, value_name = "LINES")]
    limit: Option<usize>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let request = retrieve::Request {
            id: self.id,
            grep: self.grep,
            offset: self.offset,
            limit: self.limit,
        };
        let text = retrieve::part(&Home::from_env()?, &request, usize::MAX)?;
        ensure!(!text.is_empty(), "No line matches.");
        Ok(output::copy(&*text)?)
    }
}
