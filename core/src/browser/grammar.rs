//! Reads a command in agent-browser's words into a request for its daemon, by the table in `config/policy.json`.
//!
//! The daemon is spoken to directly, so nothing that a model writes is ever parsed as a flag of agent-browser.
//! A parameter in the table is a field name with marks: `?` optional, `#` a whole number, `...` the remaining words
//! as one text, `[]` the remaining words as a list, `!` a flag, `=a|b` one of these.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::policy::{self, Class};

#[derive(Debug, Deserialize)]
pub struct Verb {
    pub class: Class,
    /// The daemon's action, or one that the suite answers itself.
    #[serde(default)]
    pub action: String,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    options: BTreeMap<String, String>,
    #[serde(default)]
    fixed: Map<String, Value>,
    /// The member of the daemon's answer that the reply shows; `*` for all of it.
    pub shows: Option<String>,
}

static VERBS: LazyLock<BTreeMap<String, Verb>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Table {
        browser_verbs: BTreeMap<String, Verb>,
    }
    serde_json::from_str::<Table>(policy::SHIPPED)
        .expect("the shipped verbs are valid")
        .browser_verbs
});

#[derive(Debug, Clone)]
pub struct Command {
    /// The verb as the table spells it.
    pub name: &'static str,
    pub verb: &'static Verb,
    pub fields: Map<String, Value>,
}

impl Command {
    pub fn text(&self, field: &str) -> Option<&str> {
        self.fields.get(field)?.as_str()
    }

    pub fn number(&self, field: &str) -> Option<u64> {
        self.fields.get(field)?.as_u64()
    }

    pub fn set(&mut self, field: &str, value: impl Into<Value>) {
        self.fields.insert(field.to_owned(), value.into());
    }

    pub fn action(&self) -> &'static str {
        &self.verb.action
    }

    /// What is done to the element: the action, or for `find` the one that it carries.
    pub fn deed(&self) -> &str {
        self.text("subaction")
            .filter(|_| self.name.starts_with("find "))
            .unwrap_or(self.action())
    }
}

pub fn parse(words: &[String]) -> Result<Command> {
    let (name, verb, rest) = look_up(words)?;
    ensure!(
        verb.class != Class::Forbidden,
        "`{name}` is not available: it would reach outside this task's browser."
    );
    let mut fields = verb.fixed.clone();
    fill(verb, rest, &mut fields)
        .map_err(|error| anyhow::anyhow!("{error} Usage: {}", usage(name, verb)))?;
    Ok(Command { name, verb, fields })
}

/// The longest run of leading words that names a verb.
fn look_up(words: &[String]) -> Result<(&'static str, &'static Verb, &[String])> {
    let first = words
        .first()
        .context("A command is empty. Give a verb, such as [\"snapshot\"].")?;
    let first = match first.trim().to_lowercase().as_str() {
        "goto" | "navigate" => "open".to_owned(),
        "key" => "press".to_owned(),
        "quit" | "exit" => "close".to_owned(),
        other => other.to_owned(),
    };
    ensure!(
        !first.contains(' '),
        "Give each word of a command its own string, as in [\"get\", \"text\", \"h1\"]."
    );
    for count in (1..=words.len().min(3)).rev() {
        let name = words[1..count]
            .iter()
            .fold(first.clone(), |name, word| format!("{name} {word}"));
        if let Some((name, verb)) = VERBS.get_key_value(&name) {
            return Ok((name, verb, &words[count..]));
        }
    }
    let related = VERBS
        .iter()
        .filter(|(_, verb)| verb.class != Class::Forbidden);
    let related: Vec<_> = related
        .filter_map(|(name, _)| name.strip_prefix(&first)?.strip_prefix(' '))
        .collect();
    ensure!(
        related.is_empty(),
        "`{first}` needs one of: {}.",
        related.join(", ")
    );
    bail!(
        "{} is not a verb. [\"help\"] lists them.",
        super::reply::quote(&first, 40)
    )
}

fn fill(verb: &Verb, words: &[String], fields: &mut Map<String, Value>) -> Result<()> {
    let mut positional = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        match verb.options.get(word).map(|spec| Parameter::of(spec)) {
            Some(option) if option.marks.contains('!') => {
                drop(fields.insert(option.field.to_owned(), true.into()));
            }
            Some(option) => option.store(
                words
                    .next()
                    .with_context(|| format!("{word} needs a value."))?,
                fields,
            )?,
            None => positional.push(word.as_str()),
        }
    }
    let mut rest = positional.as_slice();
    for parameter in verb.args.iter().map(|spec| Parameter::of(spec)) {
        let Some((first, others)) = rest.split_first() else {
            ensure!(
                parameter.marks.contains('?'),
                "The {} is missing.",
                parameter.field
            );
            continue;
        };
        if parameter.marks.contains("[]") {
            fields.insert(parameter.field.to_owned(), std::mem::take(&mut rest).into());
        } else if parameter.marks.contains("...") {
            parameter.store(&std::mem::take(&mut rest).join(" "), fields)?;
        } else {
            let is_option =
                first.starts_with("--") && !matches!(parameter.field, "text" | "label" | "value");
            ensure!(
                !is_option,
                "{} is not an option here.",
                super::reply::quote(first, 40)
            );
            parameter.store(first, fields)?;
            rest = others;
        }
    }
    match rest.first() {
        Some(extra) => bail!("{} is not expected here.", super::reply::quote(extra, 40)),
        None => Ok(()),
    }
}

