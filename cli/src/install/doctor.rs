//! Health checks that work by doing. Each failure names what is unavailable, and the command that cures it.

use std::io::IsTerminal;
use std::os::fd::OwnedFd;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use aus_core::os::budget::Budget;
use aus_core::os::channel::Channel;
use aus_core::os::platform::display;
use aus_core::os::platform::tab_sync::Consent;
use aus_core::os::{env, log};
use aus_core::policy::overrides;
use aus_core::state::home::Place;
use aus_core::state::owner::Harness;
use aus_core::state::setup::{Capability, Runtime, Setup};
use aus_core::{compress, desktop};
use aus_shims::bundle;
use serde::Serialize;
use serde_json::{Value, json};

use super::choices::capability_name;
use super::execute::Status;
use super::scan::System;
use super::targets::Target;
use super::{programs, runtimes, suite};

#[derive(Debug, Serialize)]
pub struct Report {
    pub healthy: bool,
    /// The areas with a failed check.
    pub unavailable: Vec<&'static str>,
    pub checks: Vec<Check>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Check {
    /// `suite`, a harness or a capability.
    pub area: &'static str,
    pub name: String,
    pub status: Status,
    pub detail: String,
    /// A command to run, where the detail does not itself give the cure.
    pub cure: Option<String>,
}

/// Takes some seconds: it opens a browser and starts Headroom. `on_check` hears of each result as it comes.
pub fn run(system: &System, on_check: &mut dyn FnMut(&Check)) -> Report {
    let mut doctor = Doctor {
        system,
        setup: Setup::load(&system.home),
        checks: Vec::new(),
        on_check,
    };
    doctor.suite();
    doctor.harnesses();
    for capability in [Capability::Browser, Capability::Loop, Capability::Desktop] {
        doctor.capability(capability);
    }
    let checks = doctor.checks;
    let mut unavailable: Vec<_> = checks
        .iter()
        .filter(|it| it.status == Status::Failed)
        .map(|it| it.area)
        .collect();
    unavailable.dedup();
    Report {
        healthy: unavailable.is_empty(),
        unavailable,
        checks,
    }
}

struct Doctor<'a> {
    system: &'a System,
    setup: Setup,
    checks: Vec<Check>,
    on_check: &'a mut dyn FnMut(&Check),
}

