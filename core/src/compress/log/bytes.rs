//! The searches that the rules make in a line, which need not be UTF-8.

pub trait Bytes {
    fn has(&self, needle: &str) -> bool;
    fn starts_with_any(&self, prefixes: &[&str]) -> bool;
    fn fields(&self) -> impl DoubleEndedIterator<Item = &[u8]>;
    fn indent(&self) -> usize;
    /// How many digits it starts with.
    fn digits(&self) -> usize;
    /// How many bytes at its start pass the test.
    fn span(&self, test: impl Fn(u8) -> bool) -> usize;
    /// Its first `most` bytes, or all.
    fn head(&self, most: usize) -> &[u8];
    /// Whether all of it fits a pattern in which `*` is any text and `#` is a digit.
    fn fits(&self, pattern: &str) -> bool;
    fn fits_any(&self, patterns: &[&str]) -> bool;
}

impl Bytes for [u8] {
    #[inline]
    fn has(&self, needle: &str) -> bool {
        // Lines are too short to pay for a searcher. Looking for a byte that is neither a space nor a dot is enough.
        let needle = needle.as_bytes();
        let anchor = needle
            .iter()
            .position(|byte| !matches!(byte, b' ' | b'.'))
            .unwrap_or(0);
        let rest = self.get(anchor..).unwrap_or_default();
        memchr::memchr_iter(needle[anchor], rest).any(|at| self[at..].starts_with(needle))
    }

    #[inline]
    fn starts_with_any(&self, prefixes: &[&str]) -> bool {
        // The first byte rules most of them out, and costs no call.
        let starts_with =
            |prefix: &[u8]| prefix.first() == self.first() && self.starts_with(prefix);
        prefixes.iter().any(|prefix| starts_with(prefix.as_bytes()))
    }

    fn fields(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.split(u8::is_ascii_whitespace)
            .filter(|field| !field.is_empty())
    }

    fn indent(&self) -> usize {
        self.len() - self.trim_ascii_start().len()
    }

    fn digits(&self) -> usize {
        self.span(|byte| byte.is_ascii_digit())
    }

    #[inline]
    fn span(&self, test: impl Fn(u8) -> bool) -> usize {
        self.iter()
            .position(|&byte| !test(byte))
            .unwrap_or(self.len())
    }

    fn head(&self, most: usize) -> &[u8] {
        &self[..self.len().min(most)]
    }

    fn fits(&self, pattern: &str) -> bool {
        let mut pieces = pattern.as_bytes().split(|&byte| byte == b'*');
        let first = pieces.next().unwrap_or_default();
        let Some(last) = pieces.next_back() else {
            return self.len() == first.len() && begins(self, first);
        };
        let Some(end) = self.len().checked_sub(last.len()) else {
            return false;
        };
        if !begins(&self[..end], first) || !begins(&self[end..], last) {
            return false;
        }
        let after = |rest: &'_ [u8], piece: &[u8]| {
            let at = (0..rest.len()).find(|&at| begins(&rest[at..], piece))?;
            Some(at + piece.len())
        };
        pieces
            .try_fold(first.len(), |at, piece| {
                Some(at + after(&self[at..end], piece)?)
            })
            .is_some()
    }

    #[inline]
    fn fits_any(&self, patterns: &[&str]) -> bool {
        // Most patterns are ruled out by their first byte.
        let may_fit = |pattern: &str| match (pattern.as_bytes().first(), self.first()) {
            (Some(b'*' | b'#'), _) => true,
            (wanted, first) => wanted == first,
        };
        patterns
            .iter()
            .any(|pattern| may_fit(pattern) && self.fits(pattern))
    }
}

fn begins(text: &[u8], piece: &[u8]) -> bool {
    let agrees = |byte: u8, wanted: u8| byte == wanted || (wanted == b'#' && byte.is_ascii_digit());
    text.len() >= piece.len() && (0..piece.len()).all(|at| agrees(text[at], piece[at]))
}

#[cfg(test)]
mod tests {
    use super::Bytes;

    #[test]
    fn a_pattern_covers_the_whole_text() {
        for (text, pattern, expected) in [
            ("Checking a v1.0", "Checking * v#*", true),
            ("Checking a value", "Checking * v#*", false),
            ("ab", "ab*b", false),
            ("a.whl (2 kB)", "*.whl", false),
            ("12", "##", true),
            ("123", "##", false),
        ] {
            assert_eq!(text.as_bytes().fits(pattern), expected, "{text}: {pattern}");
        }
    }
}
