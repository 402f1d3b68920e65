//! Steps and events that end otherwise than most of their kind, such as `stalled` among `done`, in any language.

use foldhash::HashMap;

use super::bytes::Bytes;
use super::form::Form;
use super::lines::Line;

/// The keys under which an event says how it went.
const KEYS: &[&str] = &[
    "status", "state", "result", "outcome", "ok", "success", "exit", "rc",
];

/// The kind of a line, and how it went. A line that does not say has an empty outcome.
type ItemOutcome<'a> = (&'a [u8], &'a [u8]);

/// Whether each line has another outcome than two thirds of its kind.
pub fn unusual(lines: &[Line], forms: &[Form]) -> Vec<bool> {
    let outcomes: Vec<_> = lines
        .iter()
        .zip(forms)
        .map(|(line, &form)| outcome(line, form))
        .collect();
    let mut counts: HashMap<ItemOutcome, usize> = HashMap::default();
    for &outcome in outcomes.iter().flatten() {
        *counts.entry(outcome).or_default() += 1;
    }
    let mut kinds: HashMap<&[u8], (usize, usize)> = HashMap::default();
    for (&(kind, _), &count) in &counts {
        let (all, most) = kinds.entry(kind).or_default();
        (*all, *most) = (*all + count, count.max(*most));
    }
    let is_unusual = |outcome: ItemOutcome| {
        let (all, most) = kinds[outcome.0];
        !outcome.1.is_empty() && most * 3 >= all * 2 && counts[&outcome] < most
    };
    outcomes
        .into_iter()
        .map(|outcome| outcome.is_some_and(is_unusual))
        .collect()
}

fn outcome<'a>(line: &'a Line, form: Form) -> Option<ItemOutcome<'a>> {
    match form {
        Form::Step | Form::Progress if !line.overwritten => of_step(line.message()),
        Form::Debug | Form::Info => of_event(line.message()),
        _ => None,
    }
}

/// A step is known by its verb, and says how it went after its object.
fn of_step(message: &[u8]) -> Option<ItemOutcome<'_>> {
    let mut fields = message.fields();
    let verb = fields.next()?;
    let last = fields
        .skip(1)
        .last()
        .filter(|last| is_word(last) || is_bad_status(last));
    Some((verb, last.unwrap_or_default()))
}

fn of_event(message: &[u8]) -> Option<ItemOutcome<'_>> {
    memchr::memchr2_iter(b'=', b':', message).find_map(|at| {
        let before = message[..at].strip_suffix(b"\"").unwrap_or(&message[..at]);
        let key = before.rsplit(|byte| !byte.is_ascii_alphabetic()).next()?;
        KEYS.iter()
            .find(|known| key.eq_ignore_ascii_case(known.as_bytes()))?;
        let after = &message[at + 1..];
        let value = &after[after.span(|byte| b" \"".contains(&byte))..];
        let value = &value[..value.span(|byte| !b" \",;}".contains(&byte))];
        let is_served = value.fits_any(&["2##", "3##"]);
        Some((key, if is_served { &[] } else { value }))
    })
}

fn is_word(field: &[u8]) -> bool {
    field
        .iter()
        .all(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii() || b"()!".contains(byte))
}

fn is_bad_status(field: &[u8]) -> bool {
    field.fits_any(&["4##", "5##"])
}
