//! The subcommands of `aus`, one to a file. [`options`] holds the flags that several of them share.

mod auth;
mod browse;
mod completions;
mod compress;
mod doctor;
mod gui;
mod install;
mod licenses;
mod options;
mod retrieve;
mod scan;
mod serve;
mod stats;
mod status;
mod uninstall;
mod upgrade;

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

/// A browser, a desktop and smaller tool results for Claude Code, Pi, DeepSeek Harness, OpenCode and Codex.
#[derive(clap::Parser)]
#[command(name = "aus", version)]
pub enum Command {
    /// Install the suite, or add to it. What is already installed stays
    Install(install::Args),
    /// Show the harnesses and runtimes on this machine
    Scan(scan::Args),
    /// Check each part by using it, and name the cure for what fails
    Doctor(doctor::Args),
    /// Move the install to this build and its pinned runtimes, with the recorded choices
    Upgrade(upgrade::Args),
    /// Remove the suite, or one part of it
    Uninstall(uninstall::Args),
    /// Install, check and watch the suite in a local web page
    Gui(gui::Args),
    /// Show the licences of the suite and of what it uses
    Licenses(licenses::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Show live owners, browsers and recent actions
    Status(status::Args),
    /// Serve the tools over MCP on stdio
    Serve(serve::Args),
    /// Open a page, print its snapshot and close the browser
    Browse(browse::Args),
    /// Login handoff
    #[command(subcommand)]
    Auth(auth::Args),
    /// Shorten standard input as a tool result would be, and keep the original
    Compress(compress::Args),
    /// Print the original of a shortened result, byte for byte
    Retrieve(retrieve::Args),
    /// Show what compression has saved
    Stats(stats::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            // These print what failed themselves, and only their exit status is left to set.
            Self::Install(args) => return args.run().map(exit_code),
            Self::Doctor(args) => return args.run().map(exit_code),
            Self::Upgrade(args) => return args.run().map(exit_code),
            Self::Uninstall(args) => return args.run().map(exit_code),
            Self::Scan(args) => args.run()?,
            Self::Gui(args) => args.run()?,
            Self::Licenses(args) => args.run()?,
            Self::Completions(args) => args.run(Self::command())?,
            Self::Status(args) => args.run()?,
            Self::Serve(args) => args.run()?,
            Self::Browse(args) => args.run()?,
            Self::Auth(args) => args.run()?,
            Self::Compress(args) => args.run()?,
            Self::Retrieve(args) => args.run()?,
            Self::Stats(args) => args.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
