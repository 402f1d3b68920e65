//! Finds the time of day in a line.

/// Where the first `10:00:00` is.
pub fn find(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b':', text).find_map(|colon| {
        let start = colon.checked_sub(1)?;
        let clock = text.get(start..colon + 6)?;
        matches!(
            clock,
            [
                b'0'..=b'9',
                _,
                b'0'..=b'5',
                b'0'..=b'9',
                b':',
                b'0'..=b'6',
                b'0'..=b'9'
            ]
        )
        .then_some(start)
    })
}
