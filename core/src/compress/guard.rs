//! The guard. A shortened log is always written from the original's own lines, so nothing in it can be invented,
//! and whoever chooses the lines cannot leave out one that is protected.

use std::io::Write;

use super::form::Form;
use super::lines::{self, Bytes};
use super::log::{Log, Role};

/// The lines that `chosen` wants and those that must be shown, with every gap marked in place.
pub fn write(log: &Log, chosen: impl Fn(usize) -> bool) -> Vec<u8> {
    let shown = |at: usize| log.roles[at] >= Role::Kept || chosen(at);
    let (mut text, mut at) = (Vec::new(), 0);
    while at < log.lines.len() {
        if shown(at) {
            text.extend_from_slice(&log.lines[at].text);
            text.push(b'\n');
            at += 1;
            continue;
        }
        let gap = at..(at..log.lines.len())
            .find(|&next| shown(next))
            .unwrap_or(log.lines.len());
        let whole = log.lines[gap.clone()]
            .iter()
            .filter(|line| !line.overwritten)
            .count();
        let passing = log.forms[gap.clone()]
            .iter()
            .all(|form| matches!(form, Form::Passed | Form::Blank));
        let (count, noun) = if whole == 0 {
            (gap.len(), "progress frame")
        } else {
            (whole, "line")
        };
        let (plural, kind) = (
            if count == 1 { "" } else { "s" },
            if passing { " of passing tests" } else { "" },
        );
        let _ = writeln!(
            text,
            "[… {count} {noun}{plural}{kind} from {}]",
            log.lines[at].row
        );
        at = gap.end;
    }
    text
}

/// Takes Headroom's answer as a choice among the lines of the log. `None` if it holds a line that the log does not.
pub fn choice(log: &Log, answer: &[u8]) -> Option<Vec<bool>> {
    let mut chosen = vec![false; log.lines.len()];
    let mut rest = 0..log.lines.len();
    for line in answer
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
    {
        // Its notes, and with them its hashes, give way to our own gaps and our own copy.
        if !is_note(line) {
            chosen[rest.find(|&at| log.lines[at].text.trim_ascii() == line)?] = true;
        }
    }
    chosen.contains(&true).then_some(chosen)
}

fn is_note(line: &[u8]) -> bool {
    let says = [
        "[… ",
        " omitted",
        " compressed to ",
        " elided",
        " collapsed",
    ]
    .iter()
    .any(|words| line.has(words));
    says && line.starts_with(b"[") && line.ends_with(b"]")
}

/// Whether the log has a protected line that a host's preview lacks.
pub fn reveals(log: &Log, preview: &[u8]) -> bool {
    let preview = lines::split(preview);
    let seen: std::collections::HashSet<_> = preview.iter().map(|line| &line.text).collect();
    log.lines
        .iter()
        .zip(&log.roles)
        .any(|(line, role)| *role == Role::Protected && !seen.contains(&line.text))
}

/// A change must save a fifth to be worth the doubt that it raises.
pub fn is_gain(before: usize, after: usize) -> bool {
    after * 5 <= before * 4
}

#[cfg(test)]
mod tests;
