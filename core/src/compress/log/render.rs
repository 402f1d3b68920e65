//! Writes a shortened log. It is made of the original's own lines, and each gap says in place what it holds.

use std::cmp::Reverse;
use std::fmt;
use std::io::Write;
use std::ops::Range;

use super::Log;
use super::bytes::Bytes;
use super::fold::Noise;
use super::form::Form;

/// A gap names this many kinds of line at most, out of the first so many that it meets.
const NAMED_KINDS: usize = 3;
const COUNTED_KINDS: usize = 16;
/// A kind that is less than this part of a gap goes unnamed.
const MINOR_SHARE: usize = 8;

/// The lines that are `shown`, and a marker for each gap. A line longer than `widest` loses its middle.
pub fn write(log: &Log, shown: &[bool], widest: usize) -> Vec<u8> {
    let (mut text, mut at) = (Vec::new(), 0);
    let end = shown.len();
    for gap in super::gaps(shown)
        .into_iter()
        .chain(std::iter::once(end..end))
    {
        for line in &log.lines[at..gap.start] {
            write_line(&mut text, &line.text, widest);
        }
        at = gap.end;
        write_gap(&mut text, log, gap);
    }
    text
}

fn write_line(text: &mut Vec<u8>, line: &[u8], widest: usize) {
    if line.len() <= widest {
        text.extend_from_slice(line);
    } else {
        let boundary = |at: usize| at + line[at..].head(3).span(|byte| byte & 0xc0 == 0x80);
        let (head, tail) = (boundary(widest / 2), boundary(line.len() - widest / 2));
        text.extend_from_slice(&line[..head]);
        let _ = write!(text, "[… {} bytes]", tail.saturating_sub(head));
        text.extend_from_slice(&line[tail..]);
    }
    text.push(b'\n');
}

fn write_gap(text: &mut Vec<u8>, log: &Log, gap: Range<usize>) {
    if gap.is_empty() {
        return;
    }
    let from = log.number(gap.start);
    let count = (log.number(gap.end) - from) as usize;
    let lines = if count == 1 { "line" } else { "lines" };
    let written = gap.clone().filter(|&at| log.is_visible(at));
    let kinds = count_kinds(log, written.clone());
    let _ = match kinds[..] {
        // A terminal would not have shown these either.
        _ if count == 0 && !gap.clone().any(|at| log.noise[at] == Some(Noise::Progress)) => Ok(()),
        _ if count == 0 => writeln!(text, "[… {} progress frames from {from}]", gap.len()),
        [] => writeln!(text, "[… {count} {lines} from {from}]"),
        [(Kind::Passing, all)] if all == written.count() => {
            writeln!(text, "[… {count} {lines} of passing tests from {from}]")
        }
        [(kind, all)] if all == count && kind != Kind::Protected => {
            writeln!(text, "[… {count} {kind} {lines} from {from}]")
        }
        _ => {
            let named = kinds
                .iter()
                .take(NAMED_KINDS)
                .map(|(kind, count)| format!("{count} {kind}"));
            let named = named.collect::<Vec<_>>().join(", ");
            writeln!(text, "[… {count} {lines} ({named}) from {from}]")
        }
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind<'a> {
    Protected,
    Passing,
    Progress,
    Repeated,
    Known,
    Saying(&'a [u8]),
}

impl fmt::Display for Kind<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Protected => f.write_str("protected"),
            Self::Passing => f.write_str("of passing tests"),
            Self::Progress => f.write_str("progress"),
            Self::Repeated => f.write_str("repeated"),
            Self::Known => f.write_str("already shown"),
            Self::Saying(word) => write!(f, "\"{}\"", String::from_utf8_lossy(word)),
        }
    }
}

/// The kinds of these lines: protected ones first, and then the most frequent.
fn count_kinds<'a>(
    log: &'a Log,
    lines: impl Iterator<Item = usize> + Clone,
) -> Vec<(Kind<'a>, usize)> {
    let mut kinds = vec![(Kind::Protected, 0)];
    let all = lines.clone().count();
    for kind in lines.filter_map(|at| kind(log, at)) {
        if let Some((_, count)) = kinds.iter_mut().find(|(known, _)| *known == kind) {
            *count += 1;
        } else if kinds.len() < COUNTED_KINDS {
            kinds.push((kind, 1));
        }
    }
    kinds[1..].sort_by_key(|(_, count)| Reverse(*count));
    kinds.retain(|&(kind, count)| {
        count > 0 && (kind == Kind::Protected || count * MINOR_SHARE >= all)
    });
    kinds
}

fn kind<'a>(log: &'a Log, at: usize) -> Option<Kind<'a>> {
    match log.noise[at] {
        _ if log.is_protected(at) => Some(Kind::Protected),
        Some(Noise::Passing) => Some(Kind::Passing),
        Some(Noise::Progress) => Some(Kind::Progress),
        Some(Noise::Repeat | Noise::Filler) => Some(Kind::Repeated),
        Some(Noise::Known) => Some(Kind::Known),
        Some(Noise::Routine) => key_word(log.lines[at].message(), log.forms[at]).map(Kind::Saying),
        None => None,
    }
}

/// The word that says what a line reports: a step's first, and an event's verb or method.
fn key_word(message: &[u8], form: Form) -> Option<&[u8]> {
    let is_word = |word: &&[u8]| {
        (2..=24).contains(&word.len())
            && word
                .iter()
                .all(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
    };
    let mut words = message
        .split(|byte| b" \t\"',:=[]".contains(byte))
        .filter(is_word)
        .take(12);
    let is_verb = |word: &&[u8]| {
        word.ends_with(b"ed") || word.ends_with(b"ing") || matches!(*word, b"GET" | b"POST")
    };
    match form {
        Form::Step | Form::Probe => words.next(),
        _ => words.clone().find(is_verb).or_else(|| words.next()),
    }
}
