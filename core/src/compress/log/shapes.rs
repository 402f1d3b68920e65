//! Tells routine steps and events from rare ones by counting alone, so that it works for any program and any language.
//!
//! Lines of one shape are laid over each other, token by token. A column whose values seldom repeat is a variable.
//! In a column whose values do repeat, a rare value is news, and so is a number far above the rest.

use foldhash::HashMap;

use super::bytes::Bytes;
use super::form::Form;
use super::lines::Line;
use crate::tools::pager::LINE_BYTES;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Novelty {
    /// Like no other lines.
    Unique,
    /// An example of its shape, or an exception to it.
    Notable,
    Routine,
}

/// Fewer lines than this make no shape.
pub const MIN_LINES: usize = 5;
/// What may be spent on showing every line of the least common shapes.
const MINOR_SHAPES_BYTES: usize = 4000;
/// A column with no more values than this is a status, and each value is shown once.
const STATUSES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Word,
    /// Several words of a script that has no spaces.
    Phrase,
    /// A path, an identifier or a version.
    Name,
    Number,
    Sign,
}

struct Token {
    /// A hash in which all numbers are alike, but for those short enough to be a status.
    value: u64,
    kind: Kind,
    /// For a quantity, its size; else 0.
    size: f32,
}

/// The novelty of each line. Only steps and events have shapes.
pub fn novelties(lines: &[Line], forms: &[Form]) -> Vec<Novelty> {
    let mut shapes: HashMap<u64, Shape> = HashMap::default();
    let mut tokens = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        if matches!(
            forms[at],
            Form::Step | Form::Probe | Form::Debug | Form::Info
        ) && line.text.len() <= LINE_BYTES
        {
            tokenize(line.output(), &mut tokens);
            let first_word = tokens
                .iter()
                .find(|token| token.kind == Kind::Word)
                .map_or(0, |token| token.value);
            // A step that opens with a sign may go on with its own name, as a migration does.
            let sign = line
                .message()
                .first()
                .filter(|it| forms[at] == Form::Step && it.is_ascii_punctuation());
            let opening = sign.map_or(first_word, |&sign| sign.into());
            let key = tokens.iter().fold(opening, |key, token| {
                mix(key, 1 + u8::from(token.kind == Kind::Number))
            });
            let shape = shapes.entry(key).or_default();
            shape.lines.push(at);
            shape.bytes += line.text.len();
            shape.tokens.append(&mut tokens);
        }
    }
    let mut shapes: Vec<_> = shapes
        .into_values()
        .filter(|s| s.lines.len() >= MIN_LINES && !s.tokens.is_empty())
        .collect();
    shapes.sort_by_key(|shape| (shape.lines.len(), shape.lines[0]));
    let mut novelties = vec![Novelty::Unique; lines.len()];
    let mut spent = 0;
    for shape in shapes {
        spent += shape.bytes;
        let minor = shape.lines.len() <= rare(lines.len() / 2) && spent <= MINOR_SHAPES_BYTES;
        let judged = if minor {
            vec![Novelty::Notable; shape.lines.len()]
        } else {
            shape.judge(forms)
        };
        for (&at, novelty) in shape.lines.iter().zip(judged) {
            novelties[at] = novelty;
        }
    }
    novelties
}

/// How often something may occur among `lines` and still be rare.
fn rare(lines: usize) -> usize {
    (lines / 50).clamp(2, 25)
}

#[derive(Default)]
struct Shape {
    lines: Vec<usize>,
    bytes: usize,
    /// Line after line, the same number for each.
    tokens: Vec<Token>,
}

/// What the columns have to say about one line.
#[derive(Clone, Default)]
struct Evidence {
    /// Words that it shares with many lines.
    common: usize,
    uncommon: usize,
    /// The last of its common words so far.
    context: u64,
    notable: bool,
}

