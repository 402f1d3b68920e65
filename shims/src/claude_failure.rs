//! A shell command that failed in Claude Code, which shows only an excerpt of its output and lets no hook replace that.
//!
//! The hook works out the better text. Where the plugin's mod runs, the mod fetches it and puts it in the excerpt's
//! place. Elsewhere the hook adds the lines that the excerpt hides.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use aus_core::compress::held::status::{self, Status};
use aus_core::compress::held::{self, Excerpt, Miss};
use aus_core::compress::{self, Input, Piece};
use aus_core::events::Said;
use aus_core::os::{env, files, ids};
use aus_core::policy::overrides::MIN_THRESHOLD;
use aus_core::state::home::Home;
use aus_core::state::owner::Owner;
use serde::Deserialize;
use serde_json::Value;

use crate::claude;

/// The most characters that Claude Code shows of an error, and passes on of a hook's context.
const LIMIT: usize = 10_000;
const CUT_OPENING: &str = "\n\n... [";
const CUT_CLOSING: &str = " characters truncated] ...\n\n";
const CONTEXT_HEADING: &str =
    "The failed command printed more than its result shows. From the rest:\n";

#[derive(Debug, Deserialize)]
#[serde(tag = "hook_event_name")]
pub enum Event {
    PostToolUseFailure(Failure),
    /// From the mod: it has loaded.
    ModStart,
    /// From the mod: this result is about to go to the model.
    ModAppend(Failure),
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Failure {
    tool_use_id: String,
    tool_input: Value,
    /// `Exit code 3` on a line, and then the output or an excerpt of it.
    error: String,
}

pub fn handle(home: &Home, event: &Event) -> Result<Option<Value>> {
    match event {
        Event::Unknown => Ok(None),
        Event::PostToolUseFailure(failure) => failure.shorten(home, &claude::owner()?),
        Event::ModStart => {
            files::private_dir(&replacements(home, &claude::parent_owner()?))?;
            Ok(None)
        }
        Event::ModAppend(failure) => {
            let path = failure.replacement(home, &claude::parent_owner()?);
            let text = files::if_present(std::fs::read_to_string(&path))?;
            files::if_present(std::fs::remove_file(path))?;
            Ok(text.map(Value::from))
        }
    }
}

/// The folder in which texts wait for the mod. It exists only where the mod runs.
fn replacements(home: &Home, owner: &Owner) -> PathBuf {
    owner.folder(home).join("replacements")
}

impl Failure {
    fn shorten(&self, home: &Home, owner: &Owner) -> Result<Option<Value>> {
        let is_large = self.error.len() as u64 >= MIN_THRESHOLD;
        let Some((exit, shown)) = self
            .exit_and_output()
            .filter(|_| is_large && compress::is_on(home))
        else {
            return Ok(None);
        };
        let has_mod = replacements(home, owner).is_dir();
        let whole = excerpt(shown).and_then(|excerpt| claim(home, owner, excerpt, has_mod));
        // What is as long as the limit, or says that it was cut, is not the whole output.
        let is_whole = self.error.encode_utf16().count() < LIMIT && !shown.contains(CUT_CLOSING);
        if whole.is_none() && !(has_mod && is_whole) {
            return Ok(None);
        }
        let heading = if has_mod { exit } else { CONTEXT_HEADING };
        let command = crate::command_of(&self.tool_input);
        let input = Input {
            tool: "Bash",
            command: command.as_deref(),
            output: vec![Piece::Bytes(whole.as_deref().unwrap_or(shown.as_bytes()))],
            shown_bytes: if has_mod { shown.len() } else { 0 },
            limit: whole.is_some().then_some(LIMIT - heading.len()),
            beside: if has_mod { "" } else { shown },
            ..Input::default()
        };
        let Some(shorter) = compress::result(home, owner, &owner.task(home), &input) else {
            return Ok(None);
        };
        let text = format!("{heading}{shorter}");
        if has_mod {
            files::write_atomic(&self.replacement(home, owner), text.as_bytes())?;
            return Ok(None);
        }
        Ok(claude::answer(
            "PostToolUseFailure",
            Said {
                model: Some(text),
                person: None,
            },
        ))
    }

