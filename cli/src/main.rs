//! `aus`: the tool server and the distribution plane.
#![allow(
    clippy::print_stdout,
    clippy::print_stderr,
    reason = "this is the program that talks to people"
)]

mod commands;
mod gui;
mod install;
mod mcp;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{browse, compress, interfaces, status};

/// A browser, a desktop and smaller tool results for Claude Code, Pi and DeepSeek Harness.
#[derive(Parser)]
#[command(name = "aus", version)]
enum Cli {
    #[command(flatten)]
    Install(install::Command),
    #[command(flatten)]
    Interfaces(interfaces::Command),
    /// Show live owners, browsers and recent actions
    Status(status::Args),
    /// Serve the tools over MCP on stdio
    Serve(mcp::Args),
    #[command(flatten)]
    Browse(browse::Command),
    #[command(flatten)]
    Compress(compress::Command),
}

fn main() -> ExitCode {
    aus_core::state::home::start_log();
    let result = match Cli::parse() {
        Cli::Install(command) => command.run(),
        Cli::Interfaces(command) => command.run(),
        Cli::Status(args) => args.run(),
        Cli::Serve(args) => args.run(),
        Cli::Browse(command) => command.run(),
        Cli::Compress(command) => command.run(),
    };
    result.unwrap_or_else(|error| {
        eprintln!("aus: {error:#}");
        ExitCode::FAILURE
    })
}
