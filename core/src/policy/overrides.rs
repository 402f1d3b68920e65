//! The user's `policy.json`, laid over the shipped policy.
//!
//! A mistake never loosens a rule. Falling back to the default would: a mistyped "deny" would become "ask".
//! So whatever a mistake could have meant to restrict is held shut until the file is mended.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::Value;

use super::{Approval, Class, Policy, SHIPPED, domains};
use crate::os::files;
use crate::state::home::Home;
use crate::state::owner::Owner;

/// The lowest `loop.threshold_bytes`. A smaller result needs no look at the policy.
pub const MIN_THRESHOLD: u64 = 1000;
const MAX_BYTES: u64 = 256 << 10;
/// Settings that no longer do anything, and are no mistake in a file written for an earlier version.
const RETIRED: &[&str] = &["loop.headroom_idle_seconds"];
/// The most mistakes that are reported. Every one holds its rules.
const MAX_MISTAKES: usize = 20;

/// A rule that the user can tighten, and that a mistake therefore holds shut.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rule {
    BrowserApproval,
    Desktop,
    Protected,
    Domains,
}

const EVERY_RULE: &[Rule] = &[
    Rule::BrowserApproval,
    Rule::Desktop,
    Rule::Protected,
    Rule::Domains,
];

/// A file with none of these words cannot have meant to list domains, so its mistakes leave the browser open.
const DOMAIN_WORDS: &[&str] = &["domain", "allowed", "allowlist", "block"];

impl Rule {
    fn set_by(key: &str) -> &'static [Self] {
        match key.split_once('.').unwrap_or((key, "")) {
            ("approvals", "browser") | ("browser_verbs", _) => &[Self::BrowserApproval],
            ("approvals", "desktop") | ("desktop_tools", _) => &[Self::Desktop],
            ("approvals", _) => &[Self::BrowserApproval, Self::Desktop],
            ("browser", "allowed_domains" | "blocked_domains") => &[Self::Domains],
            ("loop", "protected") => &[Self::Protected],
            _ => &[],
        }
    }

    fn hold(self, policy: &mut Policy) {
        match self {
            Self::BrowserApproval => policy.approvals.browser = Approval::Deny,
            Self::Desktop => {
                policy.approvals.desktop = Approval::Deny;
                policy
                    .desktop_tools
                    .values_mut()
                    .for_each(|class| *class = Class::Forbidden);
            }
            Self::Protected => policy.compress.threshold_bytes = usize::MAX,
            Self::Domains => policy.domains_in_doubt = true,
        }
    }

    fn held(self) -> &'static str {
        match self {
            Self::BrowserApproval => "privileged browser actions are denied",
            Self::Desktop => "the desktop is closed",
            Self::Protected => "nothing is compressed",
            Self::Domains => "the browser is closed",
        }
    }
}

pub fn load(home: &Home) -> Policy {
    let path = home.user_policy();
    read(&path).map_or_else(Policy::shipped, |text| lay_over(&path, &text))
}

/// The mistakes in the user's file, unless this owner has been told of these very ones.
pub fn untold_mistakes(home: &Home, owner: &Owner) -> Option<String> {
    let (path, told) = (
        home.user_policy(),
        owner.folder(home).join("mistakes-told.json"),
    );
    let mistakes = lay_over(&path, &read(&path)?).mistakes;
    if files::read_json::<Vec<String>>(&told).unwrap_or_default() == mistakes {
        return None;
    }
    let _ = files::write_json(&told, &mistakes);
    (!mistakes.is_empty()).then(|| format!("aus: {}", mistakes.join("\naus: ")))
}

/// `None` if the user has no such file. A link to a file that has gone is a file that cannot be read.
fn read(path: &Path) -> Option<io::Result<String>> {
    let bytes = || {
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let mut text = String::new();
        if std::fs::File::open(path)?
            .take(MAX_BYTES + 1)
            .read_to_string(&mut text)? as u64
            > MAX_BYTES
        {
            return Err(io::Error::other(format!(
                "it is larger than {} KB",
                MAX_BYTES >> 10
            )));
        }
        Ok(text)
    };
    files::if_present(path.symlink_metadata())
        .transpose()
        .map(|_| bytes())
}

