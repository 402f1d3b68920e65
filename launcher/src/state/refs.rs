//! Gives out the numbers of refs, across all tabs and frames, and knows in which document each one is.

use aus_core::browser::launcher::report::{FrameId, TargetId};
use aus_core::browser::page::Ref;

/// Past this many runs of numbers, those of documents that have gone are forgotten.
const TIDY_AT: usize = 1024;

/// The document that an element is in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RefHome {
    pub tab: TargetId,
    pub frame: FrameId,
    /// The unique id of its page model's world.
    pub context: String,
}

#[derive(Debug, Default)]
pub struct Refs {
    pub next: u64,
    /// In order.
    runs: Vec<(std::ops::Range<u64>, RefHome)>,
}

impl Refs {
    /// Records that a document has used up the numbers before `next`.
    pub fn record(&mut self, next: u64, home: RefHome) {
        match self.runs.last_mut() {
            _ if next <= self.next => return,
            Some((numbers, last)) if *last == home => numbers.end = next,
            _ => self.runs.push((self.next..next, home)),
        }
        self.next = next;
    }

    pub fn home_of(&self, Ref(number): Ref) -> Option<&RefHome> {
        let (numbers, home) = self.runs.get(
            self.runs
                .partition_point(|(numbers, _)| numbers.end <= number),
        )?;
        numbers.contains(&number).then_some(home)
    }

    pub fn tidy(&mut self, is_alive: impl Fn(&RefHome) -> bool) {
        if self.runs.len() >= TIDY_AT {
            self.runs.retain(|(_, home)| is_alive(home));
        }
    }
}
