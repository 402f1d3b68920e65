//! The part of a long text that a command asks for.

use anyhow::Result;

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
                text: pager::grep(&self.text, needle).text,
                ..self
            },
            None => self,
        }
    }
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
