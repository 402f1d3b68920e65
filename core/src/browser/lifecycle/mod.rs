//! Starts an owner's browser, and closes it so that it is verifiably gone.

pub mod downloads;
mod ending;
pub mod history;
mod plan;
pub mod profile;
mod record;
pub mod switches;

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

pub use self::ending::Ending;
pub(crate) use self::ending::{last_words, why_gone};
pub use self::plan::Plan;
pub use self::record::{Paths, RunningBrowser};
use super::launcher::protocol::Request;
use crate::os::budget::Budget;
use crate::os::channel::Channel;
use crate::os::files::{self, Lock};
use crate::os::process::{Process, Signal};
use crate::os::{command, env, platform};
use crate::state::home::Home;
use crate::state::owner::{AgentId, Owner};

/// How long a launcher has to close Chrome in good order, which is what saves the newest cookies.
const GRACE: Duration = Duration::from_secs(4);

/// Serialises the starting and closing of one owner's browser, and the changes to its lease.
pub(crate) fn lock(home: &Home, owner: &Owner) -> Result<Lock> {
    Lock::take(
        &owner.folder(home).join("browser.lock"),
        &Budget::seconds(15),
    )
}

/// The browser that `plan` describes: the one started early for it, or a new one in place of any other.
pub(super) fn ensure(plan: &Plan, budget: &Budget) -> Result<RunningBrowser> {
    let (home, owner) = (&plan.home, &plan.owner);
    let _lock = lock(home, owner)?;
    let paths = Paths::of(home, owner);
    if plan.policy.prewarm {
        files::write_json(&paths.used, plan)?;
    }
    if let Some(record) = RunningBrowser::running(home, owner)
        .filter(|record| record.plan == *plan && paths.control.exists() && !paths.let_go.exists())
    {
        return Ok(record);
    }
    close_locked(home, owner)?;
    start(plan, budget)
}

/// Starts Chrome with no window while the model thinks, if the last turn used it.
pub(crate) fn prewarm(home: &Home, owner: &Owner) -> Result<()> {
    let used = Paths::of(home, owner).used;
    let Some(plan) = files::read_json::<Plan>(&used) else {
        return Ok(());
    };
    let _lock = lock(home, owner)?;
    if RunningBrowser::read(home, owner).is_none() {
        fs_err::remove_file(used)?;
        if plan.task == owner.task(home) {
            start(&plan, &Budget::seconds(5))?;
        }
    }
    Ok(())
}

fn start(plan: &Plan, budget: &Budget) -> Result<RunningBrowser> {
    if plan.visible {
        platform::display::check()?;
    }
    let (ours, theirs) = UnixStream::pair()?;
    let mut launcher = command::clean(
        env::sibling("aus-launcher")?,
        &[env::NETWORK, &["AUS_LOG", "AUS_AUTH_PRESENTATION"]].concat(),
    );
    launcher
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .current_dir("/");
    let mut child = command::detach(&mut launcher)?;
    drop(launcher);
    let process = Process::of(child.id());
    std::thread::spawn(move || child.wait());
    let mut channel = Channel::over(ours)?;
    let answer = channel
        .send(plan, budget)
        .and_then(|()| channel.receive::<Result<RunningBrowser, String>>(budget));
    if let (Err(_), Some(process)) = (&answer, process) {
        process.end(GRACE);
    }
    answer
        .context("The browser did not start")?
        .map_err(|why| anyhow!(why))
}

/// Closes the owner's browser, verifies that it has gone, and only then clears the lease.
pub fn close(home: &Home, owner: &Owner) -> Result<()> {
    let paths = Paths::of(home, owner);
    if !(paths.record.exists() || paths.lease.exists()) {
        return Ok(());
    }
    // Before the lock, which a harness that is exiting may not wait for. Once told, the launcher finishes alone.
    if let Some(record) = RunningBrowser::read(home, owner) {
        record.launcher.signal(Signal::SIGTERM);
    }
    let _lock = lock(home, owner)?;
    close_locked(home, owner)
}

/// Closes the tabs of a subagent that has ended. One that stopped at a login leaves them for the person.
pub fn close_agent_tabs(home: &Home, owner: &Owner, agent: &AgentId) -> Result<()> {
    match RunningBrowser::running(home, owner) {
        Some(record) if !Paths::of(home, owner).lease.exists() => record
            .connect()?
            .ask(Request::CloseTabs(Some(agent.clone())), &Budget::of(GRACE)),
        _ => Ok(()),
    }
}

pub(crate) fn close_locked(home: &Home, owner: &Owner) -> Result<()> {
    let paths = Paths::of(home, owner);
    if let Some(record) = RunningBrowser::read(home, owner).or_else(|| mended(&paths)) {
        end(&record)?;
        // Another agent's browser may have taken the profile since.
        if let Ok(Some(_unused)) = profile::try_lock(&record.profile) {
            history::clear(&record.profile);
        }
        let _ = std::fs::remove_dir_all(scratch(home, owner));
    }
    for path in [paths.record, paths.control, paths.let_go, paths.lease] {
        files::if_present(fs_err::remove_file(path))?;
    }
    Ok(())
}

/// A live launcher writes its damaged record again within a second.
fn mended(paths: &Paths) -> Option<RunningBrowser> {
    let budget = Budget::of(GRACE);
    while paths.record.exists() && budget.pause(Duration::from_millis(50)).is_ok() {
        if let Some(record) = files::read_json(&paths.record) {
            return Some(record);
        }
    }
    None
}

fn end(record: &RunningBrowser) -> Result<()> {
    record.launcher.end(GRACE);
    // With the launcher gone Chrome's pipe has closed, on which it leaves by itself.
    if record.chrome.wait_exit(&Budget::seconds(2)).is_err()
        && profile::is_used_by(&record.profile, record.chrome)
    {
        record.chrome.end(Duration::ZERO);
    }
    record.daemon.end(Duration::ZERO);
    let left: Vec<_> = record
        .processes()
        .filter(|it| it.is_alive())
        .map(|it| it.pid.to_string())
        .collect();
    ensure!(
        left.is_empty(),
        "The browser did not close: PID {} is still running. Try again.",
        left.join(", ")
    );
    Ok(())
}

/// The home and the temporary folder of Chrome's and the daemon's own files: short, private, and removed with them.
pub fn scratch(home: &Home, owner: &Owner) -> PathBuf {
    owner.sockets(home).join("t")
}
