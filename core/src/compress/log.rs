//! The built-in pass over a log: which lines must be shown, and which are routine.

use std::collections::{HashMap, HashSet};

use regex::bytes::Regex;

use super::form::{self, Form};
use super::lines::{self, Bytes, Line};
use super::protect::{self, Mark};
use super::shapes::{self, MIN_LINES, Novelty};

/// Up to this many warnings are all shown. More are folded by shape, like other lines.
const FEW_WARNINGS: usize = 50;
/// After this many warnings, the source that each quotes is left out. Its message and `file:line` stay.
const QUOTED_WARNINGS: usize = 5;
const MIN_GAP_BYTES: usize = 64;
/// How many lines always stay before and after a failure, and how far its indented detail is followed.
const BEFORE: usize = 2;
const AFTER: usize = 3;
const DETAIL: usize = 60;
/// The end of a log is its summary.
const TAIL: usize = 3;
/// A text of more lines passes through, which bounds the memory that short lines take.
const MAX_LINES: usize = 3_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Routine,
    /// One of so many lines without a shape that it is not rare. Only Headroom may leave it out.
    Unsorted,
    Kept,
    Protected,
}

/// What a line says about a `file:line`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    None,
    /// It is the first to name one.
    New,
    /// It repeats a frame of an earlier stack.
    KnownFrame,
}

#[derive(Debug)]
pub struct Log<'a> {
    pub lines: Vec<Line<'a>>,
    pub forms: Vec<Form>,
    pub roles: Vec<Role>,
}

impl<'a> Log<'a> {
    /// `None` for a text that must stay exact, or that nothing shows to be a log.
    pub fn read(text: &'a [u8], patterns: &[Regex]) -> Option<Self> {
        if memchr::memchr2_iter(b'\n', b'\r', text).count() > MAX_LINES {
            return None;
        }
        let lines = lines::split(text);
        let forms = form::forms(&lines);
        if form::is_exact(&lines, &forms) {
            return None;
        }
        let mut log = Self {
            roles: by_frequency(&lines, &forms),
            lines,
            forms,
        };
        log.is_recognised().then(|| {
            log.protect(patterns);
            log.keep_short_runs();
            log
        })
    }

    fn is_recognised(&self) -> bool {
        let written = self
            .forms
            .iter()
            .filter(|form| **form != Form::Blank)
            .count();
        let events = (0..self.lines.len())
            .filter(|&at| self.is_output(at))
            .count();
        let routine = (0..self.lines.len())
            .filter(|&at| self.roles[at] == Role::Routine && !self.is_blank(at))
            .count();
        let data = self
            .forms
            .iter()
            .filter(|form| **form == Form::Data)
            .count();
        written >= MIN_LINES
            && (events * 8 >= written || (routine * 2 >= written && data * 10 <= written))
    }

    fn is_blank(&self, at: usize) -> bool {
        self.forms[at] == Form::Blank
    }

    fn is_event(&self, at: usize) -> bool {
        matches!(self.forms[at], Form::Event | Form::Passed)
    }

    /// Only a running program prints such a line.
    fn is_output(&self, at: usize) -> bool {
        self.is_event(at) || self.forms[at] == Form::Excerpt
    }

    fn protect(&mut self, patterns: &[Regex]) {
        let mark = |(line, form): (&Line, &Form)| {
            protect::mark(&line.text, *form == Form::Passed, patterns)
        };
        let marks: Vec<_> = self.lines.iter().zip(&self.forms).map(mark).collect();
        let places = self.places();
        let mut roles = std::mem::take(&mut self.roles);
        let few_warnings =
            marks.iter().filter(|mark| **mark == Mark::Warning).count() <= FEW_WARNINGS;
        let mut said: HashMap<&[u8], usize> = HashMap::new();
        let (mut failures, mut warnings, mut under_warning) = (Vec::new(), 0, false);
        for (at, line) in self.lines.iter().enumerate() {
            if matches!(marks[at], Mark::Warning | Mark::Failure) && self.forms[at] != Form::Excerpt
            {
                under_warning = marks[at] == Mark::Warning;
                warnings += usize::from(under_warning);
            }
            // The very same line again says nothing new, unless it is part of another failure's report.
            let again = marks[at] >= Mark::Fact && {
                let times = said.entry(&line.text).or_default();
                *times += 1;
                *times > MIN_LINES && (self.is_event(at) || self.lines[at - 1].text == line.text)
            };
            if again {
                roles[at] = Role::Routine;
            } else if places[at] == Place::New || marks[at] >= Mark::Fact {
                roles[at] = Role::Protected;
                failures.extend((marks[at] == Mark::Failure).then_some(at));
            } else if marks[at] == Mark::Warning
                && (few_warnings || places.get(at + 1) == Some(&Place::New))
            {
                roles[at] = Role::Kept;
            } else if places[at] == Place::KnownFrame
                || (self.forms[at] == Form::Excerpt && under_warning && warnings > QUOTED_WARNINGS)
            {
                roles[at] = Role::Routine;
            }
        }
        let nexts = failures.iter().copied().skip(1).chain([roles.len()]);
        let reports = failures
            .iter()
            .zip(nexts)
            .flat_map(|(&at, next)| self.report(at, next, &places));
        let tail = (0..roles.len())
            .rev()
            .filter(|&at| !self.is_blank(at) && !self.lines[at].overwritten)
            .take(TAIL);
        for at in reports.chain(tail) {
            roles[at] = roles[at].max(Role::Kept);
        }
        self.roles = roles;
    }

