//! What a line looks like, and whether a whole text is something other than a log.

use super::lines::{Bytes, Line};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Blank,
    /// The report of a test that passed.
    Passed,
    /// It has a time, a level, a counter or a bar, or says what is being done.
    Event,
    /// Source, a search hit, or a row of a listing or table. It is never left out.
    Data,
    /// The source that a compiler quotes, and its underlining.
    Excerpt,
    Plain,
}

pub fn forms(lines: &[Line]) -> Vec<Form> {
    let mut forms: Vec<_> = lines.iter().map(|line| form(&line.text)).collect();
    // In TAP, the block from `---` to `...` belongs to the test above it.
    for at in 1..lines.len() {
        if forms[at - 1] == Form::Passed && lines[at].text.trim_ascii() == b"---" {
            let end = lines[at..]
                .iter()
                .take(6)
                .position(|line| line.text.trim_ascii() == b"...");
            forms[at..at + end.map_or(0, |end| end + 1)].fill(Form::Passed);
        }
    }
    let mut in_hunk = false;
    for (line, form) in lines.iter().zip(&mut forms) {
        in_hunk = line.text.starts_with(b"@@ -")
            || (in_hunk && line.text.first().is_none_or(|byte| b" +-\\".contains(byte)));
        if in_hunk {
            *form = Form::Data;
        }
    }
    forms
}

fn form(line: &[u8]) -> Form {
    let text = line.trim_ascii();
    let Some(first) = text.fields().next() else {
        return Form::Blank;
    };
    if text.starts_with(b"{") {
        let logged = [
            "evel\":",
            "\"levelname\":",
            "\"severity\":",
            "\"lvl\":",
            "\"msg\":",
        ]
        .iter()
        .any(|key| text.has(key));
        return if logged { Form::Event } else { Form::Data };
    }
    if has_passed(text, first) {
        Form::Passed
    } else if is_excerpt(text, first) {
        Form::Excerpt
    } else if is_hit(line, first) {
        let diagnostic = [": error", ": warning", ": note"]
            .iter()
            .any(|kind| text.has(kind));
        if diagnostic { Form::Event } else { Form::Data }
    } else if is_listed(text, first) {
        Form::Data
    } else if has_time(text, first) || has_level(text) {
        Form::Event
    } else if is_source(text) {
        Form::Data
    } else if is_step(text, first) {
        Form::Event
    } else if is_row(text, first) {
        Form::Data
    } else {
        Form::Plain
    }
}

fn has_passed(text: &[u8], first: &[u8]) -> bool {
    const OPENINGS: &[&str] = &[
        "✓",
        "✔",
        "√",
        "ok ",
        "PASS ",
        "PASS:",
        "Passed ",
        "--- PASS",
        "[       OK ]",
        "[ RUN ",
        "# Subtest:",
    ];
    const GO_STEPS: &[&str] = &["=== RUN", "=== PAUSE", "=== CONT"];
    let is_dots = |field: &[u8]| field.iter().all(|&byte| byte == b'.');
    let mut last = text.fields().rev();
    let led_to = |verdict: &[u8], before: &[u8]| match verdict {
        b"ok" | b"OK" | b"PASS" => before.ends_with(b"..") || before.ends_with(b":"),
        b"passed" => before.starts_with(b"test"),
        b"." => before == b"=",
        _ => false,
    };
    let passed = text.starts_with_any(OPENINGS)
        || text.starts_with_any(GO_STEPS)
        || last
            .next()
            .zip(last.next())
            .is_some_and(|(verdict, before)| led_to(verdict, before))
        || text.has(" PASSED")
        || text.has(".   Passed ")
        || (text.starts_with(b"1..") && text[3..].digits() == text.len() - 3)
        || (text.len() > 8 && is_dots(text))
        || (text.ends_with(b"%]") && (is_dots(first) || text.fields().nth(1).is_some_and(is_dots)));
    passed
        && !["# SKIP", "# skip", "# TODO", "coverage:"]
            .iter()
            .any(|caveat| text.has(caveat))
}

/// `12 | code`, and the `|` and `= note:` lines under it.
fn is_excerpt(text: &[u8], first: &[u8]) -> bool {
    let margin =
        first == b"|" || (first.digits() == first.len() && text.fields().nth(1) == Some(b"|"));
    (margin
        && text.fields().filter(|field| *field == b"|").count() <= 2
        && !(first == b"|" && text.ends_with(b" |")))
        || text.starts_with_any(&["= note:", "= help:"])
}

