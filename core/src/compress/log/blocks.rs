//! The diffs and tables inside a log, whose rows may look like noise and are not.

use std::ops::Range;

use super::bytes::Bytes;
use super::lines::Line;

pub fn find(lines: &[Line]) -> Vec<Range<usize>> {
    let (mut blocks, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let (head, rest) = (lines[at].message(), &lines[at + 1..]);
        let rows = hunk(head, rest).or_else(|| table(head, rest)).unwrap_or(0);
        if rows > 0 {
            blocks.push(at..at + 1 + rows);
        }
        at += 1 + rows;
    }
    blocks
}

/// How many lines belong to `@@ -1,3 +1,4 @@`. Its counts tell its context from the indented lines after it.
fn hunk(head: &[u8], rest: &[Line]) -> Option<usize> {
    let mut ranges = head.trim_ascii_start().strip_prefix(b"@@ -")?.fields();
    let mut length = || match ranges.next()?.split(|&byte| byte == b',').nth(1) {
        Some(count) => str::from_utf8(count).ok()?.parse::<usize>().ok(),
        None => Some(1),
    };
    let (mut old, mut new) = (length()?, length()?);
    let belongs = |line: &&Line| {
        let (in_old, in_new) = match line.message().get(head.indent()) {
            Some(b'-') => (1, 0),
            Some(b'+') => (0, 1),
            Some(b'\\') => (0, 0),
            Some(b' ') | None => (1, 1),
            Some(_) => return false,
        };
        let is_open = old > 0 || new > 0;
        (old, new) = (old.saturating_sub(in_old), new.saturating_sub(in_new));
        is_open
    };
    Some(rest.iter().take_while(belongs).count())
}

/// How many rows follow a rule such as `---+---` or heads such as `NAME  STATUS  AGE`.
fn table(head: &[u8], rest: &[Line]) -> Option<usize> {
    let head = head.trim_ascii();
    let is_row = |line: &&Line| {
        let row = line.output().trim_ascii();
        row.has("|") || row.windows(2).any(|pair| pair == b"  ")
    };
    (is_rule(head) || is_heads(head)).then(|| rest.iter().take_while(is_row).count())
}

fn is_rule(text: &[u8]) -> bool {
    let columns = text
        .split(|byte| b" +|:".contains(byte))
        .filter(|part| !part.is_empty());
    text.iter().all(|byte| b"- +|:".contains(byte)) && columns.count() > 1
}

fn is_heads(text: &[u8]) -> bool {
    text.iter()
        .all(|byte| byte.is_ascii_uppercase() || b" %-_/()".contains(byte))
        && text.fields().count() > 2
        && text.has("  ")
}
