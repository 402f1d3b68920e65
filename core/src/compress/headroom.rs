//! Headroom's JSON compressor, which runs for one result and ends.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::os::budget::Budget;
use crate::os::process::Process;
use crate::os::{calendar, command, env, files};
use crate::state::home::{Home, Place};
use crate::state::setup::{Runtime, Setup};

/// The variables that keep Headroom, and the libraries in it, from reporting to anyone.
pub const QUIET: &[(&str, &str)] = &[
    ("HEADROOM_BEACON", "off"),
    ("HEADROOM_TELEMETRY", "off"),
    ("HEADROOM_UPDATE_CHECK", "off"),
    ("HEADROOM_NO_SUBSCRIPTION_TRACKING", "1"),
    ("DO_NOT_TRACK", "1"),
    ("ORT_DISABLE_TELEMETRY", "1"),
    ("LITELLM_LOCAL_MODEL_COST_MAP", "True"),
];

const SCRIPT: &str = include_str!("headroom.py");
/// A larger text would take Headroom longer than a result should wait.
const MAX_INPUT: usize = 1 << 20;
/// How long Headroom is not asked after it has failed.
const BREAKER_SECONDS: u64 = 120;

/// Headroom's version of `json`. `None` if it is not installed or has just failed, or the text is too large for it.
pub(super) fn ask(home: &Home, json: &str, deadline: Duration) -> Result<Option<String>> {
    let breaker = home.join(Place::Loop).join("breaker.json");
    let has_just_failed = files::read_json::<u64>(&breaker)
        .is_some_and(|failed| calendar::now().abs_diff(failed) < BREAKER_SECONDS);
    if has_just_failed || json.len() > MAX_INPUT {
        return Ok(None);
    }
    let Ok(Some(program)) = usable(home).inspect_err(|error| tracing::warn!("{error:#}")) else {
        return Ok(None);
    };
    let answer = compress(&program, json, &Budget::of(deadline));
    if answer.is_err() {
        files::write_json(&breaker, &calendar::now())?;
    }
    // What it printed as it failed may quote the text, which must stay out of the log.
    answer
        .map(Some)
        .ok()
        .context("Headroom failed or was late; `aus doctor` checks it")
}

fn usable(home: &Home) -> Result<Option<PathBuf>> {
    let program = Setup::load(home).find(Runtime::Headroom)?;
    program.as_deref().map(python).transpose()?;
    Ok(program)
}

pub(super) fn compress(program: &Path, json: &str, budget: &Budget) -> Result<String> {
    let mut input = tempfile::tempfile()?;
    input.write_all(json.as_bytes())?;
    input.rewind()?;
    command::run(script(program, "compress")?.stdin(input), budget)
}

/// A command that prints Headroom's version. Headroom's own command cannot unless its dependencies are installed.
pub fn version_command(program: &Path) -> Command {
    script(program, "version").unwrap_or_else(|_| {
        let mut wrapper = command::clean(program, &[]);
        wrapper.arg("--version").envs(QUIET.iter().copied());
        wrapper
    })
}

fn script(program: &Path, action: &str) -> Result<Command> {
    let mut command = command::clean(python(program)?, &[]);
    command
        .args(["-c", SCRIPT, action])
        .envs(QUIET.iter().copied())
        .current_dir("/");
    Ok(command)
}

/// The Python that has Headroom: the one that its command names in its first line, or else the one beside it.
fn python(program: &Path) -> Result<PathBuf> {
    let mut opening = Vec::new();
    File::open(program)?.take(1024).read_to_end(&mut opening)?;
    let opening = String::from_utf8_lossy(&opening);
    let named = opening
        .strip_prefix("#!")
        .and_then(|it| it.split_whitespace().next())
        .map(PathBuf::from);
    let is_python = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with("python"))
    };
    let beside = program.canonicalize()?.with_file_name("python");
    let found = named
        .filter(is_python)
        .into_iter()
        .chain([beside])
        .find(|path| env::is_executable(path));
    found.with_context(|| {
        format!(
            "{} belongs to no Python. Point {} at the `headroom` command that pip installed.",
            program.display(),
            Runtime::Headroom.variable()
        )
    })
}

/// The token vocabularies in Headroom's virtual environment. Even offline, its proxy downloads them unless shown these.
pub fn vocabularies(program: &Path) -> Option<PathBuf> {
    let lib = program.canonicalize().ok()?.parent()?.with_file_name("lib");
    let inside = "site-packages/litellm/litellm_core_utils/tokenizers";
    files::entries(&lib)
        .map(|python| python.join(inside))
        .find(|path| path.is_dir())
}

/// Stops the Headroom that version 0.1.0 kept running between results.
pub fn stop_sidecar(home: &Home) {
    #[derive(Deserialize)]
    struct Sidecar {
        process: Process,
    }
    if let Some(Sidecar { process }) =
        files::read_json(&home.join(Place::Loop).join("sidecar.json"))
    {
        process.end(Duration::from_secs(3));
    }
}