    fn places(&self) -> Vec<Place> {
        let (mut locations, mut frames) = (HashSet::new(), HashSet::new());
        // The indent of the frame above, which the source that it quotes exceeds.
        let mut frame_indent = None;
        let place = |at: usize| {
            let text = &self.lines[at].text;
            let (mut any, mut new) = (false, false);
            for location in protect::locations(text).filter(|_| self.forms[at] != Form::Passed) {
                any = true;
                new |= locations.insert(location);
            }
            let indent = text.indent();
            frame_indent = if any {
                Some(indent).filter(|it| *it > 0)
            } else {
                frame_indent.filter(|it| indent > *it)
            };
            let known = frame_indent.is_some() && !frames.insert(&**text);
            match (new, known) {
                (true, _) => Place::New,
                (false, true) => Place::KnownFrame,
                (false, false) => Place::None,
            }
        };
        (0..self.lines.len()).map(place).collect()
    }

    /// The lines that explain the failure at `at`: its heading, excerpt, values and stack, up to the `next` failure.
    fn report(&self, at: usize, next: usize, places: &[Place]) -> impl Iterator<Item = usize> {
        let indent = self.lines[at].text.indent();
        let is_detail = move |line: usize| {
            let text = &self.lines[line].text;
            self.is_blank(line)
                || text.indent() > indent
                || text.starts_with_any(&["+", "-", "E ", ">", "#"])
        };
        let before = (0..at)
            .rev()
            .take(BEFORE)
            .take_while(|&line| !self.is_event(line));
        let belongs = move |&line: &usize| match self.forms[line] {
            Form::Passed => false,
            // After an event comes the next event, unless it is indented under it.
            Form::Event => {
                line <= at + AFTER
                    && (!self.is_event(at) || self.lines[line].text.indent() > indent)
            }
            _ => line <= at + AFTER || is_detail(line),
        };
        let after = (at + 1..next).take(DETAIL).take_while(belongs);
        before.chain(
            after.filter(move |&line| line <= at + AFTER || places[line] != Place::KnownFrame),
        )
    }

    /// A gap is worth its marker only if it is long, and a few plain lines together are more likely a report than a run.
    fn keep_short_runs(&mut self) {
        let mut start = 0;
        for run in self
            .roles
            .clone()
            .chunk_by(|a, b| (*a == Role::Routine) == (*b == Role::Routine))
        {
            let range = start..start + run.len();
            start = range.end;
            let bytes: usize = self.lines[range.clone()]
                .iter()
                .map(|line| line.text.len() + 1)
                .sum();
            let written = range.clone().filter(|&at| !self.is_blank(at)).count();
            let is_run = written > AFTER
                || range
                    .clone()
                    .any(|at| self.is_output(at) || self.lines[at].overwritten);
            if run[0] == Role::Routine && (bytes < MIN_GAP_BYTES || !is_run) {
                let unsorted = range
                    .start
                    .checked_sub(1)
                    .is_some_and(|at| self.roles[at] == Role::Unsorted);
                self.roles[range].fill(if unsorted { Role::Unsorted } else { Role::Kept });
            }
        }
    }
}

fn by_frequency(lines: &[Line], forms: &[Form]) -> Vec<Role> {
    let novelties = shapes::novelties(lines, forms);
    let has_no_shape = |at: usize| {
        matches!(forms[at], Form::Event | Form::Plain) && novelties[at] == Novelty::Unique
    };
    let alone = (0..lines.len()).filter(|&at| has_no_shape(at)).count();
    let alone_is_rare = alone < 200 || alone * 2 < lines.len();
    let many_passed = forms.iter().filter(|form| **form == Form::Passed).count() >= MIN_LINES;
    let first_passed = forms.iter().position(|form| *form == Form::Passed);
    let role = |(at, line): (usize, &Line)| match (forms[at], novelties[at]) {
        (Form::Blank, _) | (_, Novelty::Routine) => Role::Routine,
        (Form::Passed, _) if many_passed && Some(at) != first_passed => Role::Routine,
        _ if line.overwritten && is_progress(&line.text) => Role::Routine,
        _ if has_no_shape(at) && !alone_is_rare => Role::Unsorted,
        _ => Role::Kept,
    };
    lines.iter().enumerate().map(role).collect()
}

/// `40%` or `4/10`.
fn is_progress(text: &[u8]) -> bool {
    text.windows(2)
        .any(|pair| matches!(pair, [b'0'..=b'9', b'%' | b'/']))
}