/// `path:12:text`, `path:text` and `path-12-text`.
fn is_hit(line: &[u8], first: &[u8]) -> bool {
    let path = first.split(|&byte| byte == b':').next().unwrap_or(first);
    let extension = path.rsplit(|&byte| byte == b'.').next().unwrap_or(path);
    let letters = extension
        .iter()
        .take_while(|byte| byte.is_ascii_lowercase())
        .count();
    let after = &first[path.len() - extension.len() + letters..];
    let named = extension.len() < path.len() && (1..=5).contains(&letters) && line.indent() == 0;
    named && matches!(after, [b':', _, ..] | [b'-', b'0'..=b'9', ..])
}

/// A line of `ls -l` or of a tree.
fn is_listed(text: &[u8], first: &[u8]) -> bool {
    let mode = first.len() >= 10
        && first[1..10].iter().all(|byte| b"-rwxsStT".contains(byte))
        && first[1] == b'r';
    mode || ["├─", "└─", "+- ", "\\- ", "|-- ", "+-- ", "`-- "]
        .iter()
        .any(|branch| text.has(branch))
}

/// The start of a line, up to anything that makes what follows a value: a quote, a call or a tag.
fn head(text: &[u8], most: usize) -> &[u8] {
    let head = &text[..text.len().min(most)];
    &head[..head
        .iter()
        .position(|byte| matches!(byte, b'"' | b'\'' | b'(' | b'<'))
        .unwrap_or(head.len())]
}

fn has_level(text: &[u8]) -> bool {
    let is_level = |word: &[u8]| {
        matches!(
            word,
            b"INFO" | b"DEBUG" | b"TRACE" | b"WARN" | b"WARNING" | b"NOTICE" | b"ERROR" | b"LOG"
        )
    };
    head(text, 64)
        .split(|byte| matches!(byte, b' ' | b'\t' | b'[' | b']' | b':' | b'|'))
        .any(is_level)
        || text[..text.len().min(64)].has("level=")
        || text.starts_with_any(&[
            "[info]", "[debug]", "info ", "info:", "debug:", "warning:", "error:", "error[",
        ])
}

fn has_time(text: &[u8], first: &[u8]) -> bool {
    !is_key(first) && head(text, 100).windows(8).any(is_clock)
}

fn is_clock(text: &[u8]) -> bool {
    matches!(
        text,
        [
            _,
            b'0'..=b'9',
            b':',
            b'0'..=b'5',
            b'0'..=b'9',
            b':',
            b'0'..=b'6',
            b'0'..=b'9'
        ]
    )
}

fn is_key(field: &[u8]) -> bool {
    matches!(field, [name @ .., b':'] if name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)))
}

fn is_source(text: &[u8]) -> bool {
    const OPENINGS: &[&str] = &[
        "def ", "class ", "import ", "from ", "return ", "#include", "#define", "//", "func ",
    ];

    let assigns = matches!(text.fields().nth(1), Some(b"=" | b":=" | b"+="));
    let shaped = matches!(
        text,
        [.., b';' | b'{' | b'}' | b'(' | b'[' | b','] | [.., b')', b':'] | [b'<', .., b'>']
    );
    shaped || assigns || text.has(" // ") || text.starts_with_any(OPENINGS)
}

/// `Compiling x`, `[3/40] x`, `[ 12%] x`, `step 3 | loss 0.2`, or a bar with a number.
fn is_step(text: &[u8], first: &[u8]) -> bool {
    let word = first.strip_suffix(b":").unwrap_or(first);
    let verb = word.len() > 5 && word.iter().all(u8::is_ascii_alphabetic) && word.ends_with(b"ing");
    let counter = matches!(text, [b'[', rest @ ..] if rest.trim_ascii_start().digits() > 0 && !first.has(","));
    let bar = || {
        ["%|", ".....", "=>  ", "━━", "██", "####"]
            .iter()
            .any(|bar| text.has(bar))
    };
    let is_reading = |cell: &&[u8]| {
        let mut fields = cell.fields().map(|field| field[0]);
        matches!(
            (fields.next(), fields.next(), fields.next()),
            (Some(b'a'..=b'z'), Some(b'0'..=b'9'), None)
        )
    };
    let readings = text.split(|&byte| byte == b'|').filter(is_reading).count() > 1;
    (verb && first.len() < text.len())
        || counter
        || readings
        || (bar() && text.iter().any(u8::is_ascii_digit))
}

