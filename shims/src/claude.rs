//! Claude Code's hook events and answers. Only the members that are used are read, and each may be missing.

mod call;
mod prompt;
mod rules;
mod stop;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use aus_core::compress::{Input, Piece, held};
use aus_core::events::Said;
use aus_core::os::env;
use aus_core::os::process::Process;
use aus_core::state::owner::{Harness, Owner, Task};
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::call::{CallNote, PreToolUse};
pub use self::prompt::UserPromptSubmit;
pub use self::stop::{Stop, SubagentStop};

/// What Claude Code puts before the name of each of our tools.
pub const TOOL_PREFIX: &str = "mcp__plugin_aus_suite__";

/// The characters of a shell command's output, and of any other result, above which the model gets only a preview.
const BASH_LIMIT: usize = 30_000;
const MCP_LIMIT: usize = 50_000;
const PREVIEW: usize = 2_000;

/// The Claude Code process that runs this hook.
pub fn owner() -> Result<Owner> {
    let process = match env::text("CLAUDE_PID") {
        Some(pid) => pid
            .parse()
            .ok()
            .and_then(Process::of)
            .context("CLAUDE_PID names no running process")?,
        None => Process::parent()?,
    };
    Ok(owner_of(process))
}

/// The Claude Code process whose mod runs this. A mod sets no `CLAUDE_PID`, so one that is set is an outer session's.
pub fn parent_owner() -> Result<Owner> {
    Process::parent().map(owner_of)
}

pub fn owner_of(process: Process) -> Owner {
    Owner {
        harness: Harness::Claude,
        process,
        session: None,
    }
}

