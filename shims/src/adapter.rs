//! What the Pi, DSH and OpenCode adapters send, to the shims and with each tool call, and what they get back.

use std::path::Path;

use anyhow::Result;
use aus_core::compress::{self, Input, Piece};
use aus_core::events::{self, Said};
use aus_core::os::process::Process;
use aus_core::policy::overrides;
use aus_core::state::home::Home;
use aus_core::state::owner::{AgentId, Harness, Owner, Task};
use serde::Deserialize;
use serde_json::{Value, json};

/// What DSH puts between a command's two streams.
const STDERR_HEADING: &str = "[stderr]\n";
/// How OpenCode begins a command's output that it cut, and the notes that it may add after the output.
const CUT_HEADING: &str = "...output truncated...";
const NOTES: (&str, &str) = ("<shell_metadata>", "</shell_metadata>");
/// More than this after the output is a stream of its own, which is shortened with it.
const MAX_FOOTER: usize = 1000;

/// Who an event or a call belongs to.
#[derive(Debug, Deserialize)]
pub struct Caller {
    /// The session that the person began, also where one of its subagents is calling.
    pub session: String,
    pub agent: Option<AgentId>,
    /// `AUS_TASK_ID` as the host has it now. A long-running host changes it between tasks.
    pub task: Option<String>,
}

impl Caller {
    /// Pi runs one session at a time, so its process is the owner. In the others each session is.
    pub fn identify(&self, harness: Harness, process: Process) -> (Owner, Task) {
        let owner = Owner {
            harness,
            process,
            session: (harness != Harness::Pi).then(|| self.session.clone()),
        };
        let named = self
            .task
            .as_deref()
            .map(str::trim)
            .filter(|name| !name.is_empty());
        let task = Task::of(&owner, Some(&self.session), named);
        (owner, task)
    }
}

#[derive(Debug, Deserialize)]
pub struct Event {
    harness: Harness,
    caller: Caller,
    result: Option<ToolResult>,
}

#[derive(Debug, Deserialize)]
struct ToolResult {
    tool: String,
    #[serde(default)]
    input: Value,
    content: Vec<Value>,
    /// The file in which the host saved an output that it cut.
    saved: Option<String>,
    /// The same for standard error, which DSH keeps apart.
    #[serde(rename = "savedErrors")]
    saved_errors: Option<String>,
}

impl Event {
    /// The adapter starts a shim itself, so the shim's parent is the harness.
    pub fn identify(&self) -> Result<(Owner, Task)> {
        Ok(self.caller.identify(self.harness, Process::parent()?))
    }
}

fn answer(said: &Said) -> Value {
    json!({"model": said.model, "person": said.person})
}

/// A prompt from the person. The answer also tells the adapter which results are too small to send.
pub fn prompt(home: &Home, event: &Event) -> Result<Option<Value>> {
    let (owner, task) = event.identify()?;
    let said = events::enter_task(home, &owner, &task).map(|()| crate::wake(home, &owner));
    let mut answer = answer(&crate::heard(said));
    answer["compress"] = compress::is_on(home).into();
    answer["threshold"] = overrides::load(home).compress.threshold_bytes.into();
    Ok(Some(answer))
}

/// The end of a response, the main agent's or a subagent's.
pub fn turn_end(home: &Home, event: &Event) -> Result<Option<Value>> {
    let (owner, _) = event.identify()?;
    let said = crate::turn_end(home, &owner, event.caller.agent.clone());
    Ok(Some(answer(&said)))
}

/// A large tool result, from a host that passes `limit` bytes on uncut.
pub fn tool_result(home: &Home, event: &Event, limit: usize) -> Result<Option<Value>> {
    let Some(result) = &event.result else {
        return Ok(None);
    };
    let Some(text) = crate::text_of(&result.content) else {
        return Ok(None);
    };
    let Some((output, footer)) = whole_output(&text, result) else {
        return Ok(None);
    };
    let is_cut = text.len() > limit || output.iter().any(|it| matches!(it, Piece::File(_)));
    let command = crate::command_of(&result.input);
    let input = Input {
        tool: &result.tool,
        command: command.as_deref(),
        output,
        footer,
        shown_bytes: text.len().min(limit),
        limit: is_cut.then_some(limit),
        ..Input::default()
    };
    let (owner, task) = event.identify()?;
    Ok(compress::result(home, &owner, &task, &input)
        .map(|text| json!({"content": [{"type": "text", "text": text}]})))
}

/// The output with each cut stream read from its file, and the footer. `None` if any of it is lost.
fn whole_output<'a>(text: &'a str, result: &'a ToolResult) -> Option<(Vec<Piece<'a>>, &'a str)> {
    if let Some(path) = &result.saved
        && text.starts_with(CUT_HEADING)
    {
        let notes = text.rfind(NOTES.0).filter(|_| text.ends_with(NOTES.1));
        let footer = notes.map_or("", |at| &text[at..]);
        return Some((vec![Piece::File(Path::new(path))], footer));
    }
    let (mut output, mut rest) = (Vec::new(), text);
    if let Some(path) = &result.saved
        && let Some(after) = footer(rest, path)
    {
        output.push(Piece::File(Path::new(path)));
        rest = after;
    }
    if let Some(path) = &result.saved_errors
        && let Some(after) = footer(rest, path)
    {
        let (before, errors) = rest.split_once(STDERR_HEADING)?;
        if errors.contains(STDERR_HEADING) || is_cut(before) {
            return None;
        }
        output.push(Piece::Bytes(
            &rest.as_bytes()[..before.len() + STDERR_HEADING.len()],
        ));
        output.push(Piece::File(Path::new(path)));
        rest = after;
    }
    if is_cut(rest) {
        return None;
    }
    if output.is_empty() || rest.len() > MAX_FOOTER {
        output.push(Piece::Bytes(std::mem::take(&mut rest).as_bytes()));
    }
    Some((output, rest))
}

/// Whether the text has one of the notes with which DSH ends a stream that it cut.
fn is_cut(text: &str) -> bool {
    [
        "\n[output truncated; full output: ",
        "\n[some output was dropped from memory; ",
    ]
    .iter()
    .any(|note| text.contains(note))
}

/// Pi and DSH end a cut output with a line that names its file. What follows, such as the exit code, is not in the file.
fn footer<'a>(text: &'a str, saved: &str) -> Option<&'a str> {
    let (_, after) = text.rsplit_once(saved)?;
    Some(
        after
            .split_once('\n')
            .map_or("", |(_, footer)| footer.trim_start_matches('\n')),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_footer_is_what_follows_the_hosts_note() {
        let pi = "tail\n\n[Showing lines 9-10 of 10. Full output: /tmp/a.log]\n\nCommand exited with code 1";
        assert_eq!(footer(pi, "/tmp/a.log"), Some("Command exited with code 1"));
        let dsh =
            "tail\n[output truncated; full output: /tmp/a.log]\n[stderr]\noops\n[exit code: 2]";
        assert_eq!(
            footer(dsh, "/tmp/a.log"),
            Some("[stderr]\noops\n[exit code: 2]")
        );
        assert_eq!(
            footer("tail\n[full output: /tmp/a.log]", "/tmp/a.log"),
            Some("")
        );
        assert_eq!(footer("tail", "/tmp/a.log"), None);
    }
}
