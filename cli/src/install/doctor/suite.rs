//! The suite itself: its ledger, its files, its server, and the user's policy.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use aus_core::os::budget::Budget;
use aus_core::os::{command, log};
use aus_core::policy::overrides;
use aus_core::state::home::{Home, Place};
use aus_core::state::owner::Harness;
use aus_core::state::setup::Setup;
use aus_core::tools::client::Client;
use aus_shims::bundle;

use super::checks::Checks;
use super::cure::Cure;
use crate::install::ledger::LedgerFile;
use crate::install::scan::System;
use crate::install::targets::Target;
use crate::install::{VERSION, programs, suite};

pub fn check(checks: &mut Checks) {
    let system = checks.system;
    let cure = || Some(Cure::Install);
    if system.inner.is_busy {
        checks.fail(
            "ledger",
            "an install is running. Check again when it has ended",
            None,
        );
    } else {
        checks.record("ledger", ledger(system), cure());
    }
    if system.installed.is_some() && checks.record("files", own_files(system), cure()) {
        checks.record("programs", start_programs(&system.home), None);
        checks.record("MCP server", handshake(system, &checks.setup), cure());
    }
    for target in system.inner.ledger.targets() {
        if matches!(target, Target::Link(_)) {
            let linked = target.verify(&system.home).map(|()| target.name());
            checks.record("command", linked, cure());
        }
    }
    policy(checks);
    last_warnings(checks);
}

fn policy(checks: &mut Checks) {
    let home = &checks.system.home;
    let mistakes = overrides::load(home).mistakes;
    if mistakes.is_empty() {
        return checks.pass("your policy", "no mistakes");
    }
    let detail = format!(
        "{}\nCorrect the file, or set it aside to go back to the shipped policy.",
        mistakes.join("\n")
    );
    checks.fail(
        "your policy",
        &detail,
        Some(Cure::SetAside(home.user_policy())),
    );
}

fn last_warnings(checks: &mut Checks) {
    let path = checks.system.home.join(Place::Log);
    let warnings = log::last_warnings(&path, 5);
    if !warnings.is_empty() {
        let detail = format!("from {}:\n{}", path.display(), warnings.join("\n"));
        checks.warn("last warnings", &detail);
    }
}

fn ledger(system: &System) -> Result<String> {
    let (path, file) = (system.home.ledger(), system.inner.ledger_file);
    ensure!(file != LedgerFile::Damaged, "{} is damaged", path.display());
    let entry = system.inner.ledger.entry.as_ref();
    let entry = entry
        .filter(|_| system.installed.is_some())
        .context("the suite is not installed")?;
    ensure!(file != LedgerFile::Missing, "{} is missing", path.display());
    ensure!(entry.complete, "the last run did not finish");
    Ok(format!(
        "aus {} in {}",
        entry.version,
        system.home.path().display()
    ))
}

/// Compares them with this build's byte for byte, so the other checks hold for the copies that the harnesses run.
fn own_files(system: &System) -> Result<String> {
    let stale = system.inner.stale_files.iter();
    let stale: Vec<_> = stale.map(|path| path.display().to_string()).collect();
    ensure!(
        stale.is_empty(),
        "missing, damaged, or not those of this build of aus {VERSION}:\n{}",
        stale.join("\n")
    );
    Ok("programs, adapters and policy copies are whole".into())
}

/// Given no input, each installed program says what it wanted and ends.
fn start_programs(home: &Home) -> Result<String> {
    // Their complaints must not reach the real log.
    let scratch = tempfile::tempdir()?;
    for name in bundle::BINARIES {
        let path = home.join(Place::Bin).join(name);
        let mut program = command::clean(&path, &[]);
        program.env("AGENT_UPGRADE_HOME", scratch.path());
        let output = command::output(&mut program, &Budget::seconds(30));
        ensure!(
            output.is_ok_and(|it| matches!(it.status.code(), Some(0..=2)) && !it.stderr.is_empty()),
            "{} does not start. Build or unpack the suite again, and run its `aus install`.",
            path.display()
        );
    }
    Ok(format!("all {} start", bundle::BINARIES.len()))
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
    let listed = Client::connect(&mut server, &Budget::seconds(20)).map(|client| client.tools);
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
            listed.iter().any(|tool| tool.name == spec.name),
            "`aus serve` does not offer {}",
            spec.name
        );
    }
    Ok(format!("it answered; tools on offer: {}", listed.len()))
}
