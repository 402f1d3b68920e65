//! What each line is. Only a line of a form that is known to be noise can be folded.

use foldhash::HashSet;

use super::bytes::Bytes;
use super::level::{self, Level};
use super::lines::Line;
use super::{blocks, passing, steps};

/// A TAP test's details are at most this many lines if they only give its time.
const TAP_DETAILS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Blank,
    /// A test has begun.
    Begun,
    Passed,
    Progress,
    /// A step of an install or a build.
    Step,
    /// A build asks what the system has.
    Probe,
    /// A line with a time and the level DEBUG or below.
    Debug,
    /// A line with a time and the level INFO, or a request that was served.
    Info,
    /// A line of a diff or a table.
    Block,
    /// Anything else, which may be the very thing that was asked for.
    Other,
}

impl Form {
    pub fn is_noise(self) -> bool {
        !matches!(self, Self::Blank | Self::Block | Self::Other)
    }

    pub fn is_test(self) -> bool {
        matches!(self, Self::Begun | Self::Passed)
    }
}

pub fn forms(lines: &[Line]) -> Vec<Form> {
    let mut forms: Vec<_> = lines.iter().map(form).collect();
    mark_tap_details(lines, &mut forms);
    mark_worker_starts(lines, &mut forms);
    mark_usual_misses(lines, &mut forms);
    unmark_scores(lines, &mut forms);
    for block in blocks::find(lines) {
        forms[block].fill(Form::Block);
    }
    forms
}

fn form(line: &Line) -> Form {
    let (output, message) = (line.output().trim_ascii(), line.message().trim_ascii());
    if output.is_empty() || (message.is_empty() && output == b"[INFO]") {
        return Form::Blank;
    }
    // A runner's own verdict, such as `[ RUN ]`, looks like a tag.
    let has_tag = output.starts_with(b"[");
    let says = |test: fn(&[u8]) -> bool| test(message) || (has_tag && test(output));
    if says(passing::has_begun) {
        return Form::Begun;
    }
    if says(passing::has_passed) {
        return Form::Passed;
    }
    match level::of_event(output) {
        Some(Level::Debug) => Form::Debug,
        Some(Level::Info) => Form::Info,
        None if line.overwritten && steps::has_share(output) => Form::Progress,
        None if steps::is_probe(message) => Form::Probe,
        None if steps::is_step(message) => Form::Step,
        None if steps::is_progress(output, message) => Form::Progress,
        Some(Level::Higher) | None => Form::Other,
    }
}

/// In TAP, the block from `---` to `...` belongs to the test above it.
fn mark_tap_details(lines: &[Line], forms: &mut [Form]) {
    let is = |line: &Line, text: &[u8]| line.message().trim_ascii() == text;
    for at in 1..lines.len() {
        if forms[at - 1] == Form::Passed
            && is(&lines[at], b"---")
            && let Some(end) = lines[at..]
                .iter()
                .take(TAP_DETAILS)
                .position(|line| is(line, b"..."))
        {
            forms[at..=at + end].fill(Form::Passed);
        }
    }
}

/// Progress goes up. Shares that often go down are data, as in `Rating 4/5`.
fn unmark_scores(lines: &[Line], forms: &mut [Form]) {
    let is_progress = |at: &usize| forms[*at] == Form::Progress && !lines[*at].overwritten;
    let reached = |at: usize| Some((at, steps::reached(lines[at].output())?));
    let shares: Vec<_> = (0..lines.len())
        .filter(is_progress)
        .filter_map(reached)
        .collect();
    let falls = shares
        .windows(2)
        .filter(|pair| pair[1].1 < pair[0].1)
        .count();
    if falls * 4 > shares.len() {
        for (at, _) in shares {
            forms[at] = Form::Other;
        }
    }
}

/// Where most requests get a 404, that is the ordinary answer.
fn mark_usual_misses(lines: &[Line], forms: &mut [Form]) {
    let status = |at: &usize| level::request_status(lines[*at].output());
    let is_miss = |at: &usize| forms[*at] == Form::Other && status(at) == Some(b"404");
    let misses: Vec<_> = (0..lines.len()).filter(is_miss).collect();
    let requests = || (0..lines.len()).filter(|at| status(at).is_some()).count();
    if !misses.is_empty() && misses.len() * 2 > requests() {
        for at in misses {
            forms[at] = Form::Info;
        }
    }
}

fn mark_worker_starts(lines: &[Line], forms: &mut [Form]) {
    let passed: HashSet<_> = lines
        .iter()
        .filter_map(|line| passing::passed_on_worker(line.message().trim_ascii()))
        .collect();
    for (line, form) in lines.iter().zip(forms).filter(|_| !passed.is_empty()) {
        if line.message().has("::") && passed.contains(line.message().trim_ascii()) {
            *form = Form::Begun;
        }
    }
}
