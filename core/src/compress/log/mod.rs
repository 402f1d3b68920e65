//! Text that a program printed, line by line: what is noise, what matters most, and the shorter text.

mod blocks;
mod bytes;
mod clock;
mod fold;
mod form;
mod level;
mod lines;
mod location;
mod mark;
mod outcomes;
mod passing;
mod prefix;
mod protect;
mod rank;
mod reads;
mod render;
mod repeats;
mod score;
mod shapes;
mod steps;
mod words;

use std::ops::Range;

use foldhash::HashSet;
use regex::bytes::Regex;

use self::fold::Noise;
use self::form::Form;
use self::lines::Line;
use self::mark::Mark;
pub use self::protect::patterns;
pub use self::rank::Ranked;
pub use self::reads::Read;
use self::repeats::Occurrence;
use crate::tools::pager;

/// Each list has one entry for each line.
#[derive(Debug)]
pub struct Log<'a> {
    lines: Vec<Line<'a>>,
    forms: Vec<Form>,
    marks: Vec<Mark>,
    occurrences: Vec<Occurrence>,
    noise: Vec<Option<Noise>>,
    /// The number that a line after the last would have.
    end: u32,
}

impl<'a> Log<'a> {
    /// Lines that match one of the user's `patterns` are protected.
    pub fn parse(text: &'a [u8], patterns: &[Regex]) -> Result<Self, Read> {
        let lines = lines::split(text);
        let forms = form::forms(&lines);
        let marks = protect::marks(&lines, &forms, patterns);
        if let Some(read) = reads::recognise(&lines, &forms, &marks) {
            return Err(read);
        }
        let mut log = Self {
            occurrences: repeats::occurrences(&lines),
            noise: Vec::new(),
            end: pager::lines(text).map(|_| 1).sum::<u32>() + 1,
            lines,
            forms,
            marks,
        };
        log.noise = fold::noise(&log);
        Ok(log)
    }

    /// The log for a reader who has the lines of `known` already.
    #[must_use]
    pub fn beside(mut self, known: &[u8]) -> Self {
        let known: HashSet<_> = lines::split(known)
            .into_iter()
            .map(|line| line.text)
            .collect();
        for at in (0..self.lines.len()).filter(|_| !known.is_empty()) {
            if self.is_visible(at) && known.contains(&*self.lines[at].text) {
                self.noise[at] = Some(Noise::Known);
            }
        }
        self
    }

    /// The log without its noise. `None` if it has none.
    pub fn folded(&self) -> Option<Vec<u8>> {
        let shown = fold::shown(self);
        shown
            .contains(&false)
            .then(|| render::write(self, &shown, usize::MAX))
    }

    /// The lines that matter most, in `limit` bytes at most.
    pub fn ranked(&self, limit: usize) -> Ranked {
        rank::fit(self, limit)
    }

    /// Whether the line says something that must reach the model, and has not been said in these very words.
    fn is_protected(&self, at: usize) -> bool {
        self.marks[at] >= Mark::Place && self.occurrences[at].earlier == 0 && !self.is_known(at)
    }

    fn is_known(&self, at: usize) -> bool {
        self.noise[at] == Some(Noise::Known)
    }

    /// Whether a terminal would have shown any text for the line.
    fn is_visible(&self, at: usize) -> bool {
        self.forms[at] != Form::Blank && !self.lines[at].overwritten
    }

    fn number(&self, at: usize) -> u32 {
        self.lines.get(at).map_or(self.end, |line| line.number)
    }

    fn bytes(&self, lines: Range<usize>) -> usize {
        self.lines[lines]
            .iter()
            .map(|line| line.text.len() + 1)
            .sum()
    }
}

/// The runs of lines that are not shown.
fn gaps(shown: &[bool]) -> Vec<Range<usize>> {
    let (mut gaps, mut start) = (Vec::new(), 0);
    for run in shown.chunk_by(|a, b| a == b) {
        if !run[0] {
            gaps.push(start..start + run.len());
        }
        start += run.len();
    }
    gaps
}

#[cfg(test)]
mod tests;
