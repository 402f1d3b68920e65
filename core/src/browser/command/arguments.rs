//! The words after a verb, taken one by one. Options are taken first, wherever they stand, and then the rest in order.

use std::collections::VecDeque;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};

use super::{Folders, Target, Window};
use crate::browser::page::{Locator, Ref};
use crate::browser::quote::quote;

pub struct Arguments<'a> {
    words: VecDeque<&'a str>,
    pub folders: Folders<'a>,
}

impl<'a> Arguments<'a> {
    pub fn new(words: &'a [String], folders: Folders<'a>) -> Self {
        Self {
            words: words.iter().map(String::as_str).collect(),
            folders,
        }
    }

    /// Takes an option that has no value.
    pub fn flag(&mut self, names: &[&str]) -> bool {
        let before = self.words.len();
        self.words.retain(|word| !names.contains(word));
        self.words.len() < before
    }

    /// Takes an option with its value.
    pub fn option(&mut self, names: &[&str]) -> Result<Option<String>> {
        let Some(at) = self.words.iter().position(|word| names.contains(word)) else {
            return Ok(None);
        };
        let value = self.words.remove(at + 1);
        let value = value.with_context(|| format!("{} needs a value.", self.words[at]))?;
        self.words.remove(at);
        Ok(Some(value.to_owned()))
    }

    pub fn number_option<T: FromStr>(&mut self, names: &[&str]) -> Result<Option<T>> {
        let word = self.option(names)?;
        word.map(|word| number(&word, names[0])).transpose()
    }

    pub fn window(&mut self) -> Result<Window> {
        Ok(Window {
            grep: self.option(&["--grep", "--filter"])?,
            page: self.number_option(&["--page"])?.unwrap_or(1),
        })
    }

    /// The next word, whatever it looks like.
    pub fn text(&mut self, what: &str) -> Result<String> {
        let word = self.words.pop_front();
        Ok(word
            .with_context(|| format!("The {what} is missing."))?
            .to_owned())
    }

    /// The next word, which must not look like an option.
    pub fn word(&mut self, what: &str) -> Result<String> {
        let word = self.text(what)?;
        ensure!(
            !word.starts_with("--"),
            "{} is not an option here.",
            quote(&word, 40)
        );
        Ok(word)
    }

    /// What `take` takes, if any words are left.
    pub fn optional<T>(&mut self, take: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        (!self.words.is_empty()).then(|| take(self)).transpose()
    }

    pub fn optional_word(&mut self) -> Result<Option<String>> {
        self.optional(|arguments| arguments.word("word"))
    }

    pub fn number<T: FromStr>(&mut self, what: &str) -> Result<T> {
        number(&self.text(what)?, what)
    }

    pub fn choice<T: Copy>(&mut self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        choice(&self.text(what)?, what, choices)
    }

    pub fn target(&mut self) -> Result<Target> {
        Ok(target(&self.word("selector")?))
    }

    /// All the words that are left: at least one.
    pub fn list(&mut self, what: &str) -> Result<Vec<String>> {
        ensure!(!self.words.is_empty(), "The {what} is missing.");
        Ok(self.words.drain(..).map(str::to_owned).collect())
    }

    /// All the words that are left, as one text.
    pub fn rest(&mut self, what: &str) -> Result<String> {
        Ok(self.list(what)?.join(" "))
    }

    pub fn end(&self) -> Result<()> {
        match self.words.front() {
            Some(extra) => bail!("{} is not expected here.", quote(extra, 40)),
            None => Ok(()),
        }
    }
}

fn number<T: FromStr>(word: &str, what: &str) -> Result<T> {
    let number = word.trim().parse().ok();
    number.with_context(|| {
        format!(
            "The {} must be a whole number.",
            what.trim_start_matches('-')
        )
    })
}

pub fn choice<T: Copy>(word: &str, what: &str, choices: &[(&str, T)]) -> Result<T> {
    let chosen = choices
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
    chosen.map(|(_, value)| *value).with_context(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        format!("The {what} must be {}.", names.join("|"))
    })
}

pub fn target(word: &str) -> Target {
    if let Some(element) = Ref::parse(word) {
        return Target::Ref(element);
    }
    let locator = match word.strip_prefix("text=") {
        Some(text) => Locator::Text {
            text: text.trim_matches('"').to_owned(),
        },
        None => Locator::Selector {
            selector: word.to_owned(),
        },
    };
    Target::Best {
        locator,
        only_exact: false,
    }
}
