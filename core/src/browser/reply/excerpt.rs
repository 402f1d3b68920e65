//! The part of a long text that a command asks for.

use std::borrow::Cow;

use anyhow::Result;
use regex::RegexBuilder;

use super::Event;
use crate::browser::command::Window;
use crate::tools::pager;

/// The part of a reply's limit that one page of text leaves for the lines round it.
const RESERVE: usize = 1200;

/// How many bytes one page holds in replies of at most `limit`.
pub fn page_size(limit: usize) -> usize {
    limit.saturating_sub(RESERVE).max(RESERVE)
}

/// A text to be paged. It is masked already, since a search or a page break must not split a secret.
#[derive(Debug, Clone)]
pub struct Passage {
    pub text: String,
    /// False if more follows that has not been read.
    pub complete: bool,
}

impl Passage {
    pub fn whole(text: String) -> Self {
        Self {
            text,
            complete: true,
        }
    }

    /// The lines that a search finds, with their context.
    #[must_use]
    pub fn narrowed(self, grep: Option<&str>) -> Self {
        match grep {
            Some(needle) => Self {
                text: pager::grep(&with_short_lines(&self.text, needle), needle).text,
                ..self
            },
            None => self,
        }
    }
}

/// Minified markup, and some prose, is one line of megabytes. Of such a line a search gets the parts round each match.
fn with_short_lines<'a>(text: &'a str, needle: &str) -> Cow<'a, str> {
    const LONGEST: usize = 8000;
    const AROUND: usize = 300;
    if text.lines().all(|line| line.len() <= LONGEST) {
        return text.into();
    }
    let Ok(literal) = RegexBuilder::new(&regex::escape(needle))
        .case_insensitive(true)
        .build()
    else {
        return text.into();
    };
    let mut lines = Vec::new();
    for line in text.lines() {
        if line.len() <= LONGEST || !literal.is_match(line) {
            lines.push(line.to_owned());
            continue;
        }
        // A snapshot's line starts with its role and ref.
        let start = &line[..line.floor_char_boundary(AROUND / 3)];
        let mut shown = 0;
        for found in literal.find_iter(line) {
            if found.end() > shown {
                let from = line.floor_char_boundary(found.start().saturating_sub(AROUND));
                shown = line.ceil_char_boundary(found.end() + AROUND);
                lines.push(format!("{start}…{}…", &line[from..shown]));
            }
        }
    }
    lines.join("\n").into()
}

/// Where a page stands among the others.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    pub page: usize,
    pub pages: usize,
    pub other_bytes: usize,
    /// False if there are more pages than have been counted.
    pub complete: bool,
}

/// One page of a passage that has been narrowed already.
pub fn page(verb: &'static str, passage: &Passage, window: &Window, size: usize) -> Result<Event> {
    if passage.text.trim().is_empty() {
        return Ok(match &window.grep {
            Some(needle) => Event::NothingMatches {
                needle: needle.clone(),
                complete: passage.complete,
            },
            None => Event::Empty(verb),
        });
    }
    let page = pager::page(&passage.text, window.page, size)?;
    let position = Position {
        page: window.page,
        pages: page.count,
        other_bytes: passage.text.len() - page.text.len(),
        complete: passage.complete,
    };
    Ok(Event::Text {
        verb,
        text: page.text.trim_end_matches('\n').to_owned(),
        position,
    })
}

#[cfg(test)]
mod tests {
    use super::Passage;

    #[test]
    fn a_match_in_a_very_long_line_comes_with_its_surroundings() {
        let line = format!(
            "{} the Needle is here {}",
            "é".repeat(500_000),
            "x".repeat(500_000)
        );
        let found = Passage::whole(format!("first\n{line}"))
            .narrowed(Some("needle"))
            .text;
        assert!(
            found.contains("the Needle is here") && found.len() < 1000,
            "{} bytes",
            found.len()
        );
    }
}
