//! The steps in their order: what must stay exact, JSON or a log, the limit, and the store.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::fidelity::{self, Fidelity};
use super::log::{self, Log};
use super::{Input, Method, Reason, Verdict, headroom, json, marker, store};
use crate::os::ids;
use crate::policy::Loop;
use crate::state::home::Home;
use crate::state::owner::Task;

/// A larger result passes through.
pub const MAX_BYTES: usize = 30 << 20;
/// So does one of more lines, which bounds the memory that short lines take.
const MAX_LINES: usize = 3_000_000;
/// Headroom's tables are seldom under this part of the JSON's size.
const BEST_TABLE_RATIO: usize = 4;

pub struct Pipeline<'a> {
    pub home: &'a Home,
    pub task: &'a Task,
    pub policy: &'a Loop,
}

impl Pipeline<'_> {
    /// The shortened text has its marker and its footer, and is within the input's limit.
    pub fn run(&self, input: &Input, original: &[u8]) -> Result<Verdict> {
        let fidelity = fidelity::required(input.tool, input.command);
        if let Some(reason) = self.reason_to_pass(fidelity, input, original) {
            return Ok(Verdict::Unchanged(reason));
        }
        let content = original
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(original);
        let verdict = match json::minify(content) {
            Some(minified) => self.json(String::from_utf8(minified)?, input.limit)?,
            None if fidelity == Fidelity::Lossless => Verdict::Unchanged(Reason::Listing),
            None => self.log(content, input)?,
        };
        let Verdict::Shortened(body, method) = verdict else {
            return Ok(verdict);
        };
        let id = ids::digest(&[original]);
        let text = [
            marker::of(method, &id).as_bytes(),
            &body,
            input.footer.as_bytes(),
        ]
        .concat();
        Ok(match input.limit {
            Some(limit) if text.len() > limit => Verdict::Unchanged(Reason::OverLimit),
            None if !is_gain(original.len(), text.len()) => Verdict::Unchanged(Reason::SmallGain),
            _ => {
                self.keep(&id, original)?;
                Verdict::Shortened(text, method)
            }
        })
    }

    pub fn keep(&self, id: &str, original: &[u8]) -> Result<()> {
        let cap = self.policy.store_megabytes.saturating_mul(1 << 20);
        store::keep(self.home, self.task, id, original, cap)
    }

    fn reason_to_pass(&self, fidelity: Fidelity, input: &Input, original: &[u8]) -> Option<Reason> {
        let threshold = self.policy.threshold_bytes;
        // A policy that cannot be read sets a threshold that nothing reaches, and that holds for cut results too.
        let is_small =
            original.len() < threshold && input.limit.is_none_or(|_| threshold > MAX_BYTES);
        let lines = || memchr::memchr2_iter(b'\n', b'\r', original).count();
        if fidelity == Fidelity::Exact {
            Some(Reason::Exact)
        } else if is_small {
            Some(Reason::Small(threshold))
        } else if original.len() > MAX_BYTES || lines() > MAX_LINES {
            Some(Reason::Huge)
        } else {
            marker::opens(original).then_some(Reason::Shortened)
        }
    }

    fn log(&self, text: &[u8], input: &Input) -> Result<Verdict> {
        let log = match Log::parse(text, &log::patterns(&self.policy.protected)?) {
            Ok(log) => log.beside(input.beside.as_bytes()),
            Err(read) => return Ok(Verdict::Unchanged(Reason::Read(read))),
        };
        let room = |method| {
            let taken = marker::length(method) + input.footer.len();
            input.limit.map(|limit| limit.saturating_sub(taken))
        };
        let fits = |folded: &Vec<u8>| room(Method::Folded).is_none_or(|room| folded.len() <= room);
        if let Some(folded) = log.folded().filter(fits) {
            return Ok(Verdict::Shortened(folded, Method::Folded));
        }
        let Some(room) = room(Method::Ranked {
            left_out: MAX_LINES,
        }) else {
            return Ok(Verdict::Unchanged(Reason::NoNoise));
        };
        let log::Ranked { text, left_out } = log.ranked(room);
        Ok(if text.is_empty() {
            Verdict::Unchanged(Reason::OverLimit)
        } else {
            Verdict::Shortened(text, Method::Ranked { left_out })
        })
    }

    fn json(&self, minified: String, limit: Option<usize>) -> Result<Verdict> {
        let (text, method) = match self.tables(&minified, limit)? {
            Some(tables) => (tables, Method::Tabled),
            None => (minified, Method::Minified),
        };
        Ok(Verdict::Shortened((text + "\n").into_bytes(), method))
    }

    /// Headroom is started only for records that are still large, and that would fit as tables.
    fn tables(&self, minified: &str, limit: Option<usize>) -> Result<Option<String>> {
        let may_fit = limit.is_none_or(|limit| minified.len() / BEST_TABLE_RATIO <= limit);
        if minified.len() < self.policy.threshold_bytes || !may_fit || !json::has_records(minified)
        {
            return Ok(None);
        }
        let deadline = Duration::from_millis(self.policy.headroom_milliseconds);
        let answer = headroom::ask(self.home, minified, deadline)?;
        let Some(answer) = answer.filter(|answer| is_gain(minified.len(), answer.len())) else {
            return Ok(None);
        };
        ensure!(
            json::says_the_same(minified, &answer),
            "Headroom changed a value"
        );
        Ok(json::keeps_numbers(minified, &answer).then_some(answer))
    }
}

/// A change must save a fifth to be worth the doubt that it raises.
fn is_gain(before: usize, after: usize) -> bool {
    after * 5 <= before * 4
}