struct Parameter<'a> {
    field: &'a str,
    marks: &'a str,
}

impl<'a> Parameter<'a> {
    fn of(spec: &'a str) -> Self {
        let (field, marks) = spec.split_at(
            spec.find(|c: char| !c.is_ascii_alphabetic())
                .unwrap_or(spec.len()),
        );
        Self { field, marks }
    }

    fn choices(&self) -> Option<&'a str> {
        Some(self.marks.strip_prefix('=')?.trim_end_matches('?'))
    }

    fn store(&self, word: &str, fields: &mut Map<String, Value>) -> Result<()> {
        let value = if self.marks.contains('#') {
            word.trim()
                .parse::<i32>()
                .ok()
                .with_context(|| format!("The {} must be a whole number.", self.field))?
                .into()
        } else if let Some(choices) = self.choices() {
            let chosen = choices
                .split('|')
                .find(|choice| choice.eq_ignore_ascii_case(word.trim()));
            chosen
                .with_context(|| format!("The {} must be {choices}.", self.field))?
                .into()
        } else {
            word.into()
        };
        fields.insert(self.field.to_owned(), value);
        Ok(())
    }

    fn shown(&self) -> String {
        let more = if self.marks.contains("[]") { "..." } else { "" };
        self.choices().map_or_else(
            || format!("{}{more}", self.field.to_uppercase()),
            str::to_owned,
        )
    }
}

fn usage(name: &str, verb: &Verb) -> String {
    let args = verb.args.iter().map(|spec| Parameter::of(spec));
    let args = args.map(|it| {
        if it.marks.contains('?') {
            format!("[{}]", it.shown())
        } else {
            it.shown()
        }
    });
    let options = verb
        .options
        .iter()
        .filter(|(option, _)| option.starts_with("--"))
        .map(|(option, spec)| {
            let it = Parameter::of(spec);
            if it.marks.contains('!') {
                format!("[{option}]")
            } else {
                format!("[{option} {}]", it.shown())
            }
        });
    [name.to_owned()]
        .into_iter()
        .chain(args)
        .chain(options)
        .collect::<Vec<_>>()
        .join(" ")
}

/// The usage of every verb that has one of these classes, a line each.
pub fn usages(classes: &[Class]) -> String {
    let verbs = VERBS
        .iter()
        .filter(|(_, verb)| classes.contains(&verb.class));
    verbs
        .map(|(name, verb)| usage(name, verb))
        .collect::<Vec<_>>()
        .join("\n")
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    pub fn seeded() -> Config {
        Config {
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..Config::with_cases(1000)
        }
    }

    pub fn parsed(words: &[&str]) -> Result<Command> {
        parse(&words.iter().map(ToString::to_string).collect::<Vec<_>>())
    }

    #[test]
    fn commands_become_fields() {
        for (words, fields) in [
            (
                &["fill", "#a", "--headed"][..],
                json!({"selector": "#a", "value": "--headed"}),
            ),
            (&["fill", "#a", ""], json!({"selector": "#a", "value": ""})),
            (
                &[" Snapshot", "--page", "2", "-i"],
                json!({"page": 2, "interactive": true}),
            ),
            (
                &["select", "e1", "a", "b"],
                json!({"selector": "e1", "values": ["a", "b"]}),
            ),
            (
                &["scroll", "UP", "50"],
                json!({"direction": "up", "amount": 50}),
            ),
            (&["get", "text"], json!({"selector": "body"})),
        ] {
            assert_eq!(
                Value::Object(parsed(words).unwrap().fields),
                fields,
                "{words:?}"
            );
        }
    }

    #[test]
    fn errors_name_the_cure() {
        for (words, expected) in [
            (&["connect", "9222"][..], "not available"),
            (&["get", "cdp-url"], "not available"),
            (&["open", "a.test", "--cdp", "9222"], "Usage: open [URL]"),
            (&["close", "--all"], "not expected"),
            (&["click"], "selector is missing"),
            (&["get"], "one of: attr, box"),
            (&["get text"], "its own string"),
            (&["snapshot", "--page", "x"], "whole number"),
            (&["fly"], "help"),
        ] {
            let error = parsed(words).unwrap_err().to_string();
            assert!(error.contains(expected), "{words:?}: {error}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_words_reach_a_field_outside_the_table(
            verb in proptest::sample::select(VERBS.keys().cloned().collect::<Vec<_>>()),
            rest in proptest::collection::vec("--(cdp|session|profile|page|grep|fn|name)|-[a-z]|[0-9]{1,3}|\\PC{0,9}", 0..5),
        ) {
            let words: Vec<_> = verb.split(' ').map(str::to_owned).chain(rest).collect();
            if let Ok(Command { verb, fields, .. }) = parse(&words) {
                prop_assert!(verb.class != Class::Forbidden);
                let listed = |field: &String| {
                    verb.fixed.contains_key(field)
                        || verb.args.iter().chain(verb.options.values()).any(|spec| Parameter::of(spec).field == field)
                };
                prop_assert!(fields.keys().all(listed));
                prop_assert!(!fields.contains_key("action") && !fields.contains_key("cdpUrl"));
            }
        }
    }
}