impl Doctor<'_> {
    fn say(
        &mut self,
        area: &'static str,
        name: &str,
        status: Status,
        detail: String,
        cure: Option<&str>,
    ) {
        let check = Check {
            area,
            name: name.into(),
            status,
            detail,
            cure: cure.map(str::to_owned),
        };
        (self.on_check)(&check);
        self.checks.push(check);
    }

    fn check(
        &mut self,
        area: &'static str,
        name: &str,
        cure: Option<&str>,
        result: Result<String>,
    ) -> bool {
        let passed = result.is_ok();
        match result {
            Ok(detail) => self.say(area, name, Status::Ok, detail, None),
            Err(error) => self.say(area, name, Status::Failed, format!("{error:#}"), cure),
        }
        passed
    }

    fn suite(&mut self) {
        let home = &self.system.home;
        let install = Some("aus install");
        self.check("suite", "ledger", install, ledger(self.system));
        if self.system.installed.is_some() {
            self.check("suite", "files", install, own_files(self.system));
            self.check(
                "suite",
                "MCP server",
                install,
                handshake(self.system, &self.setup),
            );
        }
        let mistakes = overrides::load(home).mistakes;
        let policy = if mistakes.is_empty() {
            Ok("no mistakes".into())
        } else {
            Err(anyhow::anyhow!(mistakes.join("\n")))
        };
        self.check("suite", "your policy", None, policy);
        let path = home.join(Place::Log);
        let warnings = log::last_warnings(&path, 5);
        if !warnings.is_empty() {
            let detail = format!("from {}:\n{}", path.display(), warnings.join("\n"));
            self.say("suite", "last warnings", Status::Warning, detail, None);
        }
    }

    fn harnesses(&mut self) {
        let (system, chosen) = (
            self.system,
            self.system.installed.clone().unwrap_or_default(),
        );
        for found in &system.harnesses {
            let area = found.harness.name();
            if !chosen.harnesses.contains(&found.harness) {
                self.say(area, found.name, Status::Skipped, "not chosen".into(), None);
                continue;
            }
            if let Some(problem) = &found.problem {
                let cure = format!("aus uninstall --harness {area}");
                self.say(
                    area,
                    found.name,
                    Status::Failed,
                    format!("{problem}. Install a version that fits, or drop this harness."),
                    Some(&cure),
                );
                continue;
            }
            self.check(
                area,
                found.name,
                None,
                Ok(found.version.clone().unwrap_or_default()),
            );
            let cure = format!("aus install --harness {area}");
            let targets = system
                .inner
                .ledger
                .changes
                .iter()
                .map(|change| &change.target);
            let targets: Vec<&Target> = targets
                .filter(|target| target.harness() == Some(found.harness))
                .collect();
            if targets.is_empty() {
                self.say(
                    area,
                    "registration",
                    Status::Failed,
                    "it was never completed".into(),
                    Some(&cure),
                );
            }
            for target in targets {
                let verified = target
                    .verify(&system.home)
                    .map(|()| target.name())
                    .with_context(|| target.name());
                self.check(area, "registration", Some(&cure), verified);
            }
        }
    }

    fn capability(&mut self, capability: Capability) {
        let (home, area) = (&self.system.home, capability_name(capability));
        if !self.setup.has(capability) {
            return self.say(
                area,
                "capability",
                Status::Skipped,
                "not chosen".into(),
                None,
            );
        }
        if capability == Capability::Loop {
            let round_trip = compress::check(home)
                .map(|()| "a log was compressed, and retrieved exactly".into());
            self.check(area, "compression", Some("aus install"), round_trip);
            if matches!(self.setup.find(Runtime::Headroom), Ok(None))
                && self.setup.headroom.is_none()
            {
                let detail = "not installed; the built-in compression works alone";
                return self.say(area, "Headroom", Status::Skipped, detail.into(), None);
            }
        }
        let install = format!("aus install --capability {area}");
        let mut ready = true;
        for (runtime, _) in runtimes::ALL
            .into_iter()
            .filter(|&(_, of)| of == capability)
        {
            let cure = if matches!(self.setup.find(runtime), Ok(Some(_))) {
                "aus upgrade"
            } else {
                &install
            };
            ready &= self.check(area, runtime.name(), Some(cure), self.version(runtime));
        }
        match capability {
            _ if !ready => {}
            Capability::Browser => self.browser(),
            Capability::Loop => {
                let program = self.setup.require(Runtime::Headroom);
                let served = program.and_then(|program| {
                    compress::check_headroom(home, &program, &Budget::seconds(90))
                });
                let cure = "aus uninstall --capability loop && aus install --capability loop";
                self.check(
                    area,
                    "sidecar",
                    Some(cure),
                    served.map(|()| "it started, compressed and stopped".into()),
                );
            }
            Capability::Desktop => {
                let listed = desktop::check(&self.setup)
                    .map(|checked| format!("it answered; open apps: {}", checked.apps));
                self.check(area, "a real call", None, listed);
            }
        }
    }

    fn version(&self, runtime: Runtime) -> Result<String> {
        let path = self.setup.require(runtime)?;
        let version = match programs::version(&path) {
            // The live check explains a Chrome that cannot start far better.
            Err(_) if runtime == Runtime::Chrome => return Ok(path.display().to_string()),
            version => version?,
        };
        if let Some(objection) = self.system.inner.manifest.objection(runtime, &version) {
            bail!("{} is {version}, and {objection}", path.display());
        }
        Ok(format!("{version} at {}", path.display()))
    }

    fn browser(&mut self) {
        if let Some(caveat) = display::check()
            .ok()
            .filter(|_| !self.setup.headless)
            .and_then(display::Display::caveat)
        {
            self.say("browser", "display", Status::Warning, caveat.into(), None);
        }
        if cfg!(target_os = "linux") && !self.setup.headless && env::which("notify-send").is_none()
        {
            let detail =
                "`notify-send` is not on PATH, so a waiting login shows in the harness alone";
            self.say(
                "browser",
                "notifications",
                Status::Skipped,
                detail.into(),
                None,
            );
        }
        let check = if std::io::stdin().is_terminal() {
            aus_core::standalone::check::check_with_consent
        } else {
            aus_core::standalone::check::check
        };
        let checked = match check(&self.system.home, &self.setup) {
            Ok(checked) => checked,
            Err(error) => {
                return self.say(
                    "browser",
                    "page",
                    Status::Failed,
                    format!("{error:#}"),
                    None,
                );
            }
        };
        let (width, height) = checked.viewport;
        self.check(
            "browser",
            "runtime copy",
            None,
            Ok(checked.runtime.display().to_string()),
        );
        self.check(
            "browser",
            "page",
            None,
            Ok(format!("opened at {width} x {height}, read and closed")),
        );
        let (status, detail) = match checked.focus_kept {
            Some(true) => (Status::Ok, "it stayed where it was"),
            Some(false) => (
                Status::Warning,
                "Chrome came to the front. Unless you clicked it, see docs/focus.md.",
            ),
            None => (Status::Skipped, "there is no window, or no way to tell"),
        };
        self.say("browser", "focus", status, detail.into(), None);
        let (status, detail) = match checked.consent {
            None | Some(Consent::Unavailable) => return,
            Some(Consent::Granted) => (Status::Ok, "this terminal may select Chrome's tabs"),
            Some(Consent::NotAsked) => (
                Status::Warning,
                "not asked yet, so an extension selects tabs. Run `aus doctor` in a terminal.",
            ),
            Some(Consent::Denied) => (
                Status::Warning,
                "refused, so an extension selects tabs. See System Settings > Privacy & Security > Automation.",
            ),
        };
        self.say("browser", "Automation", status, detail.into(), None);
    }
}

