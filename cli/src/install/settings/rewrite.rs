//! Rewrites JSON text to hold another value, keeping every byte that can stay.
//! Adding members and then removing them gives the first text back, so no copy of a user's settings need be kept.
//! jsonc-parser's own editor does not promise that: it lays out again each object that it changes.

use anyhow::{Context, Result};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::Value;

pub fn rewrite(text: &str, wanted: &Value) -> Result<String> {
    let (bom, text) = text.split_at(if text.starts_with('\u{feff}') { 3 } else { 0 });
    let is_blank = text.trim().is_empty();
    if is_blank && wanted.as_object().is_some_and(serde_json::Map::is_empty) {
        return Ok([bom, text].concat());
    }
    let text = if is_blank { "{}\n" } else { text };
    let root = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default())?
        .value
        .context("no JSON")?;
    let body = Style::of(text, &root).node(&root, wanted, 0);
    Ok([bom, &text[..root.start()], &body, &text[root.end()..]].concat())
}

/// Whether `b` is `a` as a harness writes it back: `1.0` becomes `1`, and Claude Code turns `env` values into text.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Null | Value::Bool(_) | Value::Number(_), Value::String(b)) => {
            b.parse::<Value>().is_ok_and(|b| *a == b)
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

struct Style<'a> {
    text: &'a str,
    /// Empty for a file that is all on one line.
    newline: &'a str,
    indent: &'a str,
}

impl<'a> Style<'a> {
    fn of(text: &'a str, root: &Node) -> Self {
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let members = root
            .as_object()
            .map_or(&[][..], |object| &object.properties);
        let lead = |start: usize| {
            let before = text[..start].trim_end_matches([' ', '\t']);
            before.ends_with('\n').then(|| &text[before.len()..start])
        };
        match members.iter().find_map(|member| lead(member.start())) {
            Some(indent) => Self {
                text,
                newline,
                indent,
            },
            None if members.is_empty() => Self {
                text,
                newline,
                indent: "  ",
            },
            None => Self {
                text,
                newline: "",
                indent: "",
            },
        }
    }

    fn line(&self, depth: usize) -> String {
        format!("{}{}", self.newline, self.indent.repeat(depth))
    }

    fn fresh(&self, value: &Value, depth: usize) -> String {
        if self.newline.is_empty() {
            return value.to_string();
        }
        let pretty = format!("{value:#}");
        let lines = pretty
            .lines()
            .map(|line| (line.len() - line.trim_start().len(), line.trim_start()));
        let indented: String = lines
            .flat_map(|(spaces, line)| [self.line(depth + spaces / 2), line.into()])
            .collect();
        indented.trim_start().to_owned()
    }

    fn node(&self, node: &Node, wanted: &Value, depth: usize) -> String {
        let holds = |node: &Node, value| same(&node.clone().into(), value);
        match (node, wanted) {
            _ if holds(node, wanted) => node.text(self.text).to_owned(),
            (Node::Object(object), Value::Object(map)) => {
                let old = object.properties.iter().map(|member| {
                    let key = &self.text[member.start()..member.value.start()];
                    let value = map
                        .get(member.name.as_str())
                        .map(|value| self.node(&member.value, value, depth + 1));
                    (
                        member.start(),
                        member.end(),
                        value.map(|value| format!("{key}{value}")),
                    )
                });
                let new = map.iter().filter(|(key, _)| object.get(key).is_none());
                let new = new.map(|(key, value)| {
                    format!("{}: {}", Value::from(&**key), self.fresh(value, depth + 1))
                });
                self.container(node, old.collect(), new, depth)
            }
            (Node::Array(array), Value::Array(items)) => {
                let mut items = items.iter().peekable();
                let old = array.elements.iter().map(|item| {
                    let kept = items
                        .next_if(|value| holds(item, value))
                        .map(|_| item.text(self.text).to_owned());
                    (item.start(), item.end(), kept)
                });
                self.container(
                    node,
                    old.collect(),
                    items.map(|value| self.fresh(value, depth + 1)),
                    depth,
                )
            }
            _ => self.fresh(wanted, depth),
        }
    }

