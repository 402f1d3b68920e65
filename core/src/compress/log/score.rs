//! How much a reader would miss each line.
//!
//! A failure scores by its mark and lends to the lines around it. The end of the log, what comes before an exit code
//! and rare wording score too. The weights were fitted to real CI logs; `docs/loop.md` says how to measure a change.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::bytes::Bytes;
use super::fold::Noise;
use super::form::Form;
use super::mark::Mark;
use super::{Log, repeats};

// What a line's own mark is worth, where a failure's is 1.
const DOUBT: f32 = 0.2;
const WARNING: f32 = 0.1;
const PLACE: f32 = 0.2;
const FACT: f32 = 0.3;
const VALUE: f32 = 0.6;
const MENTION: f32 = 0.3;
const ERROR: f32 = 1.0;
const EXIT: f32 = 0.6;
/// The powers by which a mark's worth falls: with earlier lines of its wording, and with all lines of its mark.
const SAID_BEFORE: f32 = 0.8;
const CROWDED: f32 = 0.22;
/// What is left of a mark's worth far from the end, and the distance at which half of the rest is gone.
const EARLY: f32 = 0.3;
const LATE_LINES: f32 = 90.0;
/// No mark gains more than by a division by this.
const FAINTEST: f32 = 0.15;

/// What a failure lends to the lines after and before it.
const AFTER: f32 = 1.2;
const BEFORE: f32 = 0.7;
// The part of that which each kind of line uses up.
const BLANK_FADE: f32 = 0.03;
const NOISE_FADE: f32 = 0.3;
const DETAIL_FADE: f32 = 0.02;
const FRAME_FADE: f32 = 0.02;
const PROSE_FADE: f32 = 0.14;
const BACKWARD_FADE: f32 = 0.12;

/// The worth of the last line, and the distance at which half of it is gone.
const END: f32 = 0.3;
const END_LINES: f32 = 14.0;
/// The same before an exit code, which ends the output of the step that failed.
const BEFORE_EXIT: f32 = 0.7;
const EXIT_LINES: f32 = 22.0;
/// In a distance, a line of noise counts as this much of one. Other lines count less by this power of their number.
const NOISE_LENGTH: f32 = 0.15;
const COMMON_LENGTH: f32 = 0.12;

/// The worth of a wording that comes once, in a log that has few others.
const RARE: f32 = 1.0;
/// The power by which the worth of a line's position falls with earlier lines of its wording.
const REWORDED: f32 = 0.1;
// What is left of the score of noise, and of all copies of a line but the best.
const NOISE: f32 = 0.2;
const COPY: f32 = 0.1;
/// A line of this length scores half, since it takes the room of others.
const LONG_BYTES: f32 = 400.0;

/// A line's wording is this many of its words.
const WORDS: usize = 6;
/// A line this short, such as a bracket, belongs where it stands even if it is a copy.
const SHORT_BYTES: usize = 8;

/// The part that a line plays in the report of a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    Blank,
    Noise,
    /// A frame of a stack, or another place in a file.
    Frame,
    /// An indented line, or a row of a diff or a table.
    Detail,
    Prose,
}

#[derive(Debug)]
struct Traits {
    role: Role,
    mark: Mark,
    /// Which of the lines with its wording it is, from 1, and how many there are.
    nth: f32,
    alike: f32,
}

/// How much is said between a line and the end, and between it and the next exit code.
#[derive(Debug, Clone, Copy)]
struct Distance {
    end: f32,
    exit: f32,
}

/// No score is negative.
pub fn scores(log: &Log) -> Vec<f32> {
    weigh(log, &traits(log))
}

fn weigh(log: &Log, traits: &[Traits]) -> Vec<f32> {
    let distances = distances(traits);
    let own = own_worth(log, traits, &distances);
    let lent = lent_worth(traits, &own);
    let wordings: f32 = traits.iter().map(|line| line.alike.recip()).sum();
    let rare = RARE / wordings.sqrt();
    let score = |at: usize| {
        let (line, distance) = (&traits[at], distances[at]);
        let ending = END * nearness(distance.end, END_LINES);
        let exiting = BEFORE_EXIT * nearness(distance.exit, EXIT_LINES);
        let position = (lent[at] + ending + exiting) * line.nth.powf(-REWORDED);
        let worth = own[at] + position + rare / line.alike;
        let kept = if line.role == Role::Noise { NOISE } else { 1.0 };
        worth * kept * nearness(size(log.lines[at].text.len()), LONG_BYTES)
    };
    let mut scores: Vec<_> = (0..traits.len()).map(score).collect();
    lower_copies(log, &mut scores);
    scores
}

/// 1 at no distance, and a half at `half`.
fn nearness(distance: f32, half: f32) -> f32 {
    half / (half + distance)
}

#[expect(clippy::cast_precision_loss, reason = "a score need not be exact")]
fn size(count: usize) -> f32 {
    count as f32
}

fn traits(log: &Log) -> Vec<Traits> {
    let key = |at: usize| (wording(log.lines[at].message()), log.marks[at]);
    let keys: Vec<_> = (0..log.lines.len()).map(key).collect();
    let mut counts: HashMap<(u64, Mark), f32> = HashMap::default();
    let mut traits = Vec::with_capacity(keys.len());
    for (at, &key) in keys.iter().enumerate() {
        let nth = counts.entry(key).or_default();
        *nth += 1.0;
        traits.push(Traits {
            role: role(log, at),
            mark: log.marks[at],
            nth: *nth,
            alike: 0.0,
        });
    }
    for (line, key) in traits.iter_mut().zip(&keys) {
        line.alike = counts[key];
    }
    traits
}

