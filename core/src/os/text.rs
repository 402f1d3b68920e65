//! Small helpers for text.

/// The last `bytes` of a text at most, for a program says why it failed at the end.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
