//! One node of a page's tree.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The number of an element. It lasts as long as the element, and no other ever gets it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Ref(pub u64);

impl Ref {
    /// Reads `e3`, `@e3`, `ref=e3` or `[ref=e3]`.
    pub fn parse(word: &str) -> Option<Self> {
        let word = word.trim();
        let in_brackets = word
            .strip_prefix("[ref=")
            .and_then(|rest| rest.strip_suffix(']'));
        let bare = in_brackets
            .or_else(|| word.strip_prefix("ref="))
            .or_else(|| word.strip_prefix('@'))
            .unwrap_or(word);
        let digits = bare.strip_prefix('e')?;
        let is_number = digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse().ok().filter(|_| is_number).map(Self)
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "e{}", self.0)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub depth: usize,
    /// `text` for plain text, whose words are then the name.
    pub role: String,
    pub name: String,
    #[serde(rename = "ref")]
    pub element: Option<Ref>,
    pub states: States,
    pub value: Option<String>,
    /// It holds a value that may not leave the page.
    pub secret: bool,
    /// The words of the table cells that hold nothing else.
    pub cells: Option<Vec<String>>,
    /// What a thing without words looks like.
    pub hint: Option<String>,
    pub url: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a state of its own")]
pub struct States {
    pub checked: Option<String>,
    pub pressed: Option<String>,
    pub expanded: Option<String>,
    pub selected: bool,
    pub disabled: bool,
    pub readonly: bool,
    pub required: bool,
    pub multiple: bool,
    pub modal: bool,
    pub busy: bool,
    pub focused: bool,
    /// The item that the keys act on, while the focus is on its list.
    pub active: bool,
    pub draggable: bool,
    /// The message that goes with it, which may be empty.
    pub invalid: Option<String>,
    pub current: Option<String>,
    pub sort: Option<String>,
    pub level: Option<String>,
    #[serde(rename = "type")]
    pub input_type: Option<String>,
    pub min: Option<String>,
    pub max: Option<String>,
    pub placeholder: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::Ref;

    #[test]
    fn a_ref_is_read_as_a_model_may_write_it() {
        for word in ["e12", "@e12", " ref=e12", "[ref=e12]"] {
            assert_eq!(Ref::parse(word), Some(Ref(12)), "{word}");
        }
        for selector in ["e", "em", "e+1", "#e12", "e12 a"] {
            assert_eq!(Ref::parse(selector), None, "{selector}");
        }
    }
}
