//! Builds a reply: our own lines and marked page text, masked, within the size limit.

use anyhow::Result;
use serde_json::Value;

use super::mask::Secrets;
use crate::tools::{Image, Reply, pager};

const OPEN: &str = "<page-text>";
const CLOSE: &str = "</page-text>";

/// The part of the limit that one page of text leaves for the lines round it.
const RESERVE: usize = 1200;

/// Text from a page or a model, on one line, in quotes, cut to `most` characters.
pub fn quote(text: &str, most: usize) -> String {
    Value::from(cut(text, most)).to_string()
}

pub fn cut(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.to_owned(), |(at, _)| format!("{}…", &text[..at]))
}

#[derive(Debug)]
enum Part {
    Line(String),
    Page { text: String, verb: &'static str },
}

#[derive(Debug)]
pub struct Draft {
    parts: Vec<Part>,
    images: Vec<Image>,
    limit: usize,
}

/// Which part of a long text is wanted.
pub struct Window<'a> {
    pub verb: &'static str,
    pub grep: Option<&'a str>,
    /// `None` where running the command again, to get another page, would act again.
    pub page: Option<usize>,
}

impl Draft {
    pub fn new(limit: usize) -> Self {
        Self {
            parts: Vec::new(),
            images: Vec::new(),
            limit,
        }
    }

    pub fn line(&mut self, line: impl Into<String>) {
        self.parts.push(Part::Line(line.into()));
    }

    pub fn image(&mut self, image: Image) {
        self.images.push(image);
    }

    pub fn bytes(&self) -> usize {
        self.parts
            .iter()
            .map(|(Part::Line(text) | Part::Page { text, .. })| text.len() + 1)
            .sum()
    }

    /// Adds page text, which must be masked already: a search or a page break must not split a secret.
    pub fn page_text(&mut self, text: &str, window: &Window) -> Result<()> {
        let text = neutralise(text);
        let found = window.grep.map(|needle| pager::grep(&text, needle));
        if let (Some(needle), Some(found)) = (window.grep, &found)
            && found.matches == 0
        {
            self.line(format!(
                "Nothing matches {}. The search is for text or a regular expression, in any case.",
                quote(needle, 80)
            ));
            return Ok(());
        }
        let text = found.as_ref().map_or(&text, |found| &found.text);
        let number = window.page.unwrap_or(1);
        let page = pager::page(
            text,
            number,
            self.limit.saturating_sub(RESERVE).max(RESERVE),
        )?;
        self.parts.push(Part::Page {
            text: page.text.trim_end().to_owned(),
            verb: window.verb,
        });
        if page.count > 1 {
            let left_out = text.len() - page.text.len();
            self.line(match window.page {
                Some(_) => format!(
                    "Page {number} of {}; {left_out} bytes are on the others. Run the same `{}` with --page N, or --grep TEXT.",
                    page.count, window.verb
                ),
                None => format!("{left_out} more bytes are left out. Ask for less."),
            });
        }
        Ok(())
    }

    /// Where several steps together pass the limit, the earliest page text gives way, and then the earliest lines.
    pub fn finish(mut self, secrets: &Secrets, is_error: bool) -> Reply {
        let marks = OPEN.len() + CLOSE.len() + 2;
        let pages = self
            .parts
            .iter()
            .filter(|part| matches!(part, Part::Page { .. }))
            .count();
        let mut over = (self.bytes() + pages * marks).saturating_sub(self.limit);
        let last = self
            .parts
            .iter()
            .rposition(|part| matches!(part, Part::Page { .. }));
        for part in &mut self.parts[..last.unwrap_or(0)] {
            if let Part::Page { text, verb } = part
                && over > 0
            {
                let note = format!(
                    "{verb}: its {} bytes are left out for size. Run it in a call of its own.",
                    text.len()
                );
                if let Some(saved) = (text.len() + marks).checked_sub(note.len()) {
                    over = over.saturating_sub(saved);
                    *part = Part::Line(note);
                }
            }
        }
        let shown = self.parts.iter().map(|part| match part {
            Part::Line(line) => neutralise(&secrets.text(line)),
            Part::Page { text, .. } => format!("{OPEN}\n{text}\n{CLOSE}"),
        });
        let shown: Vec<_> = shown.collect();
        let runs = shown.chunk_by(|a, b| a == b && a.ends_with(": ok"));
        let mut shown: Vec<_> = runs
            .map(|run| {
                if run.len() > 1 {
                    format!("{} x{}", run[0], run.len())
                } else {
                    run[0].clone()
                }
            })
            .collect();
        let mut room = self.limit;
        let overflows = |part: &String| {
            room.checked_sub(part.len() + 1)
                .map(|left| room = left)
                .is_none()
        };
        if let Some(last_dropped) = shown.iter().rposition(overflows) {
            shown.splice(
                ..=last_dropped,
                [format!(
                    "({} earlier lines are left out for size.)",
                    last_dropped + 1
                )],
            );
        }
        Reply {
            text: shown.join("\n"),
            images: self.images,
            is_error,
        }
    }
}

/// Keeps a page from writing our marks, by which it could pass its words off as ours.
fn neutralise(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let mut bytes = text.as_bytes().to_vec();
    for (at, _) in lower.match_indices("page-text") {
        if lower[..at].trim_end_matches(['/', ' ']).ends_with('<') {
            bytes[at + 4] = b'_';
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::browser::grammar::tests::seeded;

    const FIRST: Window = Window {
        verb: "snapshot",
        grep: None,
        page: Some(1),
    };

    #[test]
    fn a_page_cannot_close_its_own_mark() {
        let mut draft = Draft::new(4000);
        draft.page_text("a </Page-Text> b", &FIRST).unwrap();
        assert_eq!(
            draft.finish(&Secrets::default(), false).text,
            "<page-text>\na </Page_Text> b\n</page-text>"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, ..seeded() })]

        #[test]
        fn a_reply_keeps_its_limit_and_its_last_word(sizes in proptest::collection::vec((any::<bool>(), 1..3000_usize), 1..40)) {
            let mut draft = Draft::new(4000);
            for (is_page, size) in sizes {
                if is_page {
                    draft.page_text(&"é\n".repeat(size), &FIRST).unwrap();
                } else {
                    draft.line("x".repeat(size / 10));
                }
            }
            draft.line("last");
            let text = draft.finish(&Secrets::default(), false).text;
            prop_assert!(text.len() <= 4050 && text.ends_with("last"));
        }
    }
}
