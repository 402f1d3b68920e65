//! `aus`: the tool server and the distribution plane.
#![allow(
    clippy::print_stdout,
    clippy::print_stderr,
    reason = "this is the program that talks to people"
)]

mod browse;
mod compress;
mod dist;
mod faces;
mod serve;
mod status;

use std::process::ExitCode;

use clap::Parser;

/// A browser, a desktop and smaller tool results for Claude Code, Pi and DeepSeek Harness.
#[derive(Parser)]
#[command(name = "aus", version)]
enum Cli {
    #[command(flatten)]
    Dist(dist::Command),
    #[command(flatten)]
    Faces(faces::Command),
    /// Show live owners, browsers and recent actions
    Status(status::Args),
    /// Serve the tools over MCP on stdio
    Serve(serve::Args),
    #[command(flatten)]
    Browse(browse::Command),
    #[command(flatten)]
    Compress(compress::Command),
}

fn main() -> ExitCode {
    let result = match Cli::parse() {
        Cli::Dist(command) => command.run(),
        Cli::Faces(command) => command.run(),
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