impl Shape {
    fn judge(&self, forms: &[Form]) -> Vec<Novelty> {
        let count = self.lines.len();
        let width = self.tokens.len() / count;
        let mut evidence = vec![Evidence::default(); count];
        for column in 0..width {
            let column: Vec<_> = self.tokens[column..].iter().step_by(width).collect();
            weigh_values(&column, &mut evidence);
            find_outliers(&column, &mut evidence);
        }
        evidence[0].notable = true;
        // The last of a long series is how it ended.
        evidence[count - 1].notable |= count >= 50;
        let novelty = |(line, &at): (&Evidence, &usize)| {
            // A step is known by its pattern. An event's words must be mostly those of the others.
            let templated = matches!(forms[at], Form::Step | Form::Probe)
                || (line.common > 0 && (line.uncommon <= 1 || line.common >= 2 * line.uncommon));
            match (templated, line.notable) {
                (false, _) => Novelty::Unique,
                (true, true) => Novelty::Notable,
                (true, false) => Novelty::Routine,
            }
        };
        evidence.iter().zip(&self.lines).map(novelty).collect()
    }
}

fn weigh_values(column: &[&Token], evidence: &mut [Evidence]) {
    let lines = column.len();
    let mut values: HashMap<u64, (usize, usize)> = HashMap::default();
    for (at, token) in column.iter().enumerate() {
        values.entry(token.value).or_insert((0, at)).0 += 1;
    }
    let counts = || values.values().map(|(count, _)| *count);
    // Among many values that are all about as frequent, none is an exception.
    let typical = counts().map(|count| count * count).sum::<usize>() / lines;
    let exceptional = rare(lines).min(typical / 3);
    let exceptions: usize = counts().filter(|count| *count <= exceptional).sum();
    let few_exceptions = exceptions <= (lines / 20).clamp(1, 50);
    let is_status = |repeats: usize| values.len() <= STATUSES && lines >= repeats * values.len();
    if exceptions > 0 && !few_exceptions {
        find_exceptions_in_context(column, evidence);
    }
    for (at, (token, line)) in column.iter().zip(evidence).enumerate() {
        let (count, first) = values[&token.value];
        let (words, is_news, is_example) = match token.kind {
            Kind::Word => (1, exceptions <= (lines / 4).min(200), is_status(3)),
            Kind::Phrase => (2, exceptions <= (lines / 4).min(200), is_status(3)),
            Kind::Name | Kind::Sign => (0, few_exceptions, false),
            Kind::Number => (
                0,
                few_exceptions && values.len() <= 2 * STATUSES,
                is_status(10),
            ),
        };
        line.notable |= (is_news && count <= exceptional) || (is_example && at == first);
        if count <= rare(lines) {
            line.uncommon += words;
        } else if words > 0 {
            line.common += words;
            line.context = token.value;
        }
    }
}

/// Two messages can share a shape, and a column be a variable in one and wording in the other.
/// So a word is also news if nearly every line with the same word before it goes on differently.
fn find_exceptions_in_context(column: &[&Token], evidence: &mut [Evidence]) {
    let pair = |token: &Token, line: &Evidence| token.value ^ line.context.rotate_left(17);
    let mut pairs: HashMap<u64, usize> = HashMap::default();
    let mut contexts: HashMap<u64, (usize, usize)> = HashMap::default();
    for (token, line) in column.iter().zip(&*evidence) {
        let count = pairs.entry(pair(token, line)).or_default();
        *count += 1;
        let (lines, most) = contexts.entry(line.context).or_default();
        (*lines, *most) = (*lines + 1, (*most).max(*count));
    }
    for (token, line) in column.iter().zip(evidence) {
        let (lines, most) = contexts[&line.context];
        line.notable |=
            pairs[&pair(token, line)] < most && lines - most <= rare(lines) && most >= 20;
    }
}

/// The largest few of the quantities that are eight times what nine in ten stay under.
fn find_outliers(column: &[&Token], evidence: &mut [Evidence]) {
    let mut sizes: Vec<_> = column
        .iter()
        .map(|token| token.size)
        .filter(|size| *size > 0.0)
        .collect();
    if sizes.len() < 20 {
        return;
    }
    let (tenth, most) = (sizes.len() / 10, rare(sizes.len() / 2));
    let mut nth_largest = |n| *sizes.select_nth_unstable_by(n, |a, b| b.total_cmp(a)).1;
    let bar = (8.0 * nth_largest(tenth)).max(nth_largest(most));
    for (token, line) in column.iter().zip(evidence) {
        line.notable |= token.size > bar;
    }
}

