//! The steps in their order: exactness, the built-in pass, Headroom, the guard and the store.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::fidelity::{self, Fidelity};
use super::headroom::Compressed;
use super::log::{Log, Role};
use super::{Input, guard, json, protect, sidecar, store};
use crate::os::ids;
use crate::policy::Loop;
use crate::state::home::Home;
use crate::state::owner::Task;

/// A larger result passes through.
pub const MAX_BYTES: usize = 30 << 20;

const MARKER: &str = "[Shortened by aus";

pub struct Pipeline<'a> {
    pub home: &'a Home,
    pub task: &'a Task,
    pub policy: &'a Loop,
}

pub struct Shorter {
    pub text: Vec<u8>,
    pub by_headroom: bool,
}

impl Pipeline<'_> {
    pub fn run(&self, input: &Input, original: &[u8]) -> Result<Option<Shorter>> {
        let fidelity = fidelity::required(input.tool, input.command);
        let in_range = (self.policy.threshold_bytes..=MAX_BYTES).contains(&original.len());
        if fidelity == Fidelity::Exact || !in_range || original.starts_with(MARKER.as_bytes()) {
            return Ok(None);
        }
        let shown = input.shown.unwrap_or(input.text);
        let content = original
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(original);
        let (body, how, reveals) = if let Some(minified) = json::minify(content) {
            (self.json(minified)?, "with every value kept", false)
        } else if fidelity == Fidelity::Lossy
            && let Some(log) = Log::read(content, &protect::patterns(&self.policy.protected)?)
        {
            let is_preview = shown.len() < original.len();
            (
                self.log(&log)?,
                "where marked […]",
                is_preview && guard::reveals(&log, shown.as_bytes()),
            )
        } else {
            return Ok(None);
        };
        let id = ids::digest(&[original]);
        let footer = if input.saved.is_some() {
            input.footer
        } else {
            ""
        };
        let text = [marker(how, &id).as_bytes(), &body.text, footer.as_bytes()].concat();
        let fits = input.limit.is_none_or(|limit| text.len() <= limit);
        if !(fits
            && guard::is_gain(original.len(), text.len())
            && (text.len() < shown.len() || reveals))
        {
            return Ok(None);
        }
        store::keep(
            self.home,
            self.task,
            &id,
            original,
            self.policy.store_megabytes.saturating_mul(1 << 20),
        )?;
        Ok(Some(Shorter { text, ..body }))
    }

    fn log(&self, log: &Log) -> Result<Shorter> {
        let folded = guard::write(log, |at| log.roles[at] > Role::Routine);
        let answer = if log.roles.contains(&Role::Unsorted) {
            self.ask(&folded)?
        } else {
            None
        };
        if let Some(answer) = answer.filter(|answer| !answer.rewritten) {
            let chosen =
                guard::choice(log, answer.text.as_bytes()).context("Headroom invented a line")?;
            let text = guard::write(log, |at| chosen[at]);
            if guard::is_gain(folded.len(), text.len()) {
                return Ok(Shorter {
                    text,
                    by_headroom: true,
                });
            }
        }
        Ok(Shorter {
            text: folded,
            by_headroom: false,
        })
    }

    fn json(&self, mut text: Vec<u8>) -> Result<Shorter> {
        let mut by_headroom = false;
        if let Some(answer) = self.ask(&text)?.filter(|answer| !answer.has_hashes) {
            let minified = str::from_utf8(&text)?;
            ensure!(
                json::says_the_same(minified, &answer.text),
                "Headroom changed a value"
            );
            if json::keeps_numbers(minified, &answer.text) {
                (text, by_headroom) = (answer.text.into_bytes(), true);
            }
        }
        text.push(b'\n');
        Ok(Shorter { text, by_headroom })
    }

    /// Headroom's version of a text that is still large, if it has one that is smaller enough to be worth checking.
    fn ask(&self, text: &[u8]) -> Result<Option<Compressed>> {
        let Some(text) = str::from_utf8(text)
            .ok()
            .filter(|text| text.len() >= self.policy.threshold_bytes)
        else {
            return Ok(None);
        };
        let answer = sidecar::ask(
            self.home,
            text,
            Duration::from_millis(self.policy.headroom_milliseconds),
        )?;
        Ok(answer.filter(|answer| guard::is_gain(text.len(), answer.text.len())))
    }
}

/// It comes first, because whatever cuts a result again keeps its head.
fn marker(how: &str, id: &str) -> String {
    format!(
        "{MARKER} {how}. The original is whole and intact: agent_upgrade_retrieve id={id}, or `aus retrieve {id}`]\n"
    )
}
