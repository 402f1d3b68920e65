//! The names of keys. agent-browser would press a name that no keyboard has, and report success.

use std::fmt;

use anyhow::{Context, Result};

use crate::browser::quote::quote;

/// Each key as a page knows it, then its other names.
const NAMED: &[&[&str]] = &[
    &["Enter", "Return", "NumpadEnter"],
    &["Tab"],
    &["Escape", "Esc"],
    &["Backspace"],
    &["Delete", "Del"],
    &["Insert", "Ins"],
    &["Space", "Spacebar"],
    &["ArrowUp", "Up"],
    &["ArrowDown", "Down"],
    &["ArrowLeft", "Left"],
    &["ArrowRight", "Right"],
    &["Home"],
    &["End"],
    &["PageUp", "PgUp"],
    &["PageDown", "PgDn"],
    &["Shift"],
    &["Control", "Ctrl"],
    &["Alt", "Option"],
    &["Meta", "Cmd", "Command"],
    &["CapsLock"],
    &["ContextMenu"],
    &["Copy"],
    &["Cut"],
    &["Paste"],
    &["+", "Plus"],
    &["-", "Minus"],
    &["=", "Equal"],
    &[",", "Comma"],
    &[".", "Period"],
    &["/", "Slash"],
    &["\\", "Backslash"],
    &[";", "Semicolon"],
    &["'", "Quote"],
    &["`", "Backquote"],
    &["[", "BracketLeft"],
    &["]", "BracketRight"],
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Modifier {
    Control,
    Alt,
    Meta,
    Shift,
}

impl Modifier {
    /// The one that goes with `a` to select all.
    pub const COMMAND: Self = if cfg!(target_os = "macos") {
        Self::Meta
    } else {
        Self::Control
    };

    fn parse(word: &str) -> Option<Self> {
        match word.trim().to_lowercase().as_str() {
            "control" | "ctrl" => Some(Self::Control),
            "alt" | "option" => Some(Self::Alt),
            "meta" | "cmd" | "command" => Some(Self::Meta),
            "controlormeta" | "mod" => Some(Self::COMMAND),
            "shift" => Some(Self::Shift),
            _ => None,
        }
    }
}

/// A key, and the modifiers that are held while it is pressed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chord {
    modifiers: Vec<Modifier>,
    key: String,
}

impl Chord {
    pub fn of(modifiers: &[Modifier], key: &str) -> Self {
        Self {
            modifiers: modifiers.to_vec(),
            key: key.to_owned(),
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut modifiers = Vec::new();
        let mut rest = text;
        while let Some((first, after)) = rest.split_once('+')
            && let Some(modifier) = Modifier::parse(first)
        {
            modifiers.push(modifier);
            rest = after;
        }
        let mut key = key_named(rest).with_context(|| {
            format!(
                "{} is not a key. Give one such as Enter, ArrowDown, F2, a or Control+a; `keyboard type` enters text.",
                quote(rest, 40)
            )
        })?;
        // With modifiers, a letter's case comes from Shift alone, as it does on a keyboard.
        if key.len() == 1 && !modifiers.is_empty() {
            if modifiers.contains(&Modifier::Shift) {
                key.make_ascii_uppercase();
            } else {
                key.make_ascii_lowercase();
            }
        }
        Ok(Self { modifiers, key })
    }

    /// The chord that types a character, if the American keyboard has one.
    pub fn typing(character: char) -> Option<Self> {
        const SHIFTED: &str = "~!@#$%^&*()_+{}|:\"<>?";
        match character {
            '\n' => Some(Self::of(&[], "Enter")),
            '\t' => Some(Self::of(&[], "Tab")),
            ' ' => Some(Self::of(&[], "Space")),
            _ if character.is_ascii_uppercase() || SHIFTED.contains(character) => {
                Some(Self::of(&[Modifier::Shift], &character.to_string()))
            }
            _ if character.is_ascii_graphic() => Some(Self::of(&[], &character.to_string())),
            _ => None,
        }
    }

    /// The character that it types, if only some other keyboard has its key.
    pub fn foreign_character(&self) -> Option<char> {
        let first = self.key.chars().next()?;
        (!first.is_ascii() && self.modifiers.is_empty()).then_some(first)
    }

    /// The clipboard is the person's: pasting reads it, and copying overwrites it.
    pub fn uses_clipboard(&self) -> bool {
        let holds = |modifier| self.modifiers.contains(&modifier);
        match self.key.to_lowercase().as_str() {
            "paste" | "copy" | "cut" => true,
            "c" | "v" | "x" => holds(Modifier::Control) || holds(Modifier::Meta),
            "insert" => !self.modifiers.is_empty(),
            "delete" => holds(Modifier::Shift),
            _ => false,
        }
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for modifier in &self.modifiers {
            write!(out, "{modifier:?}+")?;
        }
        out.write_str(&self.key)
    }
}

fn key_named(word: &str) -> Option<String> {
    if word == " " {
        return Some("Space".to_owned());
    }
    let word = word.trim();
    if word.chars().count() == 1 {
        return Some(word.to_owned());
    }
    let lower = word.to_lowercase().replace(['_', ' '], "");
    let by_place = ["key", "digit", "numpad"]
        .iter()
        .find_map(|prefix| lower.strip_prefix(prefix));
    if let Some(key) = by_place.filter(|key| key.len() == 1) {
        return Some(key.to_owned());
    }
    if let Some(number @ 1..=12) = lower
        .strip_prefix('f')
        .and_then(|number| number.parse::<u8>().ok())
    {
        return Some(format!("F{number}"));
    }
    let is_it = |names: &&&[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(&lower));
    NAMED.iter().find(is_it).map(|names| names[0].to_owned())
}

#[cfg(test)]
mod tests {
    use super::Chord;

    #[test]
    fn a_key_has_one_spelling() {
        for (given, pressed) in [
            ("enter", "Enter"),
            ("ctrl+A", "Control+a"),
            ("Shift+a", "Shift+A"),
            ("Control++", "Control++"),
            ("+", "+"),
            ("Page_Down", "PageDown"),
            ("cmd+KeyZ", "Meta+z"),
            ("f2", "F2"),
            (" ", "Space"),
            ("é", "é"),
        ] {
            assert_eq!(Chord::parse(given).unwrap().to_string(), pressed);
        }
        for unknown in ["Entr", "hello", "Control+", "", "F13", "Super+a"] {
            assert!(Chord::parse(unknown).is_err(), "{unknown}");
        }
    }
}
