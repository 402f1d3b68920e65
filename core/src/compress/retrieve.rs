//! Getting an original back: whole, by range or by search.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{stats, store};
use crate::policy::Class;
use crate::policy::audit::Outcome;
use crate::state::home::Home;
use crate::tools::{Call, Reply, Spec, Tools, pager};

/// The room that a full reply leaves for the line that says how to go on.
const NOTE_BYTES: usize = 80;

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

/// The exact bytes behind one of our ids.
pub fn original(home: &Home, id: &str) -> Result<Vec<u8>> {
    let id = id
        .rsplit('=')
        .next()
        .unwrap_or(id)
        .trim()
        .to_ascii_lowercase();
    ensure!(
        id.len() == 12 && id.bytes().all(|byte| byte.is_ascii_hexdigit()),
        "That is not an id. Give the 12 hex digits after `retrieve id=` in a shortened result."
    );
    store::find(home, &id).with_context(|| {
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
    let (first, total) = (request.offset.unwrap_or(1), pager::lines(original).count());
    ensure!(
        first <= total,
        "There is no line {first}: the lines are 1 to {total}."
    );
    let found = request
        .grep
        .as_deref()
        .filter(|grep| !grep.is_empty())
        .map(|grep| pager::matching(pager::lines(original), grep));
    let is_found = |number: usize| {
        let found = found.as_ref();
        found.is_none_or(|found| found.binary_search(&(number - 1)).is_ok())
    };
    let wanted = (1..)
        .zip(pager::lines(original))
        .filter(|&(number, _)| number >= first && is_found(number))
        .take(request.limit.unwrap_or(usize::MAX));

    let (mut text, mut starts) = (Vec::new(), Vec::new());
    for (number, line) in wanted {
        starts.push((text.len(), number));
        if found.is_some() {
            write!(text, "{number}:")?;
        }
        text.extend_from_slice(line);
        if found.is_some() {
            end_line(&mut text);
        }
        if text.len() > bytes && starts.len() > 1 {
            break;
        }
    }
    // A page may end inside a long line, but the next one can only start at a number.
    let page = pager::first_page(&text, bytes.saturating_sub(NOTE_BYTES)).len();
    let next = starts.iter().skip(1).rfind(|(start, _)| *start <= page);
    if let Some(&(start, number)) = next.or(starts.get(1)).filter(|_| text.len() > bytes) {
        text.truncate(start);
        end_line(&mut text);
        write!(text, "[More follows, of {total} lines: offset={number}]")?;
    }
    Ok(text)
}

fn end_line(text: &mut Vec<u8>) {
    if !text.ends_with(b"\n") {
        text.push(b'\n');
    }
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
        let action = call.audit("retrieve", Class::Observe);
        let request = Request::deserialize(arguments)
            .context("Give id, and optionally grep, offset and limit");
        let text = request.and_then(|request| part(call.home, &request, call.policy.reply_bytes));
        let bytes_out = text.as_ref().map_or(0, Vec::len);
        action
            .sizes(arguments.to_string().len(), bytes_out)
            .finish(Outcome::of(&text));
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
