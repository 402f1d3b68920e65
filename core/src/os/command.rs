//! Starting other programs: argv only, a filtered environment, and a deadline on those we wait for.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result, bail};

use crate::os::budget::Budget;
use crate::os::env;
use crate::os::process::Process;
use crate::os::text;

/// The most that is read of a program's stdout or stderr.
const MAX_OUTPUT: u64 = 16 << 20;

#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// A command with no input that inherits only the session's variables and those named in `also`.
pub fn clean(program: impl AsRef<OsStr>, also: &[&str]) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(env::inherited(also))
        .stdin(Stdio::null());
    command
}

/// Runs a command to its end, or kills it when the budget ends.
pub fn output(command: &mut Command, budget: &Budget) -> Result<Output> {
    // Files rather than pipes: nothing blocks when they fill, or when a grandchild keeps one open.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let spawned = command
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn();
    let mut child = spawned.with_context(|| format!("cannot run {}", name(command)))?;
    if let Some(Err(stopped)) = Process::of(child.id()).map(|process| process.wait_exit(budget)) {
        child.kill()?;
        child.wait()?;
        return Err(stopped).with_context(|| format!("{} did not finish", name(command)));
    }
    Ok(Output {
        status: child.wait()?,
        stdout: read_back(stdout)?,
        stderr: read_back(stderr)?,
    })
}

/// Runs a command that must succeed, and returns its stdout.
pub fn run(command: &mut Command, budget: &Budget) -> Result<String> {
    let Output {
        status,
        stdout,
        stderr,
    } = output(command, budget)?;
    if !status.success() {
        let said = format!("{}\n{}", stdout.trim(), stderr.trim());

        bail!(
            "{} failed ({status}): {}",
            name(command),
            text::tail(&said, 2000).trim()
        );
    }
    Ok(stdout)
}

/// Starts a command in a session of its own, out of reach of the signals that a harness sends to its process group.
/// The caller must redirect stdout and stderr: a harness waits for whatever holds a hook's pipes.
#[expect(unsafe_code)]
pub fn detach(command: &mut Command) -> Result<Child> {
    // SAFETY: `setsid` is async-signal-safe and touches no memory.
    unsafe { command.pre_exec(|| nix::unistd::setsid().map(drop).map_err(io::Error::from)) };
    command
        .spawn()
        .with_context(|| format!("cannot run {}", name(command)))
}

fn name(command: &Command) -> String {
    command.get_program().display().to_string()
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