fn lay_over(path: &Path, file: &io::Result<String>) -> Policy {
    let text = file
        .as_deref()
        .unwrap_or_default()
        .trim_start_matches('\u{feff}');
    let lowercase = text.to_lowercase();
    let mut overlay = Overlay {
        path,
        text,
        may_list_domains: file.is_err() || DOMAIN_WORDS.iter().any(|it| lowercase.contains(it)),
        merged: serde_json::from_str(SHIPPED).expect("the shipped policy is valid"),
        given: BTreeSet::new(),
        held: BTreeSet::new(),
        mistakes: Vec::new(),
    };
    if let Err(error) = file {
        overlay.mistake(0, &format!("The file cannot be read: {error}"), EVERY_RULE);
    }
    match jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default())
        .map(|it| it.value)
    {
        Ok(None) => {}
        Ok(Some(ast::Value::Object(object))) => overlay.section("", object),
        Ok(Some(other)) => overlay.mistake(
            other.start(),
            "The file must hold one { } object",
            EVERY_RULE,
        ),
        Err(error) => overlay.mistake(error.range().start, &error.kind().to_string(), EVERY_RULE),
    }
    let mut policy: Policy =
        serde_json::from_value(overlay.merged).expect("each value has the shipped one's type");
    overlay
        .held
        .into_iter()
        .for_each(|rule| rule.hold(&mut policy));
    Policy {
        mistakes: overlay.mistakes,
        ..policy
    }
}

struct Overlay<'a> {
    path: &'a Path,
    text: &'a str,
    may_list_domains: bool,
    merged: Value,
    /// The keys that have been set.
    given: BTreeSet<String>,
    held: BTreeSet<Rule>,
    mistakes: Vec<String>,
}

impl Overlay<'_> {
    fn section(&mut self, prefix: &str, object: ast::Object) {
        for member in object.properties {
            let name = member.name.as_str().trim().to_lowercase().replace('-', "_");
            // `$schema`, and the usual stand-ins for a comment.
            if !name.starts_with(['$', '#'])
                && !name.starts_with("//")
                && !name.starts_with("_comment")
            {
                self.member(&format!("{prefix}{name}"), member.start(), member.value);
            }
        }
    }

    fn member(&mut self, key: &str, at: usize, value: ast::Value) {
        if RETIRED.contains(&key) {
            return;
        }
        let is_number = value.as_number_lit().is_some();
        let rules = Rule::set_by(key);
        let Some(shipped) = key
            .split('.')
            .try_fold(&mut self.merged, |section, name| section.get_mut(name))
        else {
            // No rule is a number, so an unknown number can only have been a size or a time.
            let rules = if is_number || !rules.is_empty() {
                rules
            } else {
                EVERY_RULE
            };
            return self.mistake(
                at,
                &format!("{}: There is no such setting", shown(key)),
                rules,
            );
        };
        let (problem, rules) = match value {
            value if key.starts_with("browser_verbs") => {
                // A copy of the whole shipped policy is a fair way to start one's own.
                if repeats_shipped_classes(shipped, &Value::from(value)) {
                    return;
                }
                (
                    "The browser's verbs cannot be changed; remove this member".to_owned(),
                    rules,
                )
            }
            ast::Value::Object(object) if shipped.is_object() => {
                return self.section(&format!("{key}."), object);
            }
            _ if shipped.is_object() => {
                ("Expected a { } object of settings".to_owned(), EVERY_RULE)
            }
            _ if !self.given.insert(key.to_owned()) => {
                ("It is set twice; keep one".to_owned(), rules)
            }
            value => match checked(key, shipped, value.into()) {
                Ok(value) => return *shipped = value,
                Err(problem) => (problem, rules),
            },
        };
        self.mistake(at, &format!("{key}: {problem}"), rules);
    }

    fn mistake(&mut self, at: usize, problem: &str, rules: &[Rule]) {
        let mut rules = rules.to_vec();
        rules.retain(|rule| *rule != Rule::Domains || self.may_list_domains);
        self.held.extend(&rules);
        if self.mistakes.len() < MAX_MISTAKES {
            let line = self.text[..self.text.floor_char_boundary(at)]
                .matches('\n')
                .count()
                + 1;
            let effect = match rules
                .iter()
                .map(|rule| rule.held())
                .collect::<Vec<_>>()
                .join(", ")
            {
                held if held.is_empty() => "It is ignored".to_owned(),
                held => format!("Until that is mended, {held}"),
            };
            self.mistakes.push(format!(
                "{} line {line}: {problem}. {effect}.",
                self.path.display()
            ));
        }
    }
}

