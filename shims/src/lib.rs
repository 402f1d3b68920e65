//! What each harness sends and expects, and the frame that every per-event binary runs in.

pub mod adapter;
pub mod bundle;
pub mod claude;
pub mod claude_failure;
pub mod codex;

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use aus_core::events::{self, Said};
use aus_core::policy::overrides;
use aus_core::state::home::{self, Home};
use aus_core::state::owner::{AgentId, Owner};
use serde::de::DeserializeOwned;
use serde_json::Value;

// Loading the shared unwinder, `libgcc_s`, would be a tenth of an idle shim's time.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
#[expect(unsafe_code, reason = "it declares nothing, and only names a library")]
unsafe extern "C" {}

/// The most that is read of an event. It is twice the largest result that the loop compresses.
const MAX_EVENT: u64 = 64 << 20;

/// Reads one event, handles it and prints the answer. It returns whatever happens, so that the shim exits 0:
/// a hook that fails can cost the user their prompt.
pub fn run<E: DeserializeOwned>(handle: impl FnOnce(&Home, E) -> Result<Option<Value>>) {
    home::start_log();
    let attempt = || -> Result<()> {
        let mut input = Vec::new();
        io::stdin().take(MAX_EVENT).read_to_end(&mut input)?;
        if let Some(answer) = handle(&Home::from_env()?, serde_json::from_slice(&input)?)? {
            io::stdout().write_all(format!("{answer}\n").as_bytes())?;
        }
        Ok(())
    };
    if let Ok(Err(error)) = catch_unwind(AssertUnwindSafe(attempt)) {
        tracing::warn!("an event was not handled: {error:#}");
        let _ = writeln!(io::stderr(), "aus: {error:#}");
    }
}

/// What an event has to say. If it failed, that is what the person hears.
pub fn heard(outcome: Result<Said>) -> Said {
    outcome.unwrap_or_else(|error| Said {
        model: None,
        person: Some(format!("aus: {error:#}")),
    })
}

/// The person has sent a prompt, which is also when they hear of a mistake in their policy.
pub fn wake(home: &Home, owner: &Owner) -> Said {
    let Said { model, person } = heard(events::user_prompt(home, owner));
    let person = person
        .into_iter()
        .chain(overrides::untold_mistakes(home, owner))
        .reduce(|a, b| format!("{a}\n{b}"));
    Said { model, person }
}

/// The response of a subagent has ended, or with `None` that of the main agent.
pub fn turn_end(home: &Home, owner: &Owner, agent: Option<AgentId>) -> Said {
    heard(match agent {
        Some(agent) => events::agent_end(home, owner, agent),
        None => events::turn_end(home, owner),
    })
}

/// The command among a tool's arguments, whether it is a line or a list of words.
fn command_of(arguments: &Value) -> Option<String> {
    match arguments.get("command").or_else(|| arguments.get("cmd"))? {
        Value::Array(words) => Some(
            words
                .iter()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join(" "),
        ),
        line => line.as_str().map(str::to_owned),
    }
}

/// The text of a result's blocks. A result with any other kind of block is left alone.
fn text_of(blocks: &[Value]) -> Option<String> {
    let texts = blocks
        .iter()
        .map(|block| block["text"].as_str().filter(|_| block["type"] == "text"));
    Some(texts.collect::<Option<Vec<_>>>()?.join("\n"))
}
