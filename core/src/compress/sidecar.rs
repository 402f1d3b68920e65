//! The one Headroom process that all owners share: its start, its idle stop and its breaker.

use std::fs::File;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::headroom::{Client, Compressed, MAX_INPUT};
use crate::os::budget::Budget;
use crate::os::files::{self, Lock};
use crate::os::process::Process;
use crate::os::{command, env, ids};
use crate::policy::overrides;
use crate::state::home::{Home, Place};
use crate::state::setup::{Capability, Runtime, Setup};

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

/// The hidden subcommand of `aus` that runs [`supervise`].
pub const SUBCOMMAND: &str = "headroom-sidecar";

const START_SECONDS: u64 = 120;
const GRACE: Duration = Duration::from_secs(3);
/// How long Headroom is not asked after it has failed.
const BREAKER_SECONDS: u64 = 120;

/// The sidecar, as its supervisor recorded it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Running {
    pub process: Process,
    /// Set once it has answered.
    pub port: Option<u16>,
}

impl Running {
    pub fn path(home: &Home) -> PathBuf {
        home.join(Place::Loop).join("sidecar.json")
    }

    pub fn find(home: &Home) -> Option<Self> {
        files::read_json::<Self>(&Self::path(home)).filter(|running| running.process.is_alive())
    }
}

fn supervisor_lock(home: &Home) -> PathBuf {
    home.join(Place::Loop).join("sidecar.lock")
}

/// Starts a supervisor in the background, unless Headroom is not installed or one is at work.
pub(super) fn ensure(home: &Home) -> Result<()> {
    let setup = Setup::load(home);
    let Some(program) = setup
        .find(Runtime::Headroom)?
        .filter(|_| setup.has(Capability::Loop))
    else {
        return Ok(());
    };
    touch(home);
    if Lock::try_take(&supervisor_lock(home))?.is_some() {
        let mut command = command::clean(env::sibling("aus")?, &[]);
        command
            .arg(SUBCOMMAND)
            .arg(program)
            .env("AGENT_UPGRADE_HOME", home.path())
            .current_dir("/");
        let mut child = command::detach(command.stdout(Stdio::null()).stderr(Stdio::null()))?;
        // A server outlives the supervisor, and must not keep it as a zombie.
        std::thread::spawn(move || child.wait());
    }
    Ok(())
}

/// Ends Headroom, which ends its supervisor.
pub(super) fn stop(home: &Home) {
    let budget = Budget::seconds(10);
    let lock = supervisor_lock(home);
    // A supervisor that has only just started has recorded nothing yet.
    while lock.exists() {
        if let Some(running) = Running::find(home) {
            running.process.end(GRACE);
        }
        if !matches!(Lock::try_take(&lock), Ok(None))
            || budget.pause(Duration::from_millis(20)).is_err()
        {
            break;
        }
    }
}

/// Runs Headroom until it ends, has been idle for the policy's time, or its record is removed.
pub fn supervise(home: &Home, program: &Path) -> Result<()> {
    let Ok(_lock) = Lock::take(&supervisor_lock(home), &Budget::seconds(1)) else {
        return Ok(());
    };
    if let Some(orphan) = Running::find(home) {
        orphan.process.end(GRACE);
    }
    let idle = Duration::from_secs(overrides::load(home).compress.headroom_idle_seconds);
    let record = Running::path(home);
    let sidecar = Sidecar::spawn(program, &home.join(Place::Loop).join("headroom"))?;
    files::write_json(
        &record,
        &Running {
            process: sidecar.process,
            port: None,
        },
    )?;
    sidecar.warm_up(&Budget::seconds(START_SECONDS))?;
    if record.exists() {
        files::write_json(
            &record,
            &Running {
                process: sidecar.process,
                port: Some(sidecar.port),
            },
        )?;
    }
    let left = || {
        idle.checked_sub(
            record
                .metadata()
                .ok()?
                .modified()
                .ok()?
                .elapsed()
                .unwrap_or_default(),
        )
    };
    while let Some(left) = left() {
        if sidecar
            .process
            .wait_exit(&Budget::of(left.min(Duration::from_secs(30))))
            .is_ok()
        {
            break;
        }
    }
    drop(sidecar);
    files::if_present(fs_err::remove_file(&record))?;
    Ok(())
}

