//! The loop capability: large tool results made small, with nothing important lost and the original kept.

mod fidelity;
mod form;
mod guard;
mod headroom;
mod json;
mod lines;
mod log;
mod pipeline;
mod protect;
pub mod retrieve;
mod shapes;
mod shell;
pub mod sidecar;
pub mod stats;
mod store;

use std::fmt::Write;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub use self::pipeline::MAX_BYTES;
use self::pipeline::Pipeline;
pub use self::retrieve::{specs, tools};
use crate::os::budget::Budget;
use crate::os::process::Process;
use crate::os::{files, ids};
use crate::policy::audit::{Action, Outcome};
use crate::policy::{Class, Policy, overrides};
use crate::state::home::Home;
use crate::state::owner::{Harness, Owner, Task};
use crate::state::setup::{Capability, Setup};

/// A tool result, and what its host does with it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Input<'a> {
    /// The tool's name, as the host spells it.
    pub tool: &'a str,
    /// The shell command, if the tool ran one.
    pub command: Option<&'a str>,
    /// The result as the hook got it.
    pub text: &'a str,
    /// The file that holds the whole output, if the host has cut `text`.
    pub saved: Option<&'a Path>,
    /// What `text` says after the output and `saved` lacks, such as an exit code. It ends the replacement.
    pub footer: &'a str,
    /// What the model gets if nothing is replaced, where that is not `text`.
    pub shown: Option<&'a str>,
    /// The most bytes that the host passes on uncut.
    pub limit: Option<usize>,
}

/// The text to show in place of a result, or `None` to leave it as it is. It never fails.
pub fn result(home: &Home, owner: &Owner, task: &Task, input: &Input) -> Option<String> {
    if fidelity::required(input.tool, input.command) == fidelity::Fidelity::Exact
        || !Setup::load(home).has(Capability::Loop)
    {
        return None;
    }
    let shorter = match input.saved {
        Some(path) => shorten(home, owner, task, input, &read_saved(path)?),
        None => shorten(home, owner, task, input, input.text.as_bytes()),
    };
    Some(String::from_utf8_lossy(&shorter?).into_owned())
}

/// The pipeline for the output of a command that no harness ran. `None` leaves it as it is.
pub fn filter(home: &Home, command: Option<&str>, output: &[u8]) -> Option<Vec<u8>> {
    let (owner, task) = command_line().ok()?;
    let input = Input {
        command,
        shown: Some(&String::from_utf8_lossy(output)),
        ..Input::default()
    };
    shorten(home, &owner, &task, &input, output)
}

/// All uses of the command line are one task, unless `AUS_TASK_ID` names another.
fn command_line() -> Result<(Owner, Task)> {
    let owner = Owner {
        harness: Harness::Mcp,
        process: Process::current()?,
        session: None,
    };
    let task = Task::of(
        &owner,
        Some("command line"),
        crate::os::env::text("AUS_TASK_ID").as_deref(),
    );
    Ok((owner, task))
}

fn read_saved(path: &Path) -> Option<Vec<u8>> {
    path.metadata()
        .ok()
        .filter(|file| file.is_file() && file.len() <= MAX_BYTES as u64)?;
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .ok()?
        .take(MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(bytes)
}

/// Runs the pipeline so that any failure leaves the result as it was, and records what it did.
fn shorten(
    home: &Home,
    owner: &Owner,
    task: &Task,
    input: &Input,
    original: &[u8],
) -> Option<Vec<u8>> {
    let action = Action::begin(home, owner, "compress", Class::Observe);
    let pipeline = Pipeline {
        home,
        task,
        policy: &overrides::load(home).compress,
    };
    let done = catch_unwind(AssertUnwindSafe(|| pipeline.run(input, original)));
    let done = done
        .unwrap_or_else(|_| Err(anyhow::anyhow!("the pipeline panicked")))
        .transpose()?;
    let outcome = Outcome::of(&done);
    let done = done
        .inspect_err(|error| tracing::warn!("a result was left as it was: {error:#}"))
        .ok();
    let bytes_in = input.shown.unwrap_or(input.text).len();
    let bytes_out = done.as_ref().map_or(bytes_in, |shorter| shorter.text.len());
    action.sizes(bytes_in, bytes_out).finish(outcome);
    let shorter = done?;
    let counts = stats::Counts {
        compressed: 1,
        by_headroom: shorter.by_headroom.into(),
        bytes_before: bytes_in as u64,
        bytes_after: bytes_out as u64,
        ..stats::Counts::default()
    };
    let _ = stats::record(home, &counts);
    Some(shorter.text)
}

const SAMPLE_ERROR: &str = "ERROR the disk is full";

/// A log for the checks, with one line that must survive.
fn sample() -> String {
    (0..400).fold(String::new(), |mut log, n| {
        let message = if n == 200 {
            SAMPLE_ERROR
        } else {
            "INFO served a request"
        };
        let _ = writeln!(log, "2030-01-01 10:{:02}:{:02} {message}", n / 60, n % 60);
        log
    })
}

/// Compresses a sample log and retrieves it again, leaving nothing behind.
pub fn check(home: &Home) -> Result<()> {
    let scratch = scratch(home)?;
    let (home, sample) = (&Home::at(scratch.path()), sample());
    let pipeline = Pipeline {
        home,
        task: &command_line()?.1,
        policy: &Policy::shipped().compress,
    };
    let shorter = pipeline.run(
        &Input {
            text: &sample,
            ..Input::default()
        },
        sample.as_bytes(),
    )?;
    let text = String::from_utf8(shorter.context("a sample log was not compressed")?.text)?;
    ensure!(
        text.contains(SAMPLE_ERROR),
        "the error in a sample log was lost"
    );
    let retrieved = retrieve::original(home, &ids::digest(&[sample.as_bytes()]))?;
    ensure!(
        retrieved == sample.as_bytes(),
        "a sample log came back changed"
    );
    Ok(())
}

/// Has this Headroom compress a sample log, in a sidecar of its own that ends with the check.
pub fn check_headroom(home: &Home, program: &Path, budget: &Budget) -> Result<()> {
    let scratch = scratch(home)?;
    let answer = sidecar::Sidecar::spawn(program, scratch.path())?.warm_up(budget)?;
    ensure!(
        answer.text.contains(SAMPLE_ERROR),
        "Headroom lost the error in a sample log"
    );
    ensure!(
        answer.text.len() < sample().len(),
        "Headroom did not compress a sample log"
    );
    Ok(())
}

/// It is in the home, so that a check fails where the real thing would.
fn scratch(home: &Home) -> Result<tempfile::TempDir> {
    files::private_dir(home.path())?;
    tempfile::tempdir_in(home.path())
        .with_context(|| format!("cannot write in {}", home.path().display()))
}

/// Starts Headroom in the background if it is installed and not running.
pub fn session_start(home: &Home) {
    if let Err(error) = sidecar::ensure(home) {
        tracing::warn!("Headroom was not started: {error:#}");
    }
}

/// Stops the shared sidecar.
pub fn stop_sidecar(home: &Home) {
    sidecar::stop(home);
}