/// One name alone, `key: value`, or cells in columns.
fn is_row(text: &[u8], first: &[u8]) -> bool {
    let gap = |text: &[u8]| match text {
        [_, b'\t', _] => 2,
        [b' ', b' ', b'!'..=b'z' | 0x80..=0xff] | b" | " => 1,
        _ => 0,
    };
    let gaps: usize = text.windows(3).map(gap).sum();
    let fields = text.fields().take(4).count();
    let pair = (is_key(first) && fields == 2) || (first == b"-" && fields <= 3);
    (fields == 1 && text.is_ascii()) || pair || gaps >= 2
}

/// Whether the text as a whole is a diff, a page's elements, a table, or mostly data.
pub fn is_exact(lines: &[Line], forms: &[Form]) -> bool {
    let count = |test: fn(&[u8]) -> bool| lines.iter().filter(|line| test(&line.text)).count();
    let of_form = |wanted: Form| forms.iter().filter(|form| **form == wanted).count();
    let written = forms.len() - of_form(Form::Blank);
    let top: Vec<&[u8]> = lines
        .iter()
        .map(|line| &*line.text)
        .filter(|text| !text.is_empty())
        .take(200)
        .collect();
    of_form(Form::Data).max(numbered(lines)) * 5 > written * 3
        // Among many passing tests, a diff is the report of one that failed.
|| (count(|text| text.starts_with_any(&["diff --git ", "@@ -"])) > 0 && of_form(Form::Passed) * 4 < written)
|| count(|text| text.starts_with(b"< ")) * 5 > written
        || count(|text| text.has("[ref=e")) > 2
        || top.iter().take(3).any(|text| is_rule_under_heads(text))
        || top.first().is_some_and(|text| is_heads(text))
        || b",;\t|".iter().any(|&delimiter| is_delimited(&top, delimiter))
}

/// How many lines go on from the one before with a higher `12:` or `12<tab>`, as the lines of a file are numbered.
fn numbered(lines: &[Line]) -> usize {
    let numbers = lines.iter().map(|line| {
        let text = line.text.trim_ascii_start();
        let (number, rest) = text.split_at(text.digits());
        rest.starts_with_any(&[":", "\t", "→"])
            .then_some((number.len(), number))
    });
    numbers
        .clone()
        .zip(numbers.skip(1))
        .filter(|(before, number)| before.is_some() && before < number)
        .count()
}

fn is_rule_under_heads(text: &[u8]) -> bool {
    let dashes = text
        .split(|byte| b" +|:".contains(byte))
        .filter(|part| !part.is_empty());
    dashes.clone().count() > 1 && dashes.flatten().all(|&byte| byte == b'-')
}

fn is_heads(text: &[u8]) -> bool {
    text.fields().count() > 2
        && text.has("  ")
        && text
            .iter()
            .all(|b| b.is_ascii_uppercase() || b" %-_/()".contains(b))
}

fn is_delimited(top: &[&[u8]], delimiter: u8) -> bool {
    let Some(first) = top.first().filter(|first| !first.starts_with(b"{")) else {
        return false;
    };
    if delimiter == b'\t' && (has_level(first) || top.iter().any(|text| form(text) == Form::Passed))
    {
        return false;
    }
    let cells = |text: &[u8]| {
        let (mut quoted, mut cells, mut spaces) = (false, 1, 0);
        for (at, &byte) in text.iter().enumerate() {
            quoted ^= byte == b'"';
            spaces += usize::from(byte == b' ' && !quoted);
            let milliseconds =
                || at >= 8 && is_clock(&text[at - 8..at]) && text.get(at + 4) == Some(&b' ');
            cells += usize::from(
                byte == delimiter && !quoted && text.get(at + 1) != Some(&b' ') && !milliseconds(),
            );
        }
        (cells, spaces)
    };
    let (columns, spaces) = cells(first);
    columns > 1
        && spaces <= 3 * columns
        && top.iter().filter(|it| cells(it).0 == columns).count() * 3 > top.len() * 2
}