/// Context for the model and a line for the person, as the answer to `event`.
pub fn answer(event: &str, said: Said) -> Option<Value> {
    let context = said
        .model
        .map(|text| json!({"hookEventName": event, "additionalContext": text}));
    let members = [
        ("hookSpecificOutput", context),
        ("systemMessage", said.person.map(Value::from)),
    ];
    let answer: serde_json::Map<_, _> = members
        .into_iter()
        .filter_map(|(key, it)| Some((key.into(), it?)))
        .collect();
    (!answer.is_empty()).then(|| answer.into())
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct SessionStart {
    pub session_id: Option<String>,
    pub source: String,
    pub transcript_path: PathBuf,
}

impl SessionStart {
    /// The task from now on, given the `current` one and the one `named` by `AUS_TASK_ID`.
    pub fn task(&self, owner: &Owner, current: Option<Task>, named: Option<&str>) -> Task {
        let conversation = self.session_id.as_deref();
        match self.source.as_str() {
            // The variable cannot change within a process, so under it this is the only way to a fresh profile.
            "clear" => Task::of(owner, conversation, None),
            "startup" | "fork" | "resume" => Task::of(owner, conversation, named),
            _ => current.unwrap_or_else(|| Task::of(owner, conversation, named)),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct PostToolUse {
    transcript_path: PathBuf,
    tool_name: String,
    tool_input: Value,
    tool_response: Value,
}

impl PostToolUse {
    /// The start of what a shell command printed, if the server may be holding its file.
    pub fn held_output(&self) -> Option<&str> {
        let start = self.tool_response.get("stdout")?.as_str()?;
        (self.tool_name == "Bash" && start.len() >= held::MIN_BYTES).then_some(start)
    }

    /// The response with its text replaced by `compress`. Claude Code ignores one that has another shape.
    pub fn replaced(&self, compress: impl FnOnce(&Input) -> Option<String>) -> Option<Value> {
        let command = crate::command_of(&self.tool_input);
        let compress = |text: &str, saved: Option<&Path>, limit: usize| {
            // Claude Code counts characters, so a text of more bytes than the limit may still reach the model whole.
            let is_cut = saved.is_some() || text.chars().count() > limit;
            compress(&Input {
                tool: &self.tool_name,
                command: command.as_deref(),
                output: vec![saved.map_or(Piece::Bytes(text.as_bytes()), Piece::File)],
                shown_bytes: if is_cut {
                    text.len().min(PREVIEW)
                } else {
                    text.len()
                },
                limit: is_cut.then_some(limit),
                ..Input::default()
            })
        };
        match &self.tool_response {
            Value::Object(response)
                if self.tool_name == "Bash" && self.tool_response["isImage"] != true =>
            {
                let text = self.tool_response["stdout"].as_str()?;
                let saved = self.tool_response["persistedOutputPath"].as_str();
                let smaller = compress(text, saved.map(Path::new), BASH_LIMIT)?;
                let mut response = response.clone();
                response.insert("stdout".into(), smaller.into());
                // With these it would show only a preview of the replacement.
                response.retain(|key, _| !key.starts_with("persistedOutput"));
                Some(response.into())
            }
            Value::Array(blocks) => {
                let smaller = compress(&crate::text_of(blocks)?, None, MCP_LIMIT)?;
                Some(json!([{"type": "text", "text": smaller}]))
            }
            Value::String(text) => compress(text, self.saved(text), MCP_LIMIT).map(Value::from),
            _ => None,
        }
    }

    /// The file named by the notice that stands in for an oversized MCP result. A server could write such a
    /// notice itself, so only a file among this session's own tool results counts.
    fn saved<'a>(&self, notice: &'a str) -> Option<&'a Path> {
        let (_, rest) = notice
            .strip_prefix("Error: result (")?
            .split_once("Output has been saved to ")?;
        let path = Path::new(rest.split_once(".\n")?.0);
        (path.parent()? == self.transcript_path.with_extension("").join("tool-results"))
            .then_some(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saved_for(path: &str) -> Option<Value> {
        let notice = format!(
            "Error: result (9 characters) exceeds it. Output has been saved to {path}.\nFormat: text"
        );
        let event = json!({"transcript_path": "/p/s.jsonl", "tool_name": "mcp__x__y", "tool_response": notice});
        let event: PostToolUse = serde_json::from_value(event).unwrap();
        event.replaced(|input| match input.output[..] {
            [Piece::File(path)] => Some(path.display().to_string()),
            _ => None,
        })
    }

    #[test]
    fn only_the_sessions_own_saved_result_is_read() {
        assert_eq!(
            saved_for("/p/s/tool-results/a.txt"),
            Some("/p/s/tool-results/a.txt".into())
        );
        assert_eq!(saved_for("/p/notes.txt"), None);
        assert_eq!(saved_for("/p/s/tool-results/../../notes.txt"), None);
    }

    #[test]
    fn the_command_of_an_mcp_shell_is_passed_on() {
        for input in [
            json!({"command": "cat app.log"}),
            json!({"cmd": ["cat", "app.log"]}),
        ] {
            for response in [json!("text"), json!([{"type": "text", "text": "text"}])] {
                let event = json!({"tool_name": "mcp__box__shell", "tool_input": input, "tool_response": response});
                let event: PostToolUse = serde_json::from_value(event).unwrap();
                let replaced = event.replaced(|input| input.command.map(str::to_owned));
                assert!(replaced.unwrap().to_string().contains("cat app.log"));
            }
        }
    }

    #[test]
    fn clear_begins_a_task_even_under_a_name_and_compact_keeps_it() {
        let owner = Owner {
            harness: Harness::Claude,
            process: Process { pid: 2, start: 3 },
            session: None,
        };
        let task = |source: &str, session: &str, current, named| {
            SessionStart {
                session_id: Some(session.into()),
                source: source.into(),
                ..SessionStart::default()
            }
            .task(&owner, current, named)
        };
        for named in [None, Some("ticket")] {
            let first = task("startup", "a", None, named);
            assert_eq!(task("resume", "a", None, named), first);
            let cleared = task("clear", "b", Some(first.clone()), named);
            assert_ne!(cleared, first);
            assert_eq!(task("compact", "b", Some(cleared.clone()), named), cleared);
            assert_eq!(
                task("unheard of", "b", Some(cleared.clone()), named),
                cleared
            );
        }
        assert_ne!(
            task("fork", "b", None, None),
            task("startup", "a", None, None)
        );
    }
}