fn ledger(system: &System) -> Result<String> {
    let path = system.home.ledger();
    ensure!(
        !system.inner.ledger_damaged,
        "{} is damaged",
        path.display()
    );
    let entry = system
        .inner
        .ledger
        .entry
        .as_ref()
        .filter(|_| system.installed.is_some() && path.exists());
    let entry = entry.context("the suite is not installed")?;
    ensure!(entry.complete, "the last run did not finish");
    Ok(format!(
        "aus {} in {}",
        entry.version,
        system.home.path().display()
    ))
}

/// The adapters carry the policy copies, so these are compared byte for byte too.
fn own_files(system: &System) -> Result<String> {
    let binaries = bundle::BINARIES
        .iter()
        .map(|name| system.home.join(Place::Bin).join(name));
    let mut wrong: Vec<_> = binaries.filter(|path| !env::is_executable(path)).collect();
    wrong.extend(
        suite::stale_adapters(&system.home)
            .into_iter()
            .map(|(path, _)| path),
    );
    let wrong: Vec<_> = wrong
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    ensure!(
        wrong.is_empty(),
        "missing, or not those of aus {}:\n{}",
        super::VERSION,
        wrong.join("\n")
    );
    Ok("programs, adapters and policy copies are whole".into())
}

/// Talks to the installed server as a client would, and expects every chosen capability's tools.
fn handshake(system: &System, setup: &Setup) -> Result<String> {
    let mut serve = programs::users(suite::program(&system.home));
    let mut server = serve
        .arg("serve")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let pipes = server
        .stdout
        .take()
        .map(OwnedFd::from)
        .zip(server.stdin.take().map(OwnedFd::from));
    let listed = pipes
        .context("the server has no pipes")
        .and_then(|(from, to)| list_tools(Channel::new(from, to)?));
    // Its input is closed now, which is how a client says goodbye.
    if let Some(process) = aus_core::os::process::Process::of(server.id()) {
        process
            .wait_exit(&Budget::seconds(5))
            .or_else(|_| server.kill())?;
    }
    server.wait()?;
    let listed = listed.context("`aus serve` did not answer")?;
    for spec in setup
        .capabilities
        .iter()
        .flat_map(|&capability| aus_core::capabilities::specs(capability, Harness::Mcp))
    {
        ensure!(
            listed.iter().any(|tool| tool["name"] == spec.name),
            "`aus serve` does not offer {}",
            spec.name
        );
    }
    Ok(format!("it answered; tools on offer: {}", listed.len()))
}

fn list_tools(mut channel: Channel) -> Result<Vec<Value>> {
    let budget = Budget::seconds(20);
    let client = json!({ "name": "aus doctor", "version": super::VERSION });
    let params =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    channel.send(
        &json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params }),
        &budget,
    )?;
    channel.receive::<Value>(&budget)?;
    channel.send(
        &json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        &budget,
    )?;
    channel.send(
        &json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/list" }),
        &budget,
    )?;
    Ok(serde_json::from_value(
        channel.receive::<Value>(&budget)?["result"]["tools"].take(),
    )?)
}
