//! Which lines are noise. Where the output fits the host, nothing else is left out.

use super::form::Form;
use super::mark::Mark;
use super::shapes::{self, MIN_LINES, Novelty};
use super::{Log, location, outcomes, repeats};

/// A shorter gap is not worth its marker.
const MIN_GAP_BYTES: usize = 80;
/// The end of a log is its summary.
const TAIL: usize = 3;

/// Why a line can go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Noise {
    Passing,
    Progress,
    /// A step or an event like many others.
    Routine,
    /// Part of a run of copies, or of a stack that was already shown.
    Repeat,
    /// The model has it from elsewhere.
    Known,
    /// A blank line, or one that has often been shown. It goes only from between other noise.
    Filler,
}

/// For each line, why it can go, if it can.
pub fn noise(log: &Log) -> Vec<Option<Noise>> {
    let mut noise = by_form(log);
    let is_copy = |at: &usize| log.occurrences[*at].earlier > 0;
    let stacks = repeats::stack_interiors(&log.lines)
        .into_iter()
        .flatten()
        .filter(is_copy);
    for at in repeats::runs(&log.occurrences)
        .into_iter()
        .flatten()
        .chain(stacks)
    {
        if log.forms[at] != Form::Block && noise[at].is_none_or(|it| it == Noise::Filler) {
            noise[at] = Some(Noise::Repeat);
        }
    }
    // What a test prints is known by the line that began the test.
    for at in (1..noise.len()).filter(|&at| log.forms[at - 1] == Form::Begun) {
        if noise[at].is_none() && !log.forms[at].is_test() {
            noise[at - 1] = None;
        }
    }
    noise
}

fn by_form(log: &Log) -> Vec<Option<Noise>> {
    let novelties = shapes::novelties(&log.lines, &log.forms);
    let unusual = outcomes::unusual(&log.lines, &log.forms);
    let count = |wanted: fn(Form) -> bool| log.forms.iter().filter(|&&form| wanted(form)).count();
    let many_tests = count(Form::is_test) >= MIN_LINES;
    let much_progress = count(|form| form == Form::Progress) >= MIN_LINES;
    let first_test = log.forms.iter().position(|form| form.is_test());
    let judge = |at: usize| {
        let (form, mark) = (log.forms[at], log.marks[at]);
        let is_routine = novelties[at] == Novelty::Routine;
        match form {
            Form::Blank => Some(Noise::Filler),
            Form::Block => None,
            _ if mark > Mark::Warning || unusual[at] => None,
            Form::Begun | Form::Passed if many_tests && Some(at) != first_test => {
                Some(Noise::Passing)
            }
            Form::Progress if much_progress && mark == Mark::None => Some(Noise::Progress),
            Form::Probe | Form::Debug if is_routine && mark <= Mark::Doubt => Some(Noise::Routine),
            Form::Step | Form::Info if is_routine && mark == Mark::None => Some(Noise::Routine),
            _ => is_filler(log, at).then_some(Noise::Filler),
        }
    };
    (0..log.lines.len()).map(judge).collect()
}

/// A line that names a place in a file, or that may report a failure, means something each time that it comes.
fn is_filler(log: &Log, at: usize) -> bool {
    log.occurrences[at].earlier as usize >= MIN_LINES
        && match log.marks[at] {
            Mark::Warning => true,
            Mark::None => location::find(log.lines[at].message()).next().is_none(),
            _ => false,
        }
}

/// Whether each line is shown when only noise is left out.
pub fn shown(log: &Log) -> Vec<bool> {
    let mut shown: Vec<_> = log.noise.iter().map(Option::is_none).collect();
    for at in (0..shown.len())
        .rev()
        .filter(|&at| log.is_visible(at))
        .take(TAIL)
    {
        shown[at] = !log.is_known(at);
    }
    for gap in super::gaps(&shown) {
        let is_noise = |at: &usize| log.noise[*at] != Some(Noise::Filler);
        let ends = gap.clone().find(is_noise).zip(gap.clone().rfind(is_noise));
        shown[gap].fill(true);
        if let Some((first, last)) =
            ends.filter(|&(first, last)| log.bytes(first..last + 1) >= MIN_GAP_BYTES)
        {
            shown[first..=last].fill(false);
        }
    }
    shown
}