/// Whether a user's table of verbs only repeats classes that a release has shipped. Earlier releases had more
/// members in each entry, and forbade `network route`.
fn repeats_shipped_classes(shipped: &Value, given: &Value) -> bool {
    let repeats = |(verb, rule): (&String, &Value)| {
        let was_forbidden = verb == "network route" && rule["class"] == "forbidden";
        shipped
            .get(verb)
            .is_some_and(|shipped| shipped["class"] == rule["class"] || was_forbidden)
    };
    given
        .as_object()
        .is_some_and(|verbs| verbs.iter().all(repeats))
}

/// The user's own text, short and on one line.
fn shown(text: &str) -> String {
    text.chars()
        .take(60)
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}

/// The user's value in the form of the shipped one, or what was expected.
fn checked(key: &str, shipped: &Value, value: Value) -> Result<Value, String> {
    let word = value
        .as_str()
        .map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    let one_of = |words: &[&str]| {
        let expected = || format!("Expected \"{}\"", words.join("\" or \""));
        words
            .contains(&word.as_str())
            .then(|| word.as_str().into())
            .ok_or_else(expected)
    };
    match shipped {
        Value::Bool(_) => word
            .parse::<bool>()
            .map(Value::from)
            .map_err(|_| "Expected true or false".to_owned()),
        Value::Number(_) => {
            let range = range(key);
            let number = word
                .trim_end_matches(".0")
                .parse()
                .ok()
                .filter(|number| range.contains(number));
            number.map(Value::from).ok_or(format!(
                "Expected a whole number from {} to {}",
                range.start(),
                range.end()
            ))
        }
        Value::Array(_) if key.ends_with("_domains") => hosts(value),
        Value::Array(_) => patterns(value),
        _ if key.starts_with("approvals.") => one_of(&["allow", "ask", "deny"]),
        // A class can only be raised.
        class => {
            let classes = ["observe", "interact", "privileged", "forbidden"];
            one_of(&classes[classes.iter().position(|known| class == known).unwrap_or(3)..])
        }
    }
}

fn range(key: &str) -> RangeInclusive<u64> {
    match key {
        "browser.viewport_width" => 500..=3840,
        "browser.viewport_height" => 300..=2160,
        "browser.keep_task_days" | "browser.keep_tasks" => 1..=1000,
        "loop.threshold_bytes" => MIN_THRESHOLD..=1_000_000_000,
        "loop.store_megabytes" => 1..=100_000,
        // A shim has 20 seconds in all.
        "loop.headroom_milliseconds" => 50..=15_000,
        // Above this a harness cuts the reply itself.
        "reply_bytes" => 2000..=48_000,
        _ => 1..=86_400,
    }
}

/// A list of strings. One string stands for a list of one.
fn texts(value: Value) -> Option<Vec<String>> {
    match value {
        Value::String(text) => Some(vec![text]),
        list => serde_json::from_value(list).ok(),
    }
}

fn hosts(value: Value) -> Result<Value, String> {
    let host = |text: &String| {
        domains::entry(text).ok_or_else(|| {
            format!(
                "\"{}\" is not a domain or an IP address. Give one such as \"example.com\", with no port or path",
                shown(text)
            )
        })
    };
    let texts = texts(value).ok_or("Expected a list of domains")?;
    texts.iter().map(host).collect()
}

fn patterns(value: Value) -> Result<Value, String> {
    let texts = texts(value).ok_or("Expected a list of regular expressions")?;
    // Only the parser: linking the whole engine would add half a millisecond to the start of every shim.
    match texts
        .iter()
        .find_map(|text| regex_syntax::ast::parse::Parser::new().parse(text).err())
    {
        Some(error) => Err(format!(
            "\"{}\" is not a regular expression ({})",
            shown(error.pattern()),
            error.kind()
        )),
        None => Ok(texts.into()),
    }
}

#[cfg(test)]
mod tests;
