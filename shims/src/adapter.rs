//! What the Pi and DSH adapters send, to the shims and with each tool call, and what they get back.

use std::path::Path;

use anyhow::Result;
use aus_core::compress::{self, Input};
use aus_core::events::{self, Said};
use aus_core::os::process::Process;
use aus_core::policy::overrides;
use aus_core::state::home::Home;
use aus_core::state::owner::{Harness, Owner, Task};
use aus_core::state::setup::{Capability, Setup};
use serde::Deserialize;
use serde_json::{Value, json};

/// The session that an event or a call belongs to.
#[derive(Debug, Deserialize)]
pub struct Caller {
    pub session: String,
    /// `AUS_TASK_ID` as the host has it now. A long-running host changes it between tasks.
    pub task: Option<String>,
}

impl Caller {
    /// Pi runs one session at a time, so its process is the owner. In DSH each session is.
    pub fn identify(&self, harness: Harness, process: Process) -> (Owner, Task) {
        let owner = Owner {
            harness,
            process,
            session: (harness == Harness::Dsh).then(|| self.session.clone()),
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
}

impl Event {
    /// The adapter starts a shim itself, so the shim's parent is the harness.
    pub fn identify(&self) -> Result<(Owner, Task)> {
        Ok(self.caller.identify(self.harness, Process::parent()?))
    }
}

pub fn answer(said: &Said) -> Value {
    json!({"model": said.model, "person": said.person})
}

/// A prompt from the person. The answer also tells the adapter which results are too small to send.
pub fn prompt(home: &Home, event: &Event) -> Result<Option<Value>> {
    let (owner, task) = event.identify()?;
    let said = events::session_start(home, &owner, &task).map(|()| crate::wake(home, &owner));
    let mut answer = answer(&crate::heard(said));
    answer["compress"] = Setup::load(home).has(Capability::Loop).into();
    answer["threshold"] = overrides::load(home).compress.threshold_bytes.into();
    Ok(Some(answer))
}

/// A large tool result, from a host that passes `limit` bytes on uncut.
pub fn tool_result(home: &Home, event: &Event, limit: usize) -> Result<Option<Value>> {
    let Some(result) = &event.result else {
        return Ok(None);
    };
    let Some(text) = crate::text_of(&result.content) else {
        return Ok(None);
    };
    let (saved, footer) = result
        .saved
        .as_deref()
        .and_then(|path| Some((path, footer(&text, path)?)))
        .unzip();
    // The copy that we keep is said to be whole, so no stream may be cut but the one whose file is read.
    if is_cut(footer.unwrap_or(&text)) {
        return Ok(None);
    }
    let command = crate::command_of(&result.input);
    let input = Input {
        tool: &result.tool,
        command: command.as_deref(),
        text: &text,
        saved: saved.map(Path::new),
        footer: footer.unwrap_or_default(),
        shown: None,
        limit: Some(limit),
    };
    let (owner, task) = event.identify()?;
    Ok(compress::result(home, &owner, &task, &input)
        .map(|text| json!({"content": [{"type": "text", "text": text}]})))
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

/// Both hosts end a cut output with a line that names its file. What follows, such as the exit code, is not in the file.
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
