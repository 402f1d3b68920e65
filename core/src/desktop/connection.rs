//! An owner's line to its sidecar: starts one when there is none, and sends each call once.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Map, Value};

use super::sidecar::Sidecar;
use super::turn::{self, Holdings, TurnWatcher};
use super::{NO_DETOUR, health};
use crate::os::budget::Budget;
use crate::os::text;
use crate::state::setup::Runtime;
use crate::tools::Call;
use crate::tools::client::{Tool, ToolResult};

pub struct Connection {
    watcher: TurnWatcher,
    /// What the running sidecar offers.
    pub tools: Vec<Tool>,
    pub version: String,
    has_started: bool,
    /// Whether a sidecar has replaced another since the model was last told.
    pub restarted: bool,
}

impl Connection {
    pub fn start(call: &Call) -> Result<Self> {
        Ok(Self {
            watcher: TurnWatcher::start(call.home, call.owner, idle(call))?,
            tools: Vec::new(),
            version: String::new(),
            has_started: false,
            restarted: false,
        })
    }

    /// Returns whether it had to start one, which knows no app yet.
    pub fn ensure_sidecar(&mut self, call: &Call) -> Result<bool> {
        let slot = &mut self.watcher.holdings().sidecar;
        if slot.as_ref().and_then(Sidecar::process).is_some() {
            return Ok(false);
        }
        // First, because on macOS dropping it ends the app that the next one would use.
        *slot = None;
        let program = call.setup.require(Runtime::ComputerUse)?;
        let namespace = turn::namespace(call.home, call.owner);
        let mut sidecar = Sidecar::start(&program, &namespace, &budget(call)).map_err(|error| {
            anyhow!("Open Computer Use did not start: {error:#}. Run `aus doctor`. {NO_DETOUR}")
        })?;
        if let Some(process) = sidecar.process() {
            turn::record(call.home, call.owner, process)?;
        }
        self.tools = std::mem::take(&mut sidecar.client.tools);
        self.version.clone_from(&sidecar.client.server_version);
        self.restarted |= std::mem::replace(&mut self.has_started, true);
        *slot = Some(sidecar);
        Ok(true)
    }

    /// A sidecar that does not answer is ended, which also stops any input under way.
    pub fn ask(
        &self,
        tool: &str,
        arguments: &Map<String, Value>,
        call: &Call,
    ) -> Result<ToolResult> {
        let Holdings { sidecar, until, .. } = &mut *self.watcher.holdings();
        let running = sidecar.as_mut().context("Open Computer Use has stopped.")?;
        let answer = running.client.call(tool, arguments, &budget(call));
        *until = Some(Instant::now() + idle(call));
        let answer = answer.map_err(|error| {
            *sidecar = None;
            anyhow!("Open Computer Use failed during {tool}, which may have taken effect: {error:#}. {NO_DETOUR}")
        })?;
        if answer.is_error {
            let said = text::tail(&answer.text, 2000).trim();
            bail!(
                "{said}\n{}",
                health::cure(&answer.text).unwrap_or(NO_DETOUR)
            );
        }
        Ok(answer)
    }

    /// Fails if another owner controls the desktop.
    pub fn may_control(&self, call: &Call) -> Result<()> {
        self.watcher.holdings().may_control(call.home)
    }

    pub fn take_control(&self, call: &Call) -> Result<()> {
        let mut holdings = self.watcher.holdings();
        holdings.until = Some(Instant::now() + idle(call));
        holdings.take_control(call.home, call.owner)
    }
}

pub fn budget(call: &Call) -> Budget {
    call.cancel
        .budget(Duration::from_secs(call.policy.desktop.call_seconds))
}

fn idle(call: &Call) -> Duration {
    Duration::from_secs(call.policy.desktop.idle_seconds)
}
