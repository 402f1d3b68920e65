//! When Chrome must give the keyboard back, as a function of what has been seen.

use std::time::{Duration, Instant};

/// How long after a popup or a dialog Chrome's coming to the front is put down to it.
pub const AFTER: Duration = Duration::from_secs(2);
/// Chrome can be in front this long before the launcher hears why.
const BEFORE: Duration = Duration::from_secs(1);

/// `W` names a window or an app.
#[derive(Debug, Clone, Copy)]
pub enum Holder<W> {
    Chrome,
    Other(W),
}

#[derive(Debug)]
pub struct Rule<W> {
    /// What had the keyboard before Chrome.
    other: Option<W>,
    /// When Chrome was first seen to have it.
    taken: Option<Instant>,
    /// The agent's last popup or dialog.
    event: Option<Instant>,
}

impl<W: Copy> Rule<W> {
    pub const fn new() -> Self {
        Self {
            other: None,
            taken: None,
            event: None,
        }
    }

    pub fn note_event(&mut self, now: Instant) {
        self.event = Some(now);
    }

    /// Whether an event is recent enough that Chrome may yet come to the front because of it.
    pub fn is_alert(&self, now: Instant) -> bool {
        self.event.is_some_and(|event| now <= event + AFTER)
    }

    /// Takes in who has the keyboard now, and returns who should get it back.
    pub fn see(
        &mut self,
        holder: Holder<W>,
        last_click: Option<Instant>,
        now: Instant,
    ) -> Option<W> {
        if let Holder::Other(other) = holder {
            (self.other, self.taken) = (Some(other), None);
            return None;
        }
        let taken = *self.taken.get_or_insert(now);
        let event = self.event.filter(|_| self.is_alert(now))?;
        let is_caused = event <= taken + BEFORE;
        // A click comes a moment before the activation that it causes.
        let has_clicked = last_click.is_some_and(|click| taken.min(event) <= click + BEFORE);
        self.other.filter(|_| is_caused && !has_clicked)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[derive(Debug, Clone, Copy, PartialEq)]
    enum Happening {
        Popup,
        Click,
        ChromeInFront,
        InFront(u8),
    }
    use Happening::{ChromeInFront, Click, InFront, Popup};

    /// Plays happenings, each some milliseconds after the last, and returns who is to get the keyboard at the end.
    fn play(happenings: &[(u64, Happening)]) -> Option<u8> {
        let (mut rule, mut now) = (Rule::new(), Instant::now());
        let (mut click, mut verdict) = (None, None);
        for &(pause, happening) in happenings {
            now += Duration::from_millis(pause);
            match happening {
                Popup => rule.note_event(now),
                Click => click = Some(now),
                ChromeInFront => verdict = rule.see(Holder::Chrome, click, now),
                InFront(app) => verdict = rule.see(Holder::Other(app), click, now),
            }
        }
        verdict
    }

    #[test]
    fn the_keyboard_goes_back_to_whatever_had_it_last() {
        let late_news = [
            (0, InFront(1)),
            (9, ChromeInFront),
            (200, Popup),
            (9, ChromeInFront),
        ];
        assert_eq!(play(&late_news), Some(1));
        let switched = [
            (0, InFront(1)),
            (0, Popup),
            (9, InFront(2)),
            (9, ChromeInFront),
        ];
        assert_eq!(play(&switched), Some(2));
        let old_click = [
            (0, Click),
            (0, InFront(1)),
            (1500, Popup),
            (9, ChromeInFront),
        ];
        assert_eq!(play(&old_click), Some(1));
    }

    #[test]
    fn chrome_keeps_a_keyboard_that_the_person_gave_it() {
        let no_event = [(0, InFront(1)), (9, ChromeInFront)];
        let long_after = [(0, InFront(1)), (0, Popup), (2100, ChromeInFront)];
        let long_before = [
            (0, InFront(1)),
            (9, ChromeInFront),
            (1100, Popup),
            (9, ChromeInFront),
        ];
        let all_along = [(0, ChromeInFront), (0, Popup), (9, ChromeInFront)];
        for happenings in [&no_event[..], &long_after, &long_before, &all_along] {
            assert_eq!(play(happenings), None, "{happenings:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(18), ..ProptestConfig::default() })]

        #[test]
        fn a_click_into_chrome_stands_whatever_the_agent_does(
            before in prop::collection::vec((0..900u64, prop::sample::select(vec![Popup, ChromeInFront, InFront(1)])), 0..8),
            after in prop::collection::vec((0..900u64, prop::sample::select(vec![Popup, ChromeInFront])), 0..8),
        ) {
            let click = [(0, InFront(1)), (0, Click), (50, ChromeInFront)];
            let happenings = [&before[..], &click, &after, &[(0, ChromeInFront)]].concat();
            prop_assert_eq!(play(&happenings), None);
        }
    }
}
