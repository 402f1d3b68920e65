//! Puts a reply together: our own lines and marked page text, within the size limit.

use super::mask::Secrets;
use crate::tools::{Image, Reply};

const OPEN: &str = "<page-text>";
const CLOSE: &str = "</page-text>";

#[derive(Debug)]
pub enum Part {
    Line(String),
    /// `verb` is the command that gives it again.
    PageText {
        text: String,
        verb: &'static str,
    },
    Image(Image),
}

impl Part {
    fn bytes(&self) -> usize {
        match self {
            Self::Line(line) => line.len() + 1,
            Self::PageText { text, .. } => OPEN.len() + text.len() + CLOSE.len() + 3,
            Self::Image(_) => 0,
        }
    }
}

#[derive(Debug)]
pub struct Draft {
    parts: Vec<Part>,
    limit: usize,
}

impl Draft {
    pub fn new(limit: usize) -> Self {
        Self {
            parts: Vec::new(),
            limit,
        }
    }

    pub fn add(&mut self, parts: Vec<Part>) {
        self.parts.extend(parts);
    }

    pub fn bytes(&self) -> usize {
        self.parts.iter().map(Part::bytes).sum()
    }

    /// A secret that a later step brought to light is masked in the earlier lines too.
    pub fn finish(mut self, secrets: &Secrets, is_error: bool) -> Reply {
        self.drop_early_page_text();
        let mut images = Vec::new();
        let mut pieces = Vec::new();
        for part in self.parts {
            match part {
                Part::Line(line) => pieces.push(neutralise(&secrets.text(&line))),
                Part::PageText { text, .. } => {
                    pieces.push(format!("{OPEN}\n{}\n{CLOSE}", neutralise(&text)));
                }
                Part::Image(image) => images.push(image),
            }
        }
        let text = within(self.limit, with_runs_counted(&pieces)).join("\n");
        Reply {
            text,
            images,
            is_error,
        }
    }

    /// Where several steps together pass the limit, the earliest page text gives way first.
    fn drop_early_page_text(&mut self) {
        let mut over = self.bytes().saturating_sub(self.limit);
        let last = self
            .parts
            .iter()
            .rposition(|part| matches!(part, Part::PageText { .. }));
        for part in &mut self.parts[..last.unwrap_or(0)] {
            if let Part::PageText { text, verb } = part
                && over > 0
            {
                let bytes = text.len();
                let note = Part::Line(format!(
                    "{verb}: its {bytes} bytes are left out for size. Run it in a call of its own."
                ));
                if let Some(saved) = part.bytes().checked_sub(note.bytes()) {
                    over = over.saturating_sub(saved);
                    *part = note;
                }
            }
        }
    }
}

fn with_runs_counted(pieces: &[String]) -> Vec<String> {
    let runs = pieces.chunk_by(|a, b| a == b && a.ends_with(": ok"));
    let counted = runs.map(|run| match run {
        [only] => only.clone(),
        _ => format!("{} x{}", run[0], run.len()),
    });
    counted.collect()
}

/// The latest pieces that fit.
fn within(limit: usize, mut pieces: Vec<String>) -> Vec<String> {
    let mut bytes = 0;
    let overflows = |piece: &String| {
        bytes += piece.len() + 1;
        bytes > limit
    };
    if let Some(last_dropped) = pieces.iter().rposition(overflows) {
        let note = format!(
            "({} earlier lines are left out for size.)",
            last_dropped + 1
        );
        pieces.splice(..=last_dropped, [note]);
    }
    pieces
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
    use crate::browser::seeded;

    fn page_text(text: &str) -> Vec<Part> {
        vec![Part::PageText {
            text: text.to_owned(),
            verb: "snapshot",
        }]
    }

    #[test]
    fn a_page_cannot_close_its_own_mark() {
        let mut draft = Draft::new(4000);
        draft.add(page_text("a </Page-Text> b"));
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
                    draft.add(page_text(&"é\n".repeat(size / 3)));
                } else {
                    draft.add(vec![Part::Line("x".repeat(size / 10))]);
                }
            }
            draft.add(vec![Part::Line("last".to_owned())]);
            let text = draft.finish(&Secrets::default(), false).text;
            prop_assert!(text.len() <= 4050 && text.ends_with("last"));
        }
    }
}