fn tokenize(line: &[u8], tokens: &mut Vec<Token>) {
    let (mut start, mut in_phrase) = (0, false);
    for (at, &byte) in line.iter().enumerate() {
        let parts = match byte {
            b' ' | b'\t' | b'=' | b',' | b'"' | b'\'' | b'[' | b']' | b'(' | b')' | b'{' | b'}'
            | b'|' => true,
            b':' => {
                at == start
                    || (line[at - 1].is_ascii_alphabetic()
                        && line.get(at + 1).is_some_and(u8::is_ascii_alphanumeric))
            }
            _ => false,
        };
        let wide = if byte & 0xc0 == 0x80 {
            in_phrase
        } else {
            starts_phrase(byte)
        };
        if parts || wide != in_phrase {
            tokens.extend(token(&line[start..at]));
            (start, in_phrase) = (at + usize::from(parts), wide);
        }
    }
    tokens.extend(token(&line[start..]));
}

/// The first bytes of Thai, Chinese, Japanese and Korean characters in UTF-8.
fn starts_phrase(byte: u8) -> bool {
    matches!(byte, 0xe0 | 0xe3..=0xed | 0xef)
}

fn token(text: &[u8]) -> Option<Token> {
    let first = *text.first()?;
    let stem = &text[..text
        .iter()
        .rposition(|byte| !b".:!?;".contains(byte))
        .map_or(0, |at| at + 1)];
    let is_id = stem.len() >= 6
        && stem
            .iter()
            .all(|&byte| byte.is_ascii_hexdigit() || byte == b'-')
        && stem.iter().any(u8::is_ascii_digit);
    let is_letter = |&byte: &u8| byte.is_ascii_alphabetic() || (byte >= 0x80 && byte != 0xe2);
    let kind = match text {
        _ if starts_phrase(first) => Kind::Phrase,
        _ if is_id => Kind::Number,
        [b'0'..=b'9', ..] | [b'-' | b'+' | b'#', b'0'..=b'9', ..] => Kind::Number,
        [b'-', b'-' | b'a'..=b'z' | b'A'..=b'Z', ..] if text.iter().any(is_letter) => Kind::Word,
        // A bar is what a progress line has for wording.
        [b'.', b'.', b'.', b'.', ..] => Kind::Word,
        _ if stem.len() > 1 && stem.iter().all(is_letter) => Kind::Word,
        _ if text.iter().any(u8::is_ascii_alphanumeric) => Kind::Name,
        _ => Kind::Sign,
    };
    let is_status = text.len() <= 3 && text.digits() == text.len();
    let value = match kind {
        Kind::Number if is_status => text.iter().fold(1, |hash, &byte| mix(hash, byte)),
        Kind::Number if is_id => 1,
        _ => text
            .iter()
            .filter(|byte| !byte.is_ascii_digit())
            .fold(1, |hash, &byte| mix(hash, byte)),
    };
    let size = if kind == Kind::Number {
        quantity(stem)
    } else {
        None
    };
    Some(Token {
        value,
        kind,
        size: size.unwrap_or(0.0),
    })
}

/// `12`, `0.5s` and `30ms`, but no date, address or hash.
fn quantity(text: &[u8]) -> Option<f32> {
    let (number, unit) = text.split_at(
        text.iter()
            .take_while(|&&byte| byte.is_ascii_digit() || byte == b'.')
            .count(),
    );
    let is_unit = unit.len() <= 3 && !unit.iter().any(u8::is_ascii_digit);
    (is_unit && number.len() <= 12).then(|| str::from_utf8(number).ok()?.parse().ok())?
}

fn mix(hash: u64, byte: u8) -> u64 {
    (hash.rotate_left(5) ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
