//! Getting an original back: whole, by range or by search.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use regex::bytes::RegexBuilder;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{lines, sidecar, stats, store};
use crate::policy::Class;
use crate::policy::audit::{self, Action, Outcome};
use crate::state::home::Home;
use crate::tools::{Call, Reply, Spec, Tools};

const MAX_PATTERN: usize = 1000;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub id: String,
    pub grep: Option<String>,
    /// The first line, from 1.
    pub offset: Option<usize>,
    /// The most lines.
    pub limit: Option<usize>,
}

/// The exact bytes behind one of our ids, or behind a hash of the sidecar's.
pub fn original(home: &Home, id: &str) -> Result<Vec<u8>> {
    let id = id
        .rsplit('=')
        .next()
        .unwrap_or(id)
        .trim()
        .to_ascii_lowercase();
    ensure!(
        matches!(id.len(), 12 | 24) && id.bytes().all(|byte| byte.is_ascii_hexdigit()),
        "That is not an id. Give the 12 hex digits after `retrieve id=` in a shortened result."
    );
    let from_headroom = || {
        Some(
            sidecar::client(home, Duration::from_secs(5))?
                .retrieve(&id)
                .ok()?
                .into_bytes(),
        )
    };
    store::find(home, &id).or_else(from_headroom).with_context(|| {
        format!("No original has the id {id}. Old ones are removed with their task or for room: run the command again.")
    })
}

/// The part of the original that `request` asks for, cut near `bytes` with a line that says how to go on.
pub fn part(home: &Home, request: &Request, bytes: usize) -> Result<Vec<u8>> {
    select(&original(home, &request.id)?, request, bytes)
}

fn select(original: &[u8], request: &Request, bytes: usize) -> Result<Vec<u8>> {
    ensure!(
        request.limit != Some(0),
        "A limit of 0 shows nothing. Give 1 or more, or leave it out."
    );
    let (first, total) = (request.offset.unwrap_or(1), lines::rows(original).count());
    ensure!(
        first <= total,
        "There is no line {first}: the lines are 1 to {total}."
    );
    let pattern = request
        .grep
        .as_deref()
        .filter(|grep| !grep.is_empty())
        .map(pattern)
        .transpose()?;
    let rows = (1..)
        .zip(lines::rows(original))
        .skip(first.saturating_sub(1));
    let found = rows.filter(|(_, row)| {
        pattern
            .as_ref()
            .is_none_or(|it| it.is_match(row.trim_ascii_end()))
    });
    let mut text = Vec::new();
    for (number, row) in found.take(request.limit.unwrap_or(usize::MAX)) {
        let is_full = !text.is_empty() && text.len() + row.len() + 80 > bytes;
        if (is_full || pattern.is_some()) && text.last().is_some_and(|byte| *byte != b'\n') {
            text.push(b'\n');
        }
        if is_full {
            write!(text, "[More follows, of {total} lines: offset={number}]")?;
            break;
        }
        if pattern.is_some() {
            write!(text, "{number}:")?;
        }
        text.extend_from_slice(row);
    }
    Ok(text)
}

/// Matches the text as it is written, or as a regular expression if it is one, in any case.
fn pattern(grep: &str) -> Result<regex::bytes::Regex> {
    ensure!(
        grep.len() <= MAX_PATTERN,
        "The search is longer than {MAX_PATTERN} bytes. Search for a part of it."
    );
    let build = |pattern: &str| {
        RegexBuilder::new(pattern)
            .case_insensitive(true)
            .size_limit(1 << 20)
            .build()
    };
    let literal = regex::escape(grep);
    // Read as an expression, `[WARN]` is any one of four letters, which nobody means.
    let is_expression = build(grep).is_ok() && !(grep.starts_with('[') && grep.ends_with(']'));
    Ok(build(&if is_expression {
        format!("{literal}|{grep}")
    } else {
        literal
    })?)
}

pub fn specs() -> Vec<Spec> {
    let properties = json!({
        "id": { "type": "string" },
        "grep": { "type": "string", "description": "Text or regex" },
        "offset": { "type": "integer", "description": "First line, from 1" },
        "limit": { "type": "integer", "description": "Most lines" },
    });
    vec![Spec {
        name: "agent_upgrade_retrieve",
        description: "Read the exact original of a shortened result. For a gap \"[… N lines from M]\": offset=M, limit=N.",
        schema: json!({ "type": "object", "properties": properties, "required": ["id"] }),
        read_only: true,
    }]
}

pub fn tools() -> Box<dyn Tools> {
    Box::new(Retrieve)
}

struct Retrieve;

impl Tools for Retrieve {
    fn call(&mut self, _: &str, arguments: &Value, call: &Call) -> Result<Reply> {
        let started = Instant::now();
        let request = Request::deserialize(arguments)
            .context("Give id, and optionally grep, offset and limit");
        let text = request.and_then(|request| part(call.home, &request, call.policy.reply_bytes));
        let bytes_out = text.as_ref().map_or(0, Vec::len);
        let action = Action {
            verb: "retrieve",
            class: Class::Observe,
            origin: None,
            duration: started.elapsed(),
            bytes_in: arguments.to_string().len(),
            bytes_out,
            outcome: if text.is_ok() {
                Outcome::Done
            } else {
                Outcome::Failed
            },
        };
        audit::record(call.home, call.owner, &action);
        let text = text?;
        let counts = stats::Counts {
            retrievals: 1,
            bytes_retrieved: bytes_out as u64,
            ..stats::Counts::default()
        };
        let _ = stats::record(call.home, &counts);
        Ok(Reply::text(if text.is_empty() {
            "No line matches.".into()
        } else {
            String::from_utf8_lossy(&text)
        }))
    }
}
