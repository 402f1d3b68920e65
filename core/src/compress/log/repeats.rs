//! Lines that say again what has been said: runs of one block, and the frames of a stack that was already shown.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::bytes::Bytes;
use super::lines::Line;

/// The longest block whose repetition is looked for.
const MAX_PERIOD: usize = 100;
/// A block must come again this often to be a run.
const MIN_COPIES: usize = 3;

#[derive(Debug, Clone, Copy)]
pub struct Occurrence {
    /// The index of the first line with the same output.
    pub first: usize,
    /// How many lines before this one have it.
    pub earlier: u32,
}

pub fn occurrences(lines: &[Line]) -> Vec<Occurrence> {
    let mut seen: HashMap<&[u8], Occurrence> = HashMap::with_capacity(lines.len());
    let mut occurrences = Vec::with_capacity(lines.len());
    for (at, line) in lines.iter().enumerate() {
        let entry = seen.entry(line.output()).and_modify(|it| it.earlier += 1);
        occurrences.push(*entry.or_insert(Occurrence {
            first: at,
            earlier: 0,
        }));
    }
    occurrences
}

/// The stretches that are nothing but copies of the block just before them.
pub fn runs(occurrences: &[Occurrence]) -> Vec<Range<usize>> {
    let mut latest: Vec<usize> = (0..occurrences.len()).collect();
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, occurrence) in occurrences.iter().enumerate() {
        let period = at - std::mem::replace(&mut latest[occurrence.first], at);
        if !(1..=MAX_PERIOD).contains(&period) || runs.last().is_some_and(|run| run.contains(&at)) {
            continue;
        }
        let pairs = occurrences[at..].iter().zip(&occurrences[at - period..]);
        let copies = pairs.take_while(|(a, b)| a.first == b.first).count() / period;
        if copies >= MIN_COPIES {
            runs.push(at..at + copies * period);
        }
    }
    runs
}

/// The inside of each stack. Its two ends say where it was raised, whichever way the language prints it.
pub fn stack_interiors(lines: &[Line]) -> Vec<Range<usize>> {
    let (mut interiors, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let mut frames = Vec::new();
        while let Some(line) = lines.get(at).filter(|line| is_frame(line.message())) {
            frames.push(at);
            // Python quotes the source under each frame.
            let is_source = |next: &&Line| {
                next.message().indent() > line.message().indent() && !is_frame(next.message())
            };
            at += 1 + lines[at + 1..].iter().take_while(is_source).count();
        }
        if let [_, second, .., last] = frames[..] {
            interiors.push(second..last);
        }
        at += 1;
    }
    interiors
}

pub fn is_frame(message: &[u8]) -> bool {
    const FRAMES: &[&str] = &[
        "at *",
        "File \"*\", line #*",
        "from *:#*:in *",
        "#* 0x* in *",
    ];
    message.indent() > 0 && message.trim_ascii().fits_any(FRAMES)
}
