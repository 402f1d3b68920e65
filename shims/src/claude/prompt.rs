//! Which prompts are the person's. Claude Code also submits notices and scheduled prompts, and seldom says so.

use std::path::PathBuf;

use anyhow::Result;
use aus_core::os::{files, ids};
use aus_core::state::home::Home;
use aus_core::state::owner::Owner;
use serde::Deserialize;

/// How the prompts begin that Claude Code writes for others.
const NOTICES: [&str; 4] = [
    "<task-notification>",
    "<teammate-message",
    "<cross-session-message",
    "<channel ",
];
/// How much of a prompt identifies it. `Stop` clips a scheduled one at 1,000 UTF-16 units.
const KNOWN_CHARACTERS: usize = 400;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct UserPromptSubmit {
    prompt: String,
    source: Option<String>,
}

impl UserPromptSubmit {
    pub fn is_from_the_person(&self, home: &Home, owner: &Owner) -> bool {
        if let Some(source) = &self.source {
            return source == "user" || source == "sdk";
        }
        let prompt = self.prompt.trim_start();
        !NOTICES.iter().any(|it| prompt.starts_with(it)) && !mark(home, owner, prompt).exists()
    }
}

/// Remembers prompts that Claude Code will submit by itself.
pub fn schedule<'a>(
    home: &Home,
    owner: &Owner,
    prompts: impl IntoIterator<Item = &'a str>,
) -> Result<()> {
    prompts
        .into_iter()
        .try_for_each(|prompt| files::write_atomic(&mark(home, owner, prompt), b""))
}

/// These are now all that are scheduled. The text of any other is the person's again.
pub fn reschedule<'a>(
    home: &Home,
    owner: &Owner,
    prompts: impl IntoIterator<Item = &'a str>,
) -> Result<()> {
    files::if_present(std::fs::remove_dir_all(folder(home, owner)))?;
    schedule(home, owner, prompts)
}

fn folder(home: &Home, owner: &Owner) -> PathBuf {
    owner.folder(home).join("scheduled")
}

/// Named by a digest, so that no prompt is stored.
fn mark(home: &Home, owner: &Owner, prompt: &str) -> PathBuf {
    let start: String = prompt.trim().chars().take(KNOWN_CHARACTERS).collect();
    folder(home, owner).join(ids::digest(&[start.as_bytes()]))
}

#[cfg(test)]
mod tests {
    use aus_core::os::process::Process;
    use aus_core::state::owner::Harness;

    use super::*;

    #[test]
    fn a_scheduled_prompt_is_known_though_it_was_clipped_and_only_while_it_is_scheduled() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let owner = Owner {
            harness: Harness::Claude,
            process: Process { pid: 2, start: 3 },
            session: None,
        };
        let is_persons = |prompt: &str, source: Option<&str>| {
            let (prompt, source) = (prompt.into(), source.map(str::to_owned));
            UserPromptSubmit { prompt, source }.is_from_the_person(&home, &owner)
        };
        let long = "😀".repeat(900);
        let clipped = format!("{}… [+800 chars]", "😀".repeat(500));
        reschedule(&home, &owner, ["check", &clipped]).unwrap();
        assert!(!is_persons("check", None) && !is_persons(&long, None));
        assert!(is_persons("check it", None) && is_persons("check", Some("user")));
        assert!(!is_persons("new", Some("schedule_wakeup")));
        reschedule(&home, &owner, []).unwrap();
        assert!(is_persons("check", None));
    }
}
