//! Fills a limit with the lines that score highest.

use std::cmp::Reverse;

use super::mark::Mark;
use super::{Log, render, score};

/// What a gap's marker is expected to take, and the least that one does.
const MARKER_BYTES: usize = 36;
const SHORTEST_MARKER: usize = 20;
/// No line takes more than this part of the limit.
const WIDEST_SHARE: usize = 4;
/// How much of the limit protected lines may take before they are ranked too. The rest is for context and the end.
const ASSURED_PERCENT: usize = 85;
const ATTEMPTS: usize = 6;

pub struct Ranked {
    pub text: Vec<u8>,
    /// How many protected lines are not in it.
    pub left_out: usize,
}

pub fn fit(log: &Log, limit: usize) -> Ranked {
    let widest = limit / WIDEST_SHARE;
    let order = order(log, &score::scores(log), limit, widest);
    // The markers' true size is known only once they are written, so the budget is corrected by what came out.
    let mut best = Ranked {
        text: Vec::new(),
        left_out: left_out(log, &[]),
    };
    let (mut fits, mut overflows, mut budget) = (0, 2 * limit, limit);
    for _ in 0..ATTEMPTS {
        let shown = choose(log, &order, budget, widest);
        let text = render::write(log, &shown, widest);
        let aim = budget * (limit - limit / 200) / text.len().max(1);
        if text.len() > limit {
            overflows = budget;
        } else {
            let is_full = text.len() >= limit - limit / 50 || !shown.contains(&false);
            (fits, best) = (
                budget,
                Ranked {
                    text,
                    left_out: left_out(log, &shown),
                },
            );
            if is_full {
                break;
            }
        }
        budget = if fits < aim && aim < overflows {
            aim
        } else {
            fits.midpoint(overflows)
        };
    }
    best
}

/// The lines that have a chance, best first.
fn order(log: &Log, scores: &[f32], limit: usize, widest: usize) -> Vec<usize> {
    let assured = assured_mark(log, limit, widest);
    let is_assured = |at: usize| log.is_protected(at) && log.marks[at] >= assured;
    let candidates = (0..scores.len())
        .filter(|&at| (log.is_visible(at) && !log.is_known(at)) || log.is_protected(at));
    // The bits of a number that is not negative sort as the number does.
    let key = |at: usize| Reverse((is_assured(at), scores[at].to_bits(), at));
    let mut keys: Vec<_> = candidates.map(key).collect();
    if keys.len() > limit {
        keys.select_nth_unstable(limit);
        keys.truncate(limit);
    }
    keys.sort_unstable();
    keys.into_iter().map(|Reverse((_, _, at))| at).collect()
}

/// The least mark of which all lines fit, beside all that have a greater one. These lines go first whatever they score.
fn assured_mark(log: &Log, limit: usize, widest: usize) -> Mark {
    let fits = |least: &Mark| {
        let is_in = |at: usize| log.is_protected(at) && log.marks[at] >= *least;
        let needs = |at: usize| {
            let follows_gap = at == 0 || !is_in(at - 1);
            width(log, at, widest) + usize::from(follows_gap) * MARKER_BYTES
        };
        let needed: usize = (0..log.lines.len())
            .filter(|&at| is_in(at))
            .map(needs)
            .sum();
        needed * 100 <= limit * ASSURED_PERCENT
    };
    [Mark::Place, Mark::Value, Mark::Error]
        .into_iter()
        .find(fits)
        .unwrap_or(Mark::Pinned)
}

fn width(log: &Log, at: usize, widest: usize) -> usize {
    log.lines[at].text.len().min(widest + SHORTEST_MARKER) + 1
}

fn choose(log: &Log, order: &[usize], budget: usize, widest: usize) -> Vec<bool> {
    let mut shown = vec![false; log.lines.len()];
    let mut spent = MARKER_BYTES;
    for &at in order {
        let total = (spent + width(log, at, widest) + gaps_beside(log, &shown, at) * MARKER_BYTES)
            .saturating_sub(MARKER_BYTES);
        if total <= budget {
            (shown[at], spent) = (true, total);
        }
    }
    for gap in super::gaps(&shown) {
        if gap.len() <= SHORTEST_MARKER && log.bytes(gap.clone()) <= SHORTEST_MARKER {
            shown[gap].fill(true);
        } else if !gap.clone().any(|at| log.is_visible(at)) {
            gap.take(SHORTEST_MARKER)
                .for_each(|at| shown[at] = !log.lines[at].overwritten);
        }
    }
    shown
}

/// A line splits its gap, shortens it or closes it. Blank lines and overwritten frames make no gap.
fn gaps_beside(log: &Log, shown: &[bool], at: usize) -> usize {
    let is_visible = |line: &usize| log.is_visible(*line);
    if !is_visible(&at) {
        return 2;
    }
    let neighbours = [
        (0..at).rfind(is_visible),
        (at + 1..shown.len()).find(is_visible),
    ];
    neighbours
        .into_iter()
        .flatten()
        .filter(|&line| !shown[line])
        .count()
}

/// A line counts as shown if any copy of it is.
fn left_out(log: &Log, shown: &[bool]) -> usize {
    let mut said = vec![false; log.lines.len()];
    for (occurrence, &shown) in log.occurrences.iter().zip(shown) {
        said[occurrence.first] |= shown;
    }
    (0..said.len())
        .filter(|&at| log.is_protected(at) && !said[at])
        .count()
}
