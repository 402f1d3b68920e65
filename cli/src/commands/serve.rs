//! `aus serve`: the tool server.

use anyhow::Result;
use aus_core::state::owner::Harness;

#[derive(clap::Args)]
pub struct Args {
    /// The harness that starts this server: claude, pi, dsh, opencode or codex. Leave it out for any other MCP client
    #[arg(long)]
    harness: Option<Harness>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        aus_mcp::run(self.harness.unwrap_or(Harness::Mcp))
    }
}
