//! Output as a terminal would have shown it: lines and progress frames, without escapes.

use std::borrow::Cow;

use memchr::{memchr, memchr2};

use crate::tools::pager;

const ESC: u8 = 0x1b;

#[derive(Debug)]
pub struct Line<'a> {
    pub text: Cow<'a, [u8]>,
    /// The row of the original where it starts, from 1.
    pub row: usize,
    /// It is a frame that the next one was drawn over.
    pub overwritten: bool,
}

pub fn split(text: &[u8]) -> Vec<Line<'_>> {
    let (mut lines, mut row) = (Vec::new(), 1);
    for raw in text.split_inclusive(|&byte| byte == b'\n') {
        let line = raw.strip_suffix(b"\n").unwrap_or(raw);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        if memchr2(ESC, b'\r', line).is_none() {
            lines.push(Line {
                text: line.into(),
                row,
                overwritten: false,
            });
        } else {
            let plain = without_escapes(line);
            let mut frames = plain
                .split(|&byte| byte == b'\r')
                .filter(|frame| !frame.trim_ascii().is_empty());
            let last = frames.next_back().unwrap_or_default();
            lines.extend(frames.map(|frame| Line {
                text: frame.to_vec().into(),
                row,
                overwritten: true,
            }));
            lines.push(Line {
                text: last.to_vec().into(),
                row,
                overwritten: false,
            });
        }
        row += pager::lines(raw).count();
    }
    lines
}

/// Drops colours, cursor moves and links. A move to the first column becomes the carriage return that it stands for.
fn without_escapes(mut rest: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(rest.len());
    while let Some(at) = memchr(ESC, rest) {
        plain.extend_from_slice(&rest[..at]);
        rest = match &rest[at + 1..] {
            [b'[', tail @ ..] => {
                let (parameters, tail) = tail.split_at(
                    tail.iter()
                        .take_while(|b| (0x20..0x40).contains(*b))
                        .count(),
                );
                if tail.first() == Some(&b'G') && matches!(parameters, b"" | b"0" | b"1") {
                    plain.push(b'\r');
                }
                &tail[usize::from(tail.first().is_some_and(|byte| (0x40..0x7f).contains(byte)))..]
            }
            [b']', tail @ ..] => match memchr2(0x07, ESC, tail) {
                Some(end) => &tail[end + usize::from(tail[end] != ESC)..],
                None => tail,
            },
            [b'(' | b')', b'0' | b'B', tail @ ..]
            | [b'\\' | b'7' | b'8' | b'=' | b'>' | b'M', tail @ ..]
            | tail => tail,
        };
    }
    plain.extend_from_slice(rest);
    plain
}

/// The searches that the rules make in a line, which need not be UTF-8.
pub trait Bytes {
    fn has(&self, needle: &str) -> bool;
    fn starts_with_any(&self, prefixes: &[&str]) -> bool;
    fn fields(&self) -> impl DoubleEndedIterator<Item = &[u8]>;
    fn indent(&self) -> usize;
    /// How many digits it starts with.
    fn digits(&self) -> usize;
}

impl Bytes for [u8] {
    #[inline]
    fn has(&self, needle: &str) -> bool {
        // Lines are too short to pay for a searcher. Looking for a byte that is neither a space nor a dot is enough.
        let needle = needle.as_bytes();
        let anchor = needle
            .iter()
            .position(|byte| !matches!(byte, b' ' | b'.'))
            .unwrap_or(0);
        let rest = self.get(anchor..).unwrap_or_default();
        memchr::memchr_iter(needle[anchor], rest).any(|at| self[at..].starts_with(needle))
    }

    fn starts_with_any(&self, prefixes: &[&str]) -> bool {
        prefixes
            .iter()
            .any(|prefix| self.starts_with(prefix.as_bytes()))
    }

    fn fields(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.split(u8::is_ascii_whitespace)
            .filter(|field| !field.is_empty())
    }

    fn indent(&self) -> usize {
        self.len() - self.trim_ascii_start().len()
    }

    fn digits(&self) -> usize {
        self.iter().take_while(|byte| byte.is_ascii_digit()).count()
    }
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn escapes_go_and_frames_are_told_from_lines() {
        let text = b"\x1b[1;31mred\x1b(B\x1b[m\r\n1%\r2%\x1b[1G3%\n\x1b]8;;http://a\x1b\\link\x1b]8;;\x07\n\x1b]open";
        let lines = split(text);
        let seen: Vec<_> = lines
            .iter()
            .map(|it| (str::from_utf8(&it.text).unwrap(), it.row, it.overwritten))
            .collect();
        let frames = [("1%", 2, true), ("2%", 2, true), ("3%", 2, false)];
        assert_eq!(
            seen,
            [
                &[("red", 1, false)][..],
                &frames,
                &[("link", 3, false), ("open", 4, false)]
            ]
            .concat()
        );
    }
}