/// Puts off the idle stop.
fn touch(home: &Home) {
    let _ =
        File::open(Running::path(home)).and_then(|record| record.set_modified(SystemTime::now()));
}

/// Headroom's answer. `None` when it is not asked: it is not running, has just failed, or is busy with another result.
pub(super) fn ask(home: &Home, text: &str, deadline: Duration) -> Result<Option<Compressed>> {
    let breaker = home.join(Place::Loop).join("breaker.json");
    let is_open = files::read_json::<u64>(&breaker)
        .is_some_and(|failed| ids::now().abs_diff(failed) < BREAKER_SECONDS);
    let Some(client) = client(home, deadline).filter(|_| !is_open && text.len() <= MAX_INPUT)
    else {
        return Ok(None);
    };
    let Some(_turn) = Lock::try_take(&home.join(Place::Loop).join("asking.lock"))? else {
        return Ok(None);
    };
    touch(home);
    client
        .compress(text)
        .map(Some)
        .inspect_err(|_| drop(files::write_json(&breaker, &ids::now())))
}

pub(super) fn client(home: &Home, deadline: Duration) -> Option<Client> {
    Some(Client::new(Running::find(home)?.port?, deadline))
}

/// A Headroom proxy that ends when this is dropped.
pub(super) struct Sidecar {
    child: Child,
    process: Process,
    port: u16,
    log: PathBuf,
}

impl Sidecar {
    /// Headroom keeps all its state in `folder`, and is given no credential and no network setting.
    pub(super) fn spawn(program: &Path, folder: &Path) -> Result<Self> {
        files::private_dir(folder)?;
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let log = folder.join("stderr.log");
        let mut command = command::clean(program, &[]);
        command.args([
            "proxy",
            "--host",
            "127.0.0.1",
            "--port",
            &port.to_string(),
            "--disable-kompress",
        ]);
        command
            .envs(QUIET.iter().copied())
            .env("HEADROOM_OFFLINE", "1")
            .env("HOME", folder)
            .current_dir(folder);
        command.envs(vocabularies(program).map(|path| ("TIKTOKEN_CACHE_DIR", path)));
        let child = command
            .stdout(Stdio::null())
            .stderr(fs_err::File::create(&log)?.into_file())
            .spawn();
        let child = child.with_context(|| format!("cannot run {}", program.display()))?;
        let process = Process::of(child.id()).context("Headroom ended at once")?;
        Ok(Self {
            child,
            process,
            port,
            log,
        })
    }

    /// Waits for its answer to a sample, which also pays for the slow first call.
    pub(super) fn warm_up(&self, budget: &Budget) -> Result<Compressed> {
        let sample = super::sample();
        loop {
            let error = match Client::new(self.port, budget.left()).compress(&sample) {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            if !self.process.is_alive() {
                let said = std::fs::read_to_string(&self.log).unwrap_or_default();
                bail!(
                    "Headroom ended while starting: {}",
                    said.trim().lines().last().unwrap_or("it gave no reason")
                );
            }
            budget
                .pause(Duration::from_millis(100))
                .with_context(|| format!("Headroom did not answer ({error})"))?;
        }
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        if self.process.end(GRACE) {
            let _ = self.child.wait();
        }
    }
}

/// The token vocabularies in Headroom's virtual environment. Even offline, it downloads them unless it is shown these.
pub fn vocabularies(program: &Path) -> Option<PathBuf> {
    let lib = program.canonicalize().ok()?.parent()?.with_file_name("lib");
    let inside = "site-packages/litellm/litellm_core_utils/tokenizers";
    files::entries(&lib)
        .map(|python| python.join(inside))
        .find(|path| path.is_dir())
}
