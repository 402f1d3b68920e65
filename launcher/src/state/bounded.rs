//! A log of bounded length in which what matters outlives a flood of what does not.

use std::collections::VecDeque;

use aus_core::browser::launcher::logs::Log;
use aus_core::browser::launcher::protocol::Extent;

pub trait Entry {
    /// How many entries a log holds, and how many of those may be kept for mattering.
    const MOST: usize;
    const MOST_THAT_MATTER: usize;

    fn document(&self) -> u64;
    fn matters(&self) -> bool;
}

#[derive(Debug)]
pub struct Bounded<T> {
    pub entries: VecDeque<T>,
    dropped: Dropped,
}

#[derive(Debug, Default)]
struct Dropped {
    all: usize,
    /// The newest document that lost any, and how many it lost.
    latest: (u64, usize),
}

impl<T> Default for Bounded<T> {
    fn default() -> Self {
        Self {
            entries: VecDeque::new(),
            dropped: Dropped::default(),
        }
    }
}

impl<T: Entry> Bounded<T> {
    pub fn push(&mut self, entry: T) {
        if self.entries.len() == T::MOST {
            let oldest_minor = self
                .entries
                .iter()
                .take(T::MOST_THAT_MATTER)
                .position(|it| !it.matters());
            let document = self
                .entries
                .remove(oldest_minor.unwrap_or(0))
                .map_or(0, |it| it.document());
            let Dropped { all, latest } = &mut self.dropped;
            *all += 1;
            if document > latest.0 {
                *latest = (document, 0);
            }
            latest.1 += usize::from(document == latest.0);
        }
        self.entries.push_back(entry);
    }

    /// The entries that `wanted` picks, each as `view` gives it. `document` is the current one.
    pub fn read<V>(
        &mut self,
        extent: Extent,
        document: u64,
        wanted: impl Fn(&T) -> bool,
        view: impl Fn(&T) -> V,
    ) -> Log<V> {
        let dropped = match extent {
            Extent::ThisDocument if self.dropped.latest.0 == document => self.dropped.latest.1,
            Extent::ThisDocument => 0,
            Extent::AllDocuments => self.dropped.all,
            Extent::Clear => {
                self.entries.retain(|entry| !wanted(entry));
                self.dropped = Dropped::default();
                0
            }
        };
        let is_shown = |entry: &&T| extent == Extent::AllDocuments || entry.document() == document;
        let (shown, earlier): (Vec<_>, Vec<_>) = self
            .entries
            .iter()
            .filter(|it| wanted(it))
            .partition(is_shown);
        Log {
            entries: shown.into_iter().map(view).collect(),
            dropped,
            earlier: earlier.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    impl Entry for (usize, bool) {
        const MOST: usize = 10;
        const MOST_THAT_MATTER: usize = 5;

        fn document(&self) -> u64 {
            1
        }

        fn matters(&self) -> bool {
            self.1
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_few_errors_outlive_any_flood_and_the_rest_is_counted(
            length in 0_usize..200,
            errors in proptest::collection::btree_set(0_usize..200, 0..5),
        ) {
            let mut log = Bounded::default();
            for number in 0..length {
                log.push((number, errors.contains(&number)));
            }
            let read = log.read(Extent::ThisDocument, 1, |_| true, |entry| entry.0);
            prop_assert!(errors.range(..length).all(|error| read.entries.contains(error)));
            prop_assert!(read.entries.is_sorted() && read.entries.len() <= 10);
            prop_assert_eq!(read.entries.len() + read.dropped, length);
        }
    }
}
