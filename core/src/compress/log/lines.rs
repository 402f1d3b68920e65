//! Output as a terminal would have shown it: lines and progress frames, without escapes.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3};

use super::bytes::Bytes;
use super::prefix;
use crate::tools::pager;

const ESC: u8 = 0x1b;

#[derive(Debug)]
pub struct Line<'a> {
    /// What is shown of it.
    pub text: Cow<'a, [u8]>,
    /// The number that retrieval gives to the line where it starts.
    pub number: u32,
    /// It is a frame that the next one was drawn over.
    pub overwritten: bool,
    output_start: u16,
    message_start: u16,
}

impl Line<'_> {
    /// What the program printed, without the prefix of whatever ran it.
    pub fn output(&self) -> &[u8] {
        &self.text[self.output_start.into()..]
    }

    /// The output without the time, level and tags that it opens with.
    pub fn message(&self) -> &[u8] {
        &self.text[self.message_start.into()..]
    }
}

pub fn split(text: &[u8]) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut push = |text, number, overwritten| {
        lines.push(Line {
            text,
            number,
            overwritten,
            output_start: 0,
            message_start: 0,
        });
    };
    let (mut rest, mut number) = (text, 1);
    while !rest.is_empty() {
        let raw;
        (raw, rest) = rest.split_at(memchr(b'\n', rest).map_or(rest.len(), |at| at + 1));
        let ending = raw
            .iter()
            .rev()
            .take_while(|byte| matches!(byte, b'\n' | b'\r'));
        let line = &raw[..raw.len() - ending.count()];
        if memchr3(ESC, b'\r', b'^', line).is_none() {
            push(line.into(), number, false);
        } else {
            let plain = without_escapes(line);
            let mut frames = plain
                .split(|&byte| byte == b'\r')
                .filter(|frame| !frame.trim_ascii().is_empty());
            let last = frames.next_back().unwrap_or_default();
            frames.for_each(|frame| push(frame.to_vec().into(), number, true));
            push(last.to_vec().into(), number, false);
        }
        number += pager::lines(raw).map(|_| 1).sum::<u32>();
    }
    find_prefixes(&mut lines);
    lines
}

fn find_prefixes(lines: &mut [Line]) {
    let offset = |at: usize| u16::try_from(at).unwrap_or(0);
    for line in &mut *lines {
        line.output_start = offset(prefix::runner(&line.text));
    }
    // What only a few lines open with is part of what they say.
    let prefixed = lines.iter().filter(|line| line.output_start > 0).count();
    let is_shared = prefixed * 3 > lines.len();
    for line in lines {
        line.output_start *= u16::from(is_shared);
        line.message_start = line.output_start + offset(prefix::heading(line.output()));
    }
}

/// Drops colours, cursor moves and links. A move to the first column becomes the carriage return that it stands for.
fn without_escapes(mut rest: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(rest.len());
    while let Some(at) = memchr2(ESC, b'^', rest) {
        plain.extend_from_slice(&rest[..at]);
        rest = match &rest[at..] {
            [ESC, b'[', tail @ ..] => after_sequence(tail, &mut plain),
            [b'^', b'[', b'[', tail @ ..] if is_spelt_sequence(tail) => {
                after_sequence(tail, &mut plain)
            }
            [ESC, b']', tail @ ..] => match memchr2(0x07, ESC, tail) {
                Some(end) => &tail[end + usize::from(tail[end] != ESC)..],
                None => tail,
            },
            [ESC, b'(' | b')', b'0' | b'B', tail @ ..]
            | [ESC, b'\\' | b'7' | b'8' | b'=' | b'>' | b'M', tail @ ..]
            | [ESC, tail @ ..] => tail,
            caret => {
                plain.push(b'^');
                &caret[1..]
            }
        };
    }
    plain.extend_from_slice(rest);
    plain
}

/// Some programs spell an escape as `^[`. So does an expression such as `^[[:alpha:]]`, which must stay.
fn is_spelt_sequence(tail: &[u8]) -> bool {
    let parameters = tail.span(|byte| byte.is_ascii_digit() || byte == b';');
    matches!(tail.get(parameters), Some(b'm' | b'K' | b'G'))
}

fn after_sequence<'a>(sequence: &'a [u8], plain: &mut Vec<u8>) -> &'a [u8] {
    match sequence.split_at(sequence.span(|byte| (0x20..0x40).contains(&byte))) {
        (b"" | b"0" | b"1", [b'G', tail @ ..]) => {
            plain.push(b'\r');
            tail
        }
        (_, [0x40..0x7f, tail @ ..] | tail) => tail,
    }
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn escapes_go_and_frames_are_told_from_lines() {
        let text = b"\x1b[1;31mred\x1b(B\x1b[m\r\n1%\r2%\x1b[1G3%\n\x1b]8;;http://a\x1b\\link\x1b]8;;\x07\n\
            ^[[32mgreen^[[0m ^[[:alpha:]]\n\x1b]open";
        let lines = split(text);
        let seen: Vec<_> = lines
            .iter()
            .map(|it| (str::from_utf8(&it.text).unwrap(), it.number, it.overwritten))
            .collect();
        let expected = [
            ("red", 1, false),
            ("1%", 2, true),
            ("2%", 2, true),
            ("3%", 2, false),
            ("link", 3, false),
            ("green ^[[:alpha:]]", 4, false),
            ("open", 5, false),
        ];
        assert_eq!(seen, expected);
    }
}
