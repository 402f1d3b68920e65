//! The refs that the model holds. None is ever reused for another element, so an old one can be refused.
//!
//! agent-browser counts from 1 in each daemon, and before 0.41 in each snapshot. A shown ref is the daemon's plus
//! an offset that grows whenever the daemon's numbers may have changed their meaning.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::wire::Page;

#[derive(Debug, Default)]
pub struct Refs {
    offset: u64,
    highest: u64,
    /// The tab and document of the last snapshot, and the refs that are good in it.
    document: Option<(String, u64)>,
    live: HashSet<u64>,
    /// The last tree from a daemon that renumbers. While that stays the same, so do its numbers.
    renumbered: Option<String>,
}

impl Refs {
    /// A new daemon counts from 1 again.
    pub fn restart(&mut self) {
        *self = Self {
            offset: self.highest,
            highest: self.highest,
            ..Self::default()
        };
    }

    /// A snapshot of `page` follows. `renumbered` is its tree, if the daemon counts from 1 each time.
    pub fn begin(&mut self, page: &Page, renumbered: Option<&str>) {
        if !self.are_of(page) || self.renumbered.as_deref() != renumbered {
            self.live.clear();
            if renumbered.is_some() {
                self.offset = self.highest;
            }
        }
        self.document = Some((page.target.clone(), page.document));
        self.renumbered = renumbered.map(str::to_owned);
    }

    /// The number to show for one of the daemon's.
    pub fn show(&mut self, number: u32) -> u64 {
        let shown = self.offset + u64::from(number);
        self.highest = self.highest.max(shown);
        self.live.insert(shown);
        shown
    }

    /// The daemon's name for `selector`, if that is a ref.
    pub fn resolve(&self, selector: &str, page: &Page) -> Result<Option<String>> {
        let Some(shown) = number(selector) else {
            return Ok(None);
        };
        ensure!(
            shown <= self.highest,
            "No snapshot has shown e{shown}. Run [\"snapshot\"] and use a ref from it."
        );
        ensure!(
            self.are_of(page) && self.live.contains(&shown),
            "e{shown} is stale: it is from an earlier page or snapshot, or another tab. Run [\"snapshot\"] and use a new ref."
        );
        Ok(Some(format!("@e{}", shown - self.offset)))
    }

    fn are_of(&self, page: &Page) -> bool {
        self.document
            .as_ref()
            .is_some_and(|(target, document)| *target == page.target && *document == page.document)
    }
}

/// Reads `e5`, `@e5`, `ref=e5` and `[ref=e5]`.
fn number(selector: &str) -> Option<u64> {
    let bare = selector
        .trim()
        .trim_start_matches(['@', '['])
        .trim_end_matches(']')
        .trim_start_matches("ref=");
    let digits = bare
        .strip_prefix('e')
        .filter(|digits| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit()))?;
    Some(digits.parse().unwrap_or(u64::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_never_reused() {
        let page = |document| Page {
            document,
            ..Page::default()
        };
        let mut refs = Refs::default();
        let mut snapshot = |document, tree| {
            refs.begin(&page(document), Some(tree));
            refs.show(1)
        };
        assert_eq!(
            [
                snapshot(1, "a"),
                snapshot(1, "a"),
                snapshot(1, "b"),
                snapshot(2, "b")
            ],
            [1, 1, 2, 3]
        );
        assert_eq!(
            refs.resolve("[ref=e3]", &page(2)).unwrap().as_deref(),
            Some("@e1")
        );
        assert_eq!(refs.resolve("#e3", &page(2)).unwrap(), None);
        assert!(refs.resolve("e2", &page(2)).is_err() && refs.resolve("e3", &page(3)).is_err());
        refs.restart();
        refs.begin(&page(2), None);
        assert_eq!(refs.show(1), 4);
    }
}
