//! The wizard and the web page, which only gather choices for the one planner, and what a package owes its user.

use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use super::licenses;
use crate::gui;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install, check and watch the suite in a local web page
    Gui(gui::Args),
    /// Show the licences of the suite and of what it uses
    Licenses(licenses::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Gui(args) => args.run()?,
            Self::Licenses(args) => print(args.report().as_bytes())?,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "aus", &mut script);
                print(&script)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Long output is often piped into `head` or a pager, which may stop reading.
fn print(text: &[u8]) -> std::io::Result<()> {
    match stdout().write_all(text) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
