//! Text from a page or a model, made fit to stand in one of our lines.

use serde_json::Value;

/// What stands for a secret.
pub const MASK: &str = "•••";

/// On one line, in quotes, cut to `most` characters.
pub fn quote(text: &str, most: usize) -> String {
    Value::from(cut(text, most)).to_string()
}

pub fn cut(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}
