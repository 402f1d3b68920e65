//! Pages and search for text too large for one reply. Both take time linear in the text.

mod search;

use std::ops::Range;

pub use self::search::matching;

/// A longer line counts as several, so that it can be read by line number too.
pub const LINE_BYTES: usize = 4096;

/// A row of at most this many lines and bytes is shown whole around a match.
const SMALL_LINES: usize = 16;
const SMALL_BYTES: usize = 800;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Page<'a> {
    pub text: &'a str,
    /// How many pages the whole text has; at least one.
    pub count: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("There is no page {number}: the pages are 1 to {count}.")]
pub struct OutOfRange {
    pub number: usize,
    pub count: usize,
}

/// Page `number`, counted from 1. Pages end at line ends, unless one line alone is longer than `limit` bytes.
pub fn page(text: &str, number: usize, limit: usize) -> Result<Page<'_>, OutOfRange> {
    let (mut rest, mut count, mut wanted) = (text, 0, None);
    while count == 0 || !rest.is_empty() {
        let (this, after) = rest.split_at(first_page(rest.as_bytes(), limit).len());
        count += 1;
        if count == number {
            wanted = Some(this);
        }
        rest = after;
    }
    wanted
        .map(|text| Page { text, count })
        .ok_or(OutOfRange { number, count })
}

/// The whole lines that fit in `limit` bytes; else the whole characters that do; else one character.
pub fn first_page(text: &[u8], limit: usize) -> &[u8] {
    if text.len() <= limit {
        return text;
    }
    let starts_character = |&at: &usize| text.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
    let end = memchr::memrchr(b'\n', &text[..limit])
        .map(|newline| newline + 1)
        .or_else(|| (limit.saturating_sub(3).max(1)..=limit).rfind(starts_character))
        .or_else(|| (1..=4).find(starts_character).filter(|_| limit < 4))
        .unwrap_or(limit.max(1));
    &text[..end]
}

/// The lines as they are numbered, each with its line end. Together they are `text`, which need not be UTF-8.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    std::iter::from_fn(move || {
        let near = &text[..text.len().min(LINE_BYTES)];
        let end = memchr::memchr(b'\n', near)
            .map_or_else(|| first_page(text, LINE_BYTES).len(), |newline| newline + 1);
        let line;
        (line, text) = text.split_at(end);
        (!line.is_empty()).then_some(line)
    })
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    /// The lines shown, in their order, each with its line end.
    pub text: String,
    /// How many lines match.
    pub matches: usize,
}

/// The lines that [`matching`] finds. In an indented tree each comes with its ancestors
/// and with the small row that it is part of, so that one of many alike can be told from the rest and acted on.
pub fn grep(tree: &str, needle: &str) -> Found {
    let lines = outline(tree);
    let mut shown = vec![false; lines.len()];
    let found = matching(lines.iter().map(|line| line.text.as_bytes()), needle);
    let matches = found.len();
    for index in found {
        let context = context(&lines, index);
        // A line that is shown has its ancestors shown, so each is climbed once.
        let mut above = lines[context.start].parent;
        while let Some(ancestor) = above.filter(|&ancestor| !shown[ancestor]) {
            shown[ancestor] = true;
            above = lines[ancestor].parent;
        }
        shown[context].fill(true);
    }
    let text = lines
        .iter()
        .zip(shown)
        .filter(|(_, shown)| *shown)
        .flat_map(|(line, _)| [line.text, "\n"])
        .collect();
    Found { text, matches }
}

struct Line<'a> {
    text: &'a str,
    parent: Option<usize>,
    /// The index of the first line that is not under this one.
    end: usize,
}

fn outline(tree: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<_> = tree
        .lines()
        .map(|text| Line {
            text,
            parent: None,
            end: 0,
        })
        .collect();
    let mut open: Vec<(usize, usize)> = Vec::new();
    for index in 0..lines.len() {
        let depth = lines[index]
            .text
            .bytes()
            .take_while(|byte| matches!(byte, b' ' | b'\t'))
            .count();
        while let Some((closed, _)) = open.pop_if(|(_, above)| *above >= depth) {
            lines[closed].end = index;
        }
        lines[index].parent = open.last().map(|&(parent, _)| parent);
        open.push((index, depth));
    }
    for (index, _) in open {
        lines[index].end = lines.len();
    }
    lines
}

/// The nearest small row around a line; else the line with what is under it, if that is small; else the line.
fn context(lines: &[Line], index: usize) -> Range<usize> {
    let subtree = |at: usize| at..lines[at].end;
    let is_small = |at: &usize| {
        subtree(*at).len() <= SMALL_LINES
            && lines[subtree(*at)]
                .iter()
                .map(|line| line.text.trim_start().len())
                .sum::<usize>()
                <= SMALL_BYTES
    };
    let small = || std::iter::successors(Some(index), |&at| lines[at].parent).take_while(is_small);
    let chosen = small()
        .find(|&at| is_row(lines[at].text))
        .or_else(|| small().next());
    chosen.map_or(index..index + 1, subtree)
}

