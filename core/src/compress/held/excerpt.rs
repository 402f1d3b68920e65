//! What a host showed of an output, by which the output's file is found again.

use serde::{Deserialize, Serialize};

/// Two stretches of a text. The host is written in JavaScript, so it counts in UTF-16 units.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    pub head: String,
    /// How many units lie between the two.
    pub hidden: usize,
    pub tail: String,
}

impl Excerpt {
    pub fn of_start(start: &str) -> Self {
        Self {
            head: start.to_owned(),
            hidden: 0,
            tail: String::new(),
        }
    }

    /// No output needs more of its first bytes read to be compared.
    pub(super) fn reach(&self) -> usize {
        const BYTES_PER_UNIT: usize = 3;
        const LEADING_SPACE: usize = 4096;
        let hidden = self.hidden.saturating_mul(BYTES_PER_UNIT);
        hidden.saturating_add(LEADING_SPACE + self.head.len() + self.tail.len())
    }

    /// The host may have trimmed the output, and may have stopped reading inside a character.
    pub(super) fn is_of(&self, output: &[u8]) -> bool {
        let whole = |part: &str| {
            part.trim_end_matches(char::REPLACEMENT_CHARACTER)
                .to_owned()
        };
        let output = String::from_utf8_lossy(output);
        let head = if self.tail.is_empty() {
            whole(&self.head)
        } else {
            self.head.clone()
        };
        let Some(rest) = output.trim_start().strip_prefix(head.trim_start()) else {
            return false;
        };
        let mut rest = rest.encode_utf16().skip(self.hidden);
        whole(&self.tail)
            .encode_utf16()
            .all(|unit| rest.next() == Some(unit))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::Excerpt;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_excerpt_fits_its_output_and_no_output_that_differs_in_or_before_its_tail(
            head in "[ \n]{0,3}a[a \né語🦀]{0,20}",
            middle in "[a \né語🦀]{0,20}",
            tail in "b[a \né語🦀]{0,20}",
        ) {
            let hidden = middle.encode_utf16().count();
            let excerpt = Excerpt { head: head.clone(), hidden, tail: format!("{tail}\u{fffd}") };
            let is_of = |output: String| excerpt.is_of(output.as_bytes());
            let [same, shifted, other] = [
                format!("{head}{middle}{tail}語 and more"),
                format!("{head}{middle}a{tail}"),
                format!("c{head}{middle}{tail}"),
            ];
            prop_assert!(is_of(same) && !is_of(shifted) && !is_of(other));
        }
    }
}
