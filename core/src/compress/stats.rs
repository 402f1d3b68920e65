//! What compression has saved, counted against what the host would have shown.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::os::budget::Budget;
use crate::os::calendar;
use crate::os::files::{self, Lock};
use crate::state::home::{Home, Place};

const KEPT_DAYS: usize = 366;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// Results that were replaced.
    pub compressed: u64,
    /// Those of them that Headroom made smaller still.
    pub by_headroom: u64,
    /// What the host would have shown of them.
    pub bytes_before: u64,
    pub bytes_after: u64,
    pub retrievals: u64,
    pub bytes_retrieved: u64,
}

impl Counts {
    /// Bytes saved, less those that the model asked back. A preview that hid failures can make it negative.
    pub fn saved(&self) -> i64 {
        self.bytes_before
            .wrapping_sub(self.bytes_after + self.bytes_retrieved)
            .cast_signed()
    }

    fn add(&mut self, other: &Self) {
        self.compressed += other.compressed;
        self.by_headroom += other.by_headroom;
        self.bytes_before += other.bytes_before;
        self.bytes_after += other.bytes_after;
        self.retrievals += other.retrievals;
        self.bytes_retrieved += other.bytes_retrieved;
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    pub total: Counts,
    /// By UTC date, `YYYY-MM-DD`; the last year's worth of days that have any.
    pub days: BTreeMap<String, Counts>,
}

fn path(home: &Home) -> PathBuf {
    home.join(Place::Loop).join("stats.json")
}

pub fn load(home: &Home) -> Stats {
    files::read_json(&path(home)).unwrap_or_default()
}

pub fn record(home: &Home, counts: &Counts) -> Result<()> {
    let _lock = Lock::take(&path(home).with_extension("lock"), &Budget::seconds(1))?;
    let mut stats = load(home);
    stats.total.add(counts);
    stats
        .days
        .entry(calendar::date(calendar::now()))
        .or_default()
        .add(counts);
    if stats.days.len() > KEPT_DAYS {
        stats.days.pop_first();
    }
    files::write_json(&path(home), &stats)
}
