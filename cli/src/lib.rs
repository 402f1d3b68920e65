//! The commands of `aus`, with the installer and its wizard and page.
#![allow(
    clippy::print_stderr,
    reason = "this is the program that talks to people"
)]

mod commands;
mod gui;
mod install;
mod output;
mod status;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

pub fn run() -> ExitCode {
    aus_core::state::home::start_log();
    commands::Command::parse().run().unwrap_or_else(|error| {
        eprintln!("aus: {error:#}");
        ExitCode::FAILURE
    })
}
