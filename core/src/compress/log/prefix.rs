//! What stands before a line's message, and hides its form: a runner's label, a time, a level, a tag.

use super::bytes::Bytes;
use super::{clock, level};

/// No prefix is looked for beyond this.
const REACH: usize = 240;
/// How far into a date its clock may be, as in `[Wed Jan 02 10:00:00`.
const DATE_BYTES: usize = 32;

/// The length of the prefix that a CI service, Compose, Docker's builder or a task runner has put before the line.
pub fn runner(line: &[u8]) -> usize {
    let line = line.head(REACH);
    let stamp = ci_stamp(line).unwrap_or(0);
    stamp + label(&line[stamp..]).unwrap_or(0)
}

/// GitHub and Azure count in tenths of a microsecond. `gh` puts the job and the step first.
fn ci_stamp(line: &[u8]) -> Option<usize> {
    const STAMP: &str = "####-##-##T##:##:##.#######Z";
    let column = memchr::memchr_iter(b'\t', line).nth(1).map(|tab| tab + 1);
    let stamp_end = |start: usize| {
        let start = start + line[start..].head(3).span(|byte| !byte.is_ascii());
        let end = start + STAMP.len();
        let is_stamp = line.get(end - 1) == Some(&b'Z') && line[start..end].fits(STAMP);
        is_stamp.then(|| past_space(line, end))
    };
    stamp_end(0).or_else(|| stamp_end(column?))
}

/// `web-1  | `, `#8 12.34 ` or `shop:test: `.
fn label(line: &[u8]) -> Option<usize> {
    let (name, rest) = line.split_at(line.span(|byte| byte != b' '));
    let is_name = name.first()?.is_ascii_alphabetic() || name[0] == b'@';
    let end = if name.fits("##*") && name[0] == b'#' {
        let seconds = rest.fields().next().filter(|it| it.fits("#*.#*"));
        name.len() + seconds.map_or(0, |seconds| 1 + seconds.len())
    } else if is_name && rest.trim_ascii_start().starts_with(b"|") {
        level::named(name)
            .is_none()
            .then(|| name.len() + rest.indent() + 1)?
    } else if is_name && name.fits("*:*:") && !name.fits("*:#*") {
        name.len()
    } else {
        return None;
    };
    Some(past_space(line, end))
}

/// The length of the times, levels, counters and `[tags]` that the program's own line opens with.
pub fn heading(output: &[u8]) -> usize {
    let output = output.head(REACH);
    let mut at = 0;
    while let Some(length) = time(&output[at..]).or_else(|| tag(&output[at..])) {
        at = past_space(output, at + length);
    }
    at
}

/// A clock, with the date before it.
fn time(text: &[u8]) -> Option<usize> {
    let clock = clock::find(text.head(DATE_BYTES))?;
    let is_short = |word: &[u8]| word.len() <= "Wed".len();
    let is_date = text[..clock]
        .split(|byte| !byte.is_ascii_alphabetic())
        .all(is_short);
    (is_date && text.indent() == 0)
        .then(|| clock + text[clock..].span(|byte| !byte.is_ascii_whitespace()))
}

/// `[main]`, `[ 12%]`, `[3/40]` or `INFO:`.
fn tag(text: &[u8]) -> Option<usize> {
    if let [b'[', inside @ ..] = text {
        let end = memchr::memchr(b']', inside.head(40))?;
        let ends_field = inside.get(end + 1).is_none_or(u8::is_ascii_whitespace);
        return (ends_field && inside[..end].fields().count() == 1).then_some(end + 2);
    }
    let word = &text[..text.head(10).span(|byte| !byte.is_ascii_whitespace())];
    let name = word.strip_suffix(b":").unwrap_or(word);
    let is_level = name.first()?.is_ascii_uppercase() && level::named(name).is_some();
    is_level.then_some(word.len())
}

/// Only one space belongs to a prefix. Any more are the message's indent.
fn past_space(line: &[u8], end: usize) -> usize {
    (end + usize::from(matches!(line.get(end), Some(b' ' | b'\t')))).min(line.len())
}

#[cfg(test)]
mod tests {
    use super::{heading, runner};

    #[test]
    fn the_message_is_found_behind_any_prefix() {
        for prefix in [
            "",
            "test (3.11)\tRun the tests\t2030-01-01T10:00:00.1234567Z ",
            "2030-01-01T10:00:00.1234567Z web-1  | ",
            "#12 3.456 ",
            "@shop/web:test: ",
            "[2030-01-01T10:00:00.123Z] ",
            "Jan 02 10:00:00 INFO [main] ",
            "[gw0] [ 12%] ",
        ] {
            let line = format!("{prefix}  at main.rs:1: 2 | 3");
            let output = &line.as_bytes()[runner(line.as_bytes())..];
            assert_eq!(
                &output[heading(output)..],
                b"  at main.rs:1: 2 | 3",
                "{prefix}"
            );
        }
    }
}
