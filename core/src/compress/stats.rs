//! What compression has saved, counted against what the host would have shown.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::os::budget::Budget;
use crate::os::files::{self, Lock};
use crate::os::ids;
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
    stats.days.entry(date(ids::now())).or_default().add(counts);
    if stats.days.len() > KEPT_DAYS {
        stats.days.pop_first();
    }
    files::write_json(&path(home), &stats)
}

fn date(seconds: u64) -> String {
    let (mut year, mut month, mut day) = (1970_u64, 1, seconds / 86_400);
    loop {
        let length = match month {
            2 => {
                28 + u64::from(
                    year.is_multiple_of(4)
                        && (!year.is_multiple_of(100) || year.is_multiple_of(400)),
                )
            }
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if day < length {
            return format!("{year}-{month:02}-{:02}", day + 1);
        }
        (year, month, day) = (year + month / 12, month % 12 + 1, day - length);
    }
}

#[cfg(test)]
mod tests {
    use super::date;

    #[test]
    fn dates_follow_the_calendar() {
        assert_eq!(date(0), "1970-01-01");
        assert_eq!(date(951_782_400), "2000-02-29");
        assert_eq!(date(1_798_761_599), "2026-12-31");
        assert_eq!(date(4_107_542_400), "2100-03-01");
    }
}