/// A hash of a line's first words, without its numbers, paths and identifiers.
fn wording(message: &[u8]) -> u64 {
    let is_variable = |byte: &u8| byte.is_ascii_digit() || b"/_".contains(byte);
    let words = message
        .fields()
        .filter(|field| !field.iter().any(is_variable));
    words
        .take(WORDS)
        .fold(0, |hash, word| FixedState::default().hash_one((hash, word)))
}

fn role(log: &Log, at: usize) -> Role {
    let (message, form, mark) = (log.lines[at].message(), log.forms[at], log.marks[at]);
    if !log.is_visible(at) {
        Role::Blank
    } else if repeats::is_frame(message) {
        Role::Frame
    } else if (form.is_noise() && mark < Mark::Fact) || log.noise[at] == Some(Noise::Repeat) {
        Role::Noise
    } else if mark == Mark::Place {
        Role::Frame
    } else if message.indent() > 0 || form == Form::Block {
        Role::Detail
    } else {
        Role::Prose
    }
}

fn distances(traits: &[Traits]) -> Vec<Distance> {
    let mut next = Distance {
        end: 0.0,
        exit: f32::INFINITY,
    };
    let mut distances = vec![next; traits.len()];
    for (line, distance) in traits.iter().zip(&mut distances).rev() {
        if line.mark == Mark::Exit {
            next.exit = 0.0;
        }
        *distance = next;
        let length = match line.role {
            Role::Blank => 0.0,
            Role::Noise => NOISE_LENGTH,
            _ => line.alike.powf(-COMMON_LENGTH),
        };
        next.end += length;
        next.exit += length;
    }
    distances
}

fn own_worth(log: &Log, traits: &[Traits], distances: &[Distance]) -> Vec<f32> {
    let mut crowds = [0.0_f32; Mark::COUNT];
    for (line, occurrence) in traits.iter().zip(&log.occurrences) {
        crowds[line.mark as usize] += f32::from(occurrence.earlier == 0);
    }
    let shares = crowds.map(|crowd| crowd.max(1.0).powf(-CROWDED));
    let worth = |(line, distance): (&Traits, &Distance)| {
        let worth = match line.mark {
            Mark::None => return 0.0,
            Mark::Doubt => DOUBT,
            Mark::Warning => WARNING,
            Mark::Place => PLACE,
            Mark::Fact => FACT,
            Mark::Value => VALUE,
            Mark::Mention => MENTION,
            Mark::Error => ERROR,
            Mark::Exit => EXIT,
            Mark::Failure | Mark::Pinned => 1.0,
        };
        let lateness = nearness(distance.end.min(distance.exit), LATE_LINES);
        let freshness = shares[line.mark as usize] * line.nth.powf(-SAID_BEFORE);
        worth * freshness * (EARLY + (1.0 - EARLY) * lateness)
    };
    let mut own: Vec<f32> = traits.iter().zip(distances).map(worth).collect();
    // The gravest failure is the likeliest cause however early it comes, so all are measured against it.
    let failures = traits
        .iter()
        .zip(&own)
        .filter(|(line, _)| line.mark != Mark::Exit);
    let gravest = failures.map(|(_, worth)| *worth).fold(FAINTEST, f32::max);
    for (line, worth) in traits.iter().zip(&mut own) {
        *worth /= if line.mark == Mark::Exit {
            1.0
        } else {
            gravest
        };
    }
    own
}

/// What each line is worth as the context of the marked lines around it.
fn lent_worth(traits: &[Traits], own: &[f32]) -> Vec<f32> {
    let mut lent = vec![0.0; traits.len()];
    let mut carried = 0.0_f32;
    for (at, line) in traits.iter().enumerate() {
        carried *= 1.0 - fade(line.role);
        lent[at] = AFTER * carried;
        carried = carried.max(own[at]).max(f32::EPSILON);
    }
    carried = 0.0;
    for (at, line) in traits.iter().enumerate().rev() {
        carried *= 1.0 - backward_fade(line.role);
        lent[at] += BEFORE * carried;
        carried = carried.max(own[at]).max(f32::EPSILON);
    }
    lent
}

fn fade(role: Role) -> f32 {
    match role {
        Role::Blank => BLANK_FADE,
        Role::Noise => NOISE_FADE,
        Role::Frame => FRAME_FADE,
        Role::Detail => DETAIL_FADE,
        Role::Prose => PROSE_FADE,
    }
}

fn backward_fade(role: Role) -> f32 {
    match role {
        Role::Blank | Role::Noise => fade(role),
        Role::Frame | Role::Detail | Role::Prose => BACKWARD_FADE,
    }
}

fn lower_copies(log: &Log, scores: &mut [f32]) {
    let mut best: Vec<usize> = (0..scores.len()).collect();
    for (at, occurrence) in log.occurrences.iter().enumerate() {
        if scores[at] > scores[best[occurrence.first]] {
            best[occurrence.first] = at;
        }
    }
    for (at, occurrence) in log.occurrences.iter().enumerate() {
        if best[occurrence.first] != at && log.lines[at].message().trim_ascii().len() > SHORT_BYTES
        {
            scores[at] *= COPY;
        }
    }
}
