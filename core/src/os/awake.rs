//! A clock that leaves out the time for which this process was stopped, as by Ctrl-Z or in a paused container.
//!
//! What it waits for was most likely stopped with it, and has had no chance to answer.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// The longest single sleep of one who waits by this clock. A stop shows only as a sleep that ends late.
pub const TICK: Duration = Duration::from_millis(500);

/// A sleep that ends later than this was not merely kept waiting for a processor.
const LATE: Duration = Duration::from_secs(1);

static STOPS: Mutex<Stops> = Mutex::new(Stops {
    total: Duration::ZERO,
    last_ended: None,
});

struct Stops {
    total: Duration,
    last_ended: Option<Instant>,
}

impl Stops {
    /// Every thread that slept through a stop reports it, and it counts once.
    fn note(&mut self, due: Instant, woke: Instant) {
        let began = self.last_ended.map_or(due, |ended| ended.max(due));
        let length = woke.saturating_duration_since(began);
        if length > LATE {
            self.total += length;
            self.last_ended = Some(woke);
        }
    }
}

/// Comparable only with other readings of this clock.
pub fn now() -> Instant {
    let stops = STOPS.lock().unwrap_or_else(PoisonError::into_inner);
    let now = Instant::now();
    now.checked_sub(stops.total).unwrap_or(now)
}

/// To be called after a sleep that was to end by `due`, on the system's clock.
pub fn note_waking(due: Instant) {
    let mut stops = STOPS.lock().unwrap_or_else(PoisonError::into_inner);
    stops.note(due, Instant::now());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_counts_once_and_a_busy_machine_not_at_all() {
        let start = Instant::now();
        let at = |millis| start + Duration::from_millis(millis);
        let mut stops = Stops {
            total: Duration::ZERO,
            last_ended: None,
        };
        stops.note(at(500), at(100));
        stops.note(at(500), at(1400));
        assert_eq!(stops.total, Duration::ZERO);
        stops.note(at(2000), at(182_000));
        stops.note(at(1900), at(182_010));
        assert_eq!(stops.total, Duration::from_mins(3));
    }
}
