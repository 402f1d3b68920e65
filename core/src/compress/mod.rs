//! The loop capability: large tool results made small, with nothing important lost and the original kept.

mod check;
mod fidelity;
mod filter;
pub mod headroom;
pub mod held;
mod json;
mod log;
mod marker;
mod pipeline;
pub mod retrieve;
mod shell;
pub mod stats;
mod store;
mod verdict;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};

pub use self::check::{check, check_headroom};
use self::fidelity::Fidelity;
pub use self::filter::{Filtered, filter};
pub use self::headroom::stop_sidecar;
pub use self::pipeline::MAX_BYTES;
use self::pipeline::Pipeline;
pub use self::retrieve::{specs, tools};
use self::verdict::{Method, Reason, Verdict};
use crate::os::env;
use crate::policy::audit::{Action, Outcome};
use crate::policy::{Class, overrides};
use crate::state::home::Home;
use crate::state::owner::{Owner, Task};
use crate::state::setup::{Capability, Setup};

/// A tool result, and what its host does with it.
#[derive(Debug, Clone, Default)]
pub struct Input<'a> {
    /// The tool's name, as the host spells it.
    pub tool: &'a str,
    /// The shell command, if the tool ran one.
    pub command: Option<&'a str>,
    /// The whole output, in order.
    pub output: Vec<Piece<'a>>,
    /// What the host says after the output, such as an exit code. It ends the replacement.
    pub footer: &'a str,
    /// How much the model gets if nothing is replaced.
    pub shown_bytes: usize,
    /// If the host cuts this result, the most bytes that it passes on uncut.
    pub limit: Option<usize>,
    /// What the model gets of this output in any case, if the new text is added to that. Its lines are not repeated.
    pub beside: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    Bytes(&'a [u8]),
    /// A file in which the host has saved what it cut.
    File(&'a Path),
}

pub fn is_on(home: &Home) -> bool {
    Setup::load(home).has(Capability::Loop)
}

/// The text to show in place of a result, or `None` to leave it as it is. It never fails.
pub fn result(home: &Home, owner: &Owner, task: &Task, input: &Input) -> Option<String> {
    let is_exact = fidelity::required(input.tool, input.command) == Fidelity::Exact;
    if is_exact || !is_on(home) {
        return None;
    }
    let original = read(&input.output)
        .inspect_err(|error| tracing::warn!("a result was left as it was: {error:#}"))
        .ok()?;
    match shorten(home, owner, task, input, &original) {
        Verdict::Shortened(text, _) => Some(String::from_utf8_lossy(&text).into_owned()),
        Verdict::Unchanged(_) => None,
    }
}

/// All uses of the command line are one task, unless `AUS_TASK_ID` names another.
fn command_line() -> Result<(Owner, Task)> {
    let owner = Owner::of_command()?;
    let task = Task::of(
        &owner,
        Some("command line"),
        env::text("AUS_TASK_ID").as_deref(),
    );
    Ok((owner, task))
}

/// Of a file that is too large to shorten, it reads only enough to tell.
fn read(pieces: &[Piece]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for piece in pieces {
        match *piece {
            Piece::Bytes(piece) => bytes.extend_from_slice(piece),
            Piece::File(path) => {
                ensure!(path.is_file(), "the file with the whole output is gone");
                std::fs::File::open(path)?
                    .take(MAX_BYTES as u64 + 1)
                    .read_to_end(&mut bytes)?;
            }
        }
    }
    Ok(bytes)
}

/// Runs the pipeline so that any failure leaves the result as it was, and records what it did.
fn shorten(home: &Home, owner: &Owner, task: &Task, input: &Input, original: &[u8]) -> Verdict {
    let action = Action::begin(home, owner, "compress", Class::Observe);
    let pipeline = Pipeline {
        home,
        task,
        policy: &overrides::load(home).compress,
    };
    let verdict = catch_unwind(AssertUnwindSafe(|| pipeline.run(input, original)))
        .unwrap_or_else(|_| Err(anyhow!("the pipeline panicked")))
        .unwrap_or_else(|error| Verdict::Unchanged(Reason::Failed(format!("{error:#}"))));
    let shown = input.shown_bytes;
    match &verdict {
        Verdict::Shortened(text, method) => {
            action.sizes(shown, text.len()).finish(Outcome::Done);
            let counts = stats::Counts {
                compressed: 1,
                by_headroom: (*method == Method::Tabled).into(),
                bytes_before: shown as u64,
                bytes_after: text.len() as u64,
                ..stats::Counts::default()
            };
            let _ = stats::record(home, &counts);
        }
        Verdict::Unchanged(Reason::Failed(error)) => {
            tracing::warn!("a result was left as it was: {error}");
            action.sizes(shown, shown).finish(Outcome::Failed);
        }
        Verdict::Unchanged(reason) if input.limit.is_some() => {
            tracing::info!("a result was left to its host to cut: {reason}");
        }
        Verdict::Unchanged(_) => {}
    }
    verdict
}
