//! Running the user's own programs: harnesses and package managers.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use aus_core::compress::headroom;
use aus_core::os::budget::Budget;
use aus_core::os::{command, env};
use aus_core::state::setup::Runtime;

use super::manifest::version_in;

/// These keep the whole environment, which holds their registry, proxy and configuration settings.
pub fn users(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null());
    command
}

pub fn require(name: &str) -> Result<PathBuf> {
    env::which(name)
        .with_context(|| format!("`{name}` is not on PATH. Install it, then run this again."))
}

/// Runs a command that does no downloading.
pub fn run(command: &mut Command) -> Result<String> {
    command::run(command, &Budget::seconds(120))
}

/// Runs a command that downloads or unpacks.
pub fn run_long(command: &mut Command) -> Result<()> {
    command::run(command, &Budget::seconds(3600)).map(drop)
}

pub fn runtime_version(runtime: Runtime, program: &Path) -> Result<String> {
    match runtime {
        Runtime::Headroom => printed_version(program, &mut headroom::version_command(program)),
        _ => version(program),
    }
}

pub fn version(program: &Path) -> Result<String> {
    printed_version(program, command::clean(program, &[]).arg("--version"))
}

fn printed_version(program: &Path, command: &mut Command) -> Result<String> {
    let said = command::run(command, &Budget::seconds(30))?;
    version_in(&said).with_context(|| format!("{} --version printed no version", program.display()))
}
