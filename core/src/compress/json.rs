//! JSON is only ever written shorter. No value is left out, since any of them may be the one that was asked for.

use std::collections::HashSet;

use serde::de::IgnoredAny;
use serde_json::{Map, Value};

/// Headroom makes no table of fewer.
const MIN_RECORDS: usize = 5;

/// The same object or array without its whitespace, every literal as it was. `None` if it is not one.
pub fn minify(text: &[u8]) -> Option<Vec<u8>> {
    if !matches!(text.trim_ascii_start(), [b'{' | b'[', ..]) {
        return None;
    }
    serde_json::from_slice::<IgnoredAny>(text).ok()?;
    let (mut quoted, mut escaped) = (false, false);
    let mut text = text.to_vec();
    text.retain(|&byte| {
        quoted ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        quoted || !byte.is_ascii_whitespace()
    });
    Some(text)
}

/// Whether minified JSON has arrays of objects, which are all that Headroom makes shorter.
pub fn has_records(minified: &str) -> bool {
    minified.matches("},{").nth(MIN_RECORDS - 2).is_some()
}

/// Whether `answer` is `original` but for arrays of objects written as Headroom's tables.
pub fn says_the_same(original: &str, answer: &str) -> bool {
    let values = serde_json::from_str(original)
        .ok()
        .zip(serde_json::from_str(answer).ok());
    values.is_some_and(|(original, answer)| same(&original, &answer))
}

/// Whether no number was rounded or respelled, which comparing parsed values cannot tell.
pub fn keeps_numbers(original: &str, answer: &str) -> bool {
    fn numbers(text: &str) -> HashSet<&str> {
        text.split(|c: char| !c.is_ascii_digit() && c != '.')
            .filter(|it| !it.is_empty())
            .collect()
    }
    numbers(original).is_subset(&numbers(answer))
}

fn same(original: &Value, answer: &Value) -> bool {
    match (original, answer) {
        (Value::Array(records), Value::String(table)) => {
            is_table_of(records, table).unwrap_or(false)
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => original == answer,
    }
}

/// A table is `[count]{name:type,…}` and then a line of CSV for each record. A name may be a dotted path.
fn is_table_of(records: &[Value], table: &str) -> Option<bool> {
    let (head, body) = table
        .strip_prefix(&format!("[{}]{{", records.len()))?
        .split_once("}\n")?;
    let names: Vec<_> = head
        .split(',')
        .map(|column| Some(column.rsplit_once(':')?.0))
        .collect::<Option<_>>()?;
    let mut cells = cells(body);
    for record in records {
        let mut rest = record.as_object()?.clone();
        for name in &names {
            let (cell, quoted) = cells.next()?;
            let agrees = match take(&mut rest, name) {
                None => cell.is_empty() && !quoted,
                Some(Value::String(text)) => text == cell,
                Some(value) => serde_json::from_str(&cell).is_ok_and(|cell| same(&value, &cell)),
            };
            agrees.then_some(())?;
        }
        rest.is_empty().then_some(())?;
    }
    Some(cells.next().is_none())
}

fn take(record: &mut Map<String, Value>, path: &str) -> Option<Value> {
    record.remove(path).or_else(|| {
        let (key, inside) = path.split_once('.')?;
        let inner = record.get_mut(key)?.as_object_mut()?;
        let value = take(inner, inside)?;
        if inner.is_empty() {
            record.remove(key);
        }
        Some(value)
    })
}

/// Each cell of a CSV text, and whether it was quoted.
fn cells(csv: &str) -> impl Iterator<Item = (String, bool)> {
    let mut quoted = false;
    let ends_cell = move |c| {
        quoted ^= c == '"';
        !quoted && (c == ',' || c == '\n')
    };
    csv.split_terminator(ends_cell).map(|cell| {
        match cell.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
            Some(inside) => (inside.replace("\"\"", "\""), true),
            None => (cell.to_owned(), false),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::{keeps_numbers, minify, says_the_same};

    #[test]
    fn only_whitespace_between_values_goes() {
        let minified = minify(b" {\r\n \"a b\\\\\": [1.50, 1e999, \"\\\" x\"] }\n").unwrap();
        assert_eq!(minified, br#"{"a b\\":[1.50,1e999,"\" x"]}"#);
        assert_eq!(minify(b"[INFO] started"), None);
    }

    #[test]
    fn a_table_must_hold_every_value_in_its_own_row() {
        let original = r#"{"rows":[{"id":1,"user":{"name":"a, \"b\""}},{"id":2,"user":{"name":"c"},"x":null}]}"#;
        let table = "[2]{id:int,user.name:string,x:null?}\n1,\"a, \"\"b\"\"\",\n2,c,null\n";
        let answer = |table: &str| serde_json::json!({ "rows": table }).to_string();
        assert!(says_the_same(original, &answer(table)));
        for (from, to) in [
            ("2,c", "3,c"),
            ("c,null", "c,"),
            ("2,c,null\n", ""),
            ("null\n", "null\n3,d,\n"),
        ] {
            assert!(
                !says_the_same(original, &answer(&table.replace(from, to))),
                "{from} -> {to}"
            );
        }
        assert!(!keeps_numbers("[0.10000000000000000001]", "[0.1]"));
    }
}