/// Whether the role, which follows a dash in a browser's tree and an index in a desktop's, is that of a repeated unit.
fn is_row(line: &str) -> bool {
    const ROLES: [&str; 8] = [
        "row",
        "listitem",
        "list item",
        "table row",
        "outline row",
        "treeitem",
        "article",
        "LayoutTableRow",
    ];
    let role = line.trim_start_matches(|c: char| !c.is_alphabetic());
    ROLES
        .iter()
        .filter_map(|name| role.strip_prefix(name))
        .any(|rest| !rest.starts_with(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn table(rows: usize) -> String {
        (0..rows).fold("- main\n  - table\n".to_owned(), |mut tree, row| {
            let _ = write!(
                tree,
                "    - row\n      - cell \"Order {row}.\"\n      - cell\n"
            );
            let _ = writeln!(tree, "        - button \"Delete\" [ref=e{row}]");
            tree
        })
    }

    #[test]
    fn a_match_in_a_cell_brings_its_row_and_ancestors_only() {
        let found = grep(&table(5000), "ORDER 4999.");
        let row = "    - row\n      - cell \"Order 4999.\"\n      - cell\n        - button \"Delete\" [ref=e4999]\n";
        assert_eq!(
            found,
            Found {
                text: format!("- main\n  - table\n{row}"),
                matches: 1
            }
        );
    }

    #[test]
    fn a_desktop_row_is_a_row_and_a_rowgroup_is_not() {
        let tree = "0 frame\n\t1 list item\n\t\t2 label Milk\n\t\t3 button Buy\n\t4 rowgroup\n\t\t5 Tea\n\t\t6 Jam\n";
        assert_eq!(
            grep(tree, "milk").text,
            "0 frame\n\t1 list item\n\t\t2 label Milk\n\t\t3 button Buy\n"
        );
        assert_eq!(grep(tree, "tea").text, "0 frame\n\t4 rowgroup\n\t\t5 Tea\n");
    }

    #[test]
    fn case_is_ignored_beyond_ascii_and_the_needle_is_literal() {
        for (line, needle) in [
            ("Straße", "STRASSE"),
            ("ΟΔΟΣ", "οδος"),
            ("İzmir", "izmir"),
            ("a.*[b", ".*["),
        ] {
            assert_eq!(
                grep(&format!("other\n{line}"), needle),
                Found {
                    text: format!("{line}\n"),
                    matches: 1
                }
            );
        }
    }

    #[test]
    fn a_page_out_of_range_names_the_range() {
        assert_eq!(page("", 1, 10), Ok(Page { text: "", count: 1 }));
        assert_eq!(
            page("ab\ncd\nef", 1, 7),
            Ok(Page {
                text: "ab\ncd\n",
                count: 2
            })
        );
        assert_eq!(
            page("a\nb\n", 3, 2).unwrap_err().to_string(),
            "There is no page 3: the pages are 1 to 2."
        );
        assert!(page("a", 0, 2).is_err());
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        let text = "語".repeat(LINE_BYTES) + "\nend";
        let pieces: Vec<_> = lines(text.as_bytes())
            .map(|line| str::from_utf8(line).unwrap())
            .collect();
        assert_eq!((pieces.len(), pieces.concat()), (5, text));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn pages_add_up_to_the_text_and_fit(text in "[ab é語🦀\r\n]{0,200}", limit in 4_usize..40) {
            let count = page(&text, 1, limit).unwrap().count;
            let pages: Vec<_> = (1..=count).map(|number| page(&text, number, limit).unwrap().text).collect();
            prop_assert!(pages.iter().all(|page| page.len() <= limit));
            prop_assert_eq!(pages.concat(), text);
        }

        #[test]
        fn grep_shows_every_match_once_and_in_order(
            shape in prop::collection::vec((0_usize..5, "row|cell|needle"), 0..60),
        ) {
            let lines: Vec<_> =
                shape.iter().enumerate().map(|(n, (depth, role))| format!("{}- {role} {n}", " ".repeat(*depth))).collect();
            let found = grep(&lines.join("\n"), "needle");
            let mut rest = lines.iter();
            prop_assert!(found.text.lines().all(|shown| rest.any(|line| line == shown)));
            prop_assert_eq!(found.matches, shape.iter().filter(|(_, role)| role == "needle").count());
            prop_assert_eq!(found.text.matches("needle").count(), found.matches);
        }
    }
}
