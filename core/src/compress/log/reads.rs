//! Whether a whole text is a file, a search, a listing or a diff, where no command has said so.

use std::fmt;

use super::bytes::Bytes;
use super::form::Form;
use super::lines::Line;
use super::mark::Mark;

/// The text is judged by about this many lines, spread evenly.
const SAMPLE: usize = 300;
/// They come in runs of this many, since single lines at a fixed step can all be the same line of a repeated block.
const RUN: usize = 12;

/// A text that is neither folded nor ranked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Read {
    Binary,
    Diff,
    Listing,
    Page,
    Search,
    Source,
}

impl fmt::Display for Read {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Binary => "binary data",
            Self::Diff => "a diff",
            Self::Listing => "a listing of files",
            Self::Page => "a page's elements",
            Self::Search => "a search or a file with numbered lines",
            Self::Source => "source code",
        })
    }
}

pub fn recognise(lines: &[Line], forms: &[Form], marks: &[Mark]) -> Option<Read> {
    let step = lines.len() / SAMPLE + 1;
    let sample: Vec<&[u8]> = lines
        .chunks(RUN)
        .step_by(step)
        .flatten()
        .map(|line| line.text.head(400))
        .filter(|text| !text.trim_ascii().is_empty())
        .collect();
    // A log may hold much of any of these, but it ends in something else.
    let ending = || {
        lines
            .iter()
            .rev()
            .map(|line| &*line.text)
            .filter(|text| !text.is_empty())
            .take(3)
    };
    let share = |test: fn(&[u8]) -> bool| {
        sample.iter().filter(|text| test(text)).count() * 100 / sample.len().max(1)
    };
    let is_all = |test: fn(&[u8]) -> bool| share(test) > 60 && ending().any(test);
    let first = sample.first()?;
    if share(is_binary) > 50 {
        Some(Read::Binary)
    } else if opens_diff(first) && share(is_in_diff) > 60 {
        Some(Read::Diff)
    } else if share(|text| text.has("[ref=e")) > 10 {
        Some(Read::Page)
    } else if is_all(is_hit) || is_numbered(&sample) {
        Some(Read::Search)
    } else if is_all(is_listed) {
        Some(Read::Listing)
    } else {
        let has_tests = forms.iter().filter(|form| form.is_test()).count() * 10 > forms.len();
        let opens_as_source = !has_tests && lines.iter().take(30).any(|line| is_source(&line.text));
        (opens_as_source && share(is_source) > 40 && !ends_in_verdict(lines, marks))
            .then_some(Read::Source)
    }
}

/// A run that has dumped much code or data still ends with a sentence about its failure.
fn ends_in_verdict(lines: &[Line], marks: &[Mark]) -> bool {
    let is_sentence =
        |text: &[u8]| text.indent() == 0 && text.fields().count() > 3 && !is_source(text);
    let mut ending = lines.iter().zip(marks).rev().take(5);
    ending.any(|(line, &mark)| mark >= Mark::Error && is_sentence(line.message()))
}

fn is_binary(text: &[u8]) -> bool {
    let control = text
        .iter()
        .filter(|&&byte| byte < 8 || (14..27).contains(&byte));
    control.count() * 25 > text.len()
}

fn opens_diff(text: &[u8]) -> bool {
    let is_range = text.digits() > 0
        && text
            .iter()
            .all(|byte| byte.is_ascii_digit() || b",acd".contains(byte));
    is_range
        || text.starts_with_any(&[
            "diff ", "--- ", "@@ -", "commit ", "Index: ", "From ", "Only in ",
        ])
}

fn is_in_diff(text: &[u8]) -> bool {
    text.starts_with_any(&[" ", "+", "-", "<", ">", "@@", "diff ", "index "])
}

/// Whether most lines go on from the one before with a higher `12:` or `12<tab>`.
fn is_numbered(sample: &[&[u8]]) -> bool {
    let numbers = sample.iter().map(|line| {
        let text = line.trim_ascii_start();
        let (number, rest) = text.split_at(text.digits());
        rest.starts_with_any(&[":", "\t", "→"])
            .then_some((number.len(), number))
    });
    let pairs = numbers.clone().zip(numbers.skip(1));
    pairs
        .filter(|(before, number)| before.is_some() && before < number)
        .count()
        * 5
        > sample.len() * 3
}

/// `path:12:text`, `path:text` and `path-12-text`, but not a compiler's `path:12:5: text`.
fn is_hit(line: &[u8]) -> bool {
    let first = &line[..line.span(|byte| !byte.is_ascii_whitespace())];
    let path = &first[..first.span(|byte| byte != b':')];
    let Some(dot) = path.iter().rposition(|&byte| byte == b'.') else {
        return first == b"--" || (path.has("/") && first[path.len()..].fits(":#*:*"));
    };
    let letters = path[dot + 1..].span(|byte| byte.is_ascii_lowercase());
    let after = &first[dot + 1 + letters..];
    let is_diagnostic = after.fits(":#*:#*:")
        || [": error", ": warning", ": note"]
            .iter()
            .any(|kind| line.has(kind));
    (1..=5).contains(&letters)
        && matches!(after, [b':', _, ..] | [b'-', b'0'..=b'9', ..])
        && !is_diagnostic
}

/// A line of `ls -l`, of `find` or of a tree.
fn is_listed(text: &[u8]) -> bool {
    let mode = text
        .get(1..10)
        .is_some_and(|mode| mode[0] == b'r' && mode.iter().all(|byte| b"-rwxsStT".contains(byte)));
    let is_path = text.starts_with_any(&["./", "/"]) && !text.has(" ");
    mode || is_path
        || ["├── ", "└── ", "|-- ", "`-- "]
            .iter()
            .any(|branch| text.has(branch))
}

fn is_source(text: &[u8]) -> bool {
    const OPENINGS: &[&str] = &[
        "def ", "class ", "import ", "from ", "return ", "#include", "#define", "//", "func ",
        "if ", "self.",
    ];
    let text = text.trim_ascii();
    let assigns = matches!(text.fields().nth(1), Some(b"=" | b":=" | b"+="));
    let is_logged = text.starts_with(b"{\"");
    let shaped = matches!(
        text,
        [.., b';' | b'{' | b'}' | b'(' | b'[' | b','] | [.., b')', b':'] | [b'<', .., b'>']
    );
    !is_logged && (shaped || assigns || text.starts_with_any(OPENINGS))
}