    fn exit_and_output(&self) -> Option<(&str, &str)> {
        let (exit, output) = self.error.split_at(self.error.find('\n')? + 1);
        exit.starts_with("Exit code ").then_some((exit, output))
    }

    /// It is named for the text too, so a result that another mod has changed is left alone.
    fn replacement(&self, home: &Home, owner: &Owner) -> PathBuf {
        let name = ids::digest(&[self.tool_use_id.as_bytes(), self.error.as_bytes()]);
        replacements(home, owner).join(name)
    }
}

/// The whole output from the server. How that went is kept for the health report.
fn claim(home: &Home, owner: &Owner, excerpt: Excerpt, has_mod: bool) -> Option<Vec<u8>> {
    let taken = held::take(home, owner, excerpt);
    let status = match &taken {
        Ok(_) if has_mod => Status::Replacing,
        Ok(_) => Status::Adding,
        Err(miss) => {
            tracing::warn!("the output of a failed command is left to its host to cut: {miss}");
            Status::Missed(*miss)
        }
    };
    status::record(home, status);
    taken.ok()
}

/// The cut is in the middle. The same words anywhere else are the command's own.
fn excerpt(shown: &str) -> Option<Excerpt> {
    const SLACK: usize = 100;
    shown.match_indices(CUT_OPENING).find_map(|(at, _)| {
        let (hidden, tail) = shown[at + CUT_OPENING.len()..].split_once(CUT_CLOSING)?;
        let head = &shown[..at];
        let is_middle = head
            .encode_utf16()
            .count()
            .abs_diff(tail.encode_utf16().count())
            < SLACK;
        let hidden = hidden.parse().ok().filter(|_| is_middle)?;
        Some(Excerpt {
            head: head.into(),
            hidden,
            tail: tail.into(),
        })
    })
}

/// Has the server watch where this conversation's commands write: `<tmp>/claude-<uid>/<project>/<session>/tasks`.
pub fn watch_outputs(home: &Home, owner: &Owner, transcript: &Path) -> Result<()> {
    if !compress::is_on(home) {
        return Ok(());
    }
    let Some(session) = session_folder(transcript) else {
        status::record(home, Status::Missed(Miss::NoFolder));
        return Ok(());
    };
    // Some versions make it only for the first command, too late for a watch.
    files::private_dir(&session)?;
    held::watch(home, owner, &session.join("tasks"))
}

fn session_folder(transcript: &Path) -> Option<PathBuf> {
    let user = nix::unistd::geteuid().as_raw();
    let (project, session) = (transcript.parent()?.file_name()?, transcript.file_stem()?);
    // On macOS, Claude Code passes over the long `TMPDIR` that every process has.
    let chosen = env::path("TMPDIR").filter(|_| !cfg!(target_os = "macos"));
    let temporary = env::path("CLAUDE_CODE_TMPDIR")
        .or(chosen)
        .unwrap_or_else(|| "/tmp".into());
    let root = temporary.join(format!("claude-{user}"));
    let found = root.symlink_metadata().ok()?;
    (found.is_dir() && found.uid() == user).then(|| root.join(project).join(session))
}

#[cfg(test)]
mod tests {
    use super::excerpt;

    #[test]
    fn only_the_cut_in_the_middle_is_the_hosts() {
        let cut = |hidden: u32| format!("\n\n... [{hidden} characters truncated] ...\n\n");
        let half = "語".repeat(5000);
        let found = excerpt(&format!("{}{half}{}{half}", cut(1), cut(2))).unwrap();
        assert_eq!((found.hidden, found.tail), (2, half.clone()));
        assert_eq!(excerpt(&format!("a{}{half}", cut(1))), None);
    }
}
