//! Checks a field after text has gone into it.

use crate::desktop::tree::{Element, Focus, Tree};

/// The sidecar shows this many characters of a value, and then `...`.
const SHOWN_CHARACTERS: usize = 500;

/// What the window must show once the input has been made. Texts are as the sidecar would show them.
#[derive(Debug)]
pub enum Expected {
    Value {
        index: usize,
        text: String,
    },
    /// The field's value must have gained this text, at a caret whose place is not known.
    Gained {
        index: usize,
        text: String,
    },
    /// On macOS, where a line does not mark where its value begins or ends. Without an index, the focused element's.
    InLine {
        index: Option<usize>,
        text: String,
    },
    /// Keys go to no field that the tree shows.
    Unknown,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ReadBack {
    Right,
    /// Why it could not be checked, or not in full.
    Unchecked(&'static str),
    /// What the field shows instead.
    Wrong(String),
}

impl Expected {
    pub(super) fn value(field: &Element, value: &str) -> Self {
        Self::Value {
            index: field.index,
            text: shown(value),
        }
    }

    pub(super) fn appended(field: &Element, text: &str) -> Self {
        Self::Value {
            index: field.index,
            text: format!("{}{}", field.value, shown(text)),
        }
    }

    pub(super) fn inserted(field: &Element, text: &str) -> Self {
        Self::Gained {
            index: field.index,
            text: shown(text),
        }
    }

    pub(super) fn in_line(index: Option<usize>, text: &str) -> Self {
        Self::InLine {
            index,
            text: text.replace('\n', "\\n").trim().to_owned(),
        }
    }

    /// `before` is the tree whose indexes the input used.
    pub fn check(&self, before: &Tree, after: &Tree) -> ReadBack {
        let field = |index: usize| {
            let old = before.element(index)?;
            // On macOS a label can hold the value, and then the field is no longer found by it.
            let in_place = || {
                after
                    .element(index)
                    .filter(|_| after.elements.len() == before.elements.len())
            };
            Some((old, after.find(before, old).or_else(in_place)?))
        };
        let checked = match (self, after.focus) {
            (Self::Value { index, text }, _) => field(*index).map(|(_, new)| has_value(new, text)),
            (Self::Gained { index, text }, _) => {
                field(*index).map(|(old, new)| has_gained(old, new, text))
            }
            (
                Self::InLine {
                    index: Some(index),
                    text,
                },
                _,
            ) => field(*index).map(|(_, new)| line_holds(new.line, text)),
            (Self::InLine { index: None, text }, Focus::On(line)) => Some(line_holds(line, text)),
            (Self::InLine { index: None, .. } | Self::Unknown, _) => None,
        };
        checked.unwrap_or(ReadBack::Unchecked("the tree does not show its field"))
    }
}

const LONG: ReadBack = ReadBack::Unchecked("the tree shows only the start of so long a text");
const HIDDEN: ReadBack = ReadBack::Unchecked("a password field hides its text");

fn shown(text: &str) -> String {
    text.replace('\r', "\\r").replace('\n', "\\n")
}

fn has_value(field: &Element, text: &str) -> ReadBack {
    let value = field.value;
    // The sidecar leaves out a value that is the same as the name.
    let is_name = value.is_empty() && field.label.ends_with(&format!(" {text}"));
    if value == text || is_name || is_same_number(field, text) {
        ReadBack::Right
    } else if cut_short(value).is_some_and(|start| text.starts_with(start)) {
        LONG
    } else if field.is("password text")
        && [0, text.chars().count()].contains(&value.chars().count())
    {
        HIDDEN
    } else {
        ReadBack::Wrong(value.to_owned())
    }
}

/// A slider shows 5 as 5.0. In a text field, 007 is not 7.
fn is_same_number(field: &Element, text: &str) -> bool {
    let is_numeric = !field.is_field() || field.is("spin button");
    let number = |text: &str| text.parse::<f64>().ok();
    is_numeric && number(text).is_some() && number(field.value) == number(text)
}

fn has_gained(old: &Element, new: &Element, text: &str) -> ReadBack {
    if new.value.contains(text) && new.value != old.value {
        ReadBack::Right
    } else if cut_short(new.value).is_some() {
        LONG
    } else if new.is("password text") {
        HIDDEN
    } else {
        ReadBack::Wrong(new.value.to_owned())
    }
}

fn line_holds(line: &str, text: &str) -> ReadBack {
    if line.contains(text) {
        ReadBack::Right
    } else if line.contains("secure text field") || line.contains('•') {
        HIDDEN
    } else if line.contains("...") && line.chars().count() > SHOWN_CHARACTERS {
        LONG
    } else {
        ReadBack::Wrong(line.to_owned())
    }
}

/// The start of a value that the sidecar has cut short.
fn cut_short(value: &str) -> Option<&str> {
    value
        .strip_suffix("...")
        .filter(|start| start.chars().count() >= SHOWN_CHARACTERS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window(field: &str) -> String {
        format!("App=a (pid 1)\n\t0 frame A\n\t\t1 {field}")
    }

    #[test]
    fn a_value_is_right_only_to_the_letter() {
        let long = "x".repeat(600);
        let cut = format!("text  Value: {}...", &long[..500]);
        for (line, value, verdict) in [
            ("text  Value: a\\nb", "a\nb", ReadBack::Right),
            ("text", "", ReadBack::Right),
            ("text Same", "Same", ReadBack::Right),
            ("slider  Value: 5.0", "5", ReadBack::Right),
            ("slider  Value: 10.0", "50", ReadBack::Wrong("10.0".into())),
            ("text  Value: 7", "007", ReadBack::Wrong("7".into())),
            ("text  Value: ab", "ab ", ReadBack::Wrong("ab".into())),
            ("text  Value: ab...", "abc", ReadBack::Wrong("ab...".into())),
            ("text", "a", ReadBack::Wrong(String::new())),
            ("password text  Value: ●●", "ab", HIDDEN),
            ("password text  Value: ●", "ab", ReadBack::Wrong("●".into())),
            (&cut, &long, LONG),
        ] {
            let text = window(line);
            let tree = Tree::parse(&text);
            let expected = Expected::value(&tree.elements[1], value);
            assert_eq!(expected.check(&tree, &tree), verdict, "{line}");
        }
    }

    #[test]
    fn on_macos_the_line_must_hold_the_text() {
        let before = window("text entry area (settable, string) Dear");
        let line = "text entry area (settable, string) Dear Ann,\\nHello";
        let after = format!("{}\n\nThe focused UI element is 1 {line}.", window(line));
        let (before, after) = (Tree::parse(&before), Tree::parse(&after));
        for index in [Some(1), None] {
            let check = |text| Expected::in_line(index, text).check(&before, &after);
            assert_eq!(check(" Ann,\nHello"), ReadBack::Right);
            assert!(matches!(check("Bob"), ReadBack::Wrong(_)));
        }
    }
}