    /// `old` holds each member's range, and its new text if it stays.
    fn container(
        &self,
        node: &Node,
        old: Vec<(usize, usize, Option<String>)>,
        new: impl Iterator<Item = String>,
        depth: usize,
    ) -> String {
        let (inside, close) = (node.start() + 1, node.end() - 1);
        let lead = old.first().map_or_else(
            || self.line(depth + 1),
            |first| self.text[inside..first.0].to_owned(),
        );
        let mut tail = if old.is_empty() {
            self.line(depth)
        } else {
            String::new()
        };
        let (mut members, mut at) = (String::new(), inside);
        for (start, end, member) in old {
            if let Some(member) = member {
                members += if members.is_empty() {
                    &lead
                } else {
                    &self.text[at..start]
                };
                members += &member;
            }
            at = end;
        }
        for member in new {
            members.extend([if members.is_empty() { "" } else { "," }, &lead, &member]);
        }
        tail += &self.text[at..close];
        let tail = tail
            .strip_prefix(&self.line(depth))
            .filter(|_| members.is_empty())
            .unwrap_or(&tail);
        [
            &self.text[node.start()..inside],
            &members,
            tail,
            &self.text[close..node.end()],
        ]
        .concat()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(text: &str) -> serde_json::Result<Value> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
    }

    fn random_text(rng: &mut fastrand::Rng, depth: usize) -> String {
        let space = |rng: &mut fastrand::Rng| ["", " ", "\n", "\n\t", "\r\n    "][rng.usize(..5)];
        let kind = if depth == 0 {
            0
        } else {
            rng.usize(..if depth > 2 { 1 } else { 3 }) + 2 * usize::from(depth > 2)
        };
        if kind == 2 {
            return ["1.50", "\"é\\u00e9 ,]}\"", "null", "1e3", "true"][rng.usize(..5)].into();
        }
        let members: Vec<_> = (0..rng.usize(..4))
            .map(|n| {
                let key = if kind == 0 {
                    format!("\"k{n}\"{}:", space(rng))
                } else {
                    String::new()
                };
                format!(
                    "{}{key}{}{}",
                    space(rng),
                    random_text(rng, depth + 1),
                    space(rng)
                )
            })
            .collect();
        format!(
            "{}{}{}{}",
            ["{", "["][kind],
            members.join(","),
            space(rng),
            ["}", "]"][kind]
        )
    }

    fn grow(value: &mut Value) {
        let added = json!({ "list": [1, { "a": "b" }] });
        if let Some(map) = value.as_object_mut() {
            map.values_mut().for_each(grow);
            map.insert("ours".into(), added);
        } else if let Some(items) = value.as_array_mut() {
            items.push(added);
        }
    }

    #[test]
    fn adding_then_removing_gives_the_same_bytes() {
        let mut rng = fastrand::Rng::with_seed(9);
        for round in 0..2000 {
            let text = format!(
                "{}{}\n",
                ["", "\u{feff}"][round % 2],
                random_text(&mut rng, 0)
            );
            let before = parse(&text).unwrap();
            let mut after = before.clone();
            grow(&mut after);
            let grown = rewrite(&text, &after).unwrap();
            assert!(same(&parse(&grown).unwrap(), &after), "{grown}");
            assert_eq!(rewrite(&grown, &before).unwrap(), text);
        }
    }

    #[test]
    fn any_text_can_take_any_value() {
        let mut rng = fastrand::Rng::with_seed(10);
        for _ in 0..2000 {
            let (text, wanted) = (
                random_text(&mut rng, 0),
                parse(&random_text(&mut rng, 0)).unwrap(),
            );
            assert!(
                same(&parse(&rewrite(&text, &wanted).unwrap()).unwrap(), &wanted),
                "{text} {wanted}"
            );
        }
    }

    #[test]
    fn new_members_follow_the_style_of_the_file() {
        let grown = rewrite(
            "{\r\n\t\"a\": 1.0\r\n}",
            &json!({ "b": { "c": true }, "a": 1 }),
        )
        .unwrap();
        assert_eq!(
            grown,
            "{\r\n\t\"a\": 1.0,\r\n\t\"b\": {\r\n\t\t\"c\": true\r\n\t}\r\n}"
        );
    }
}
