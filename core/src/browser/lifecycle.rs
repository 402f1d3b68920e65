//! Starts an owner's browser, and closes it so that it is verifiably gone.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::wire::{Ending, Plan};
use crate::browser::handoff::lease;
use crate::os::budget::Budget;
use crate::os::channel::Channel;
use crate::os::files::{self, Lock};
use crate::os::process::{Process, Signal};
use crate::os::{command, env, ids, platform};
use crate::state::home::{Home, Place};
use crate::state::owner::Owner;
use crate::state::setup::Runtime;
use crate::tools::Call;

/// How long a launcher has to close Chrome in good order, which is what saves the newest cookies.
const GRACE: Duration = Duration::from_secs(4);

/// A running browser, as its launcher records it in the owner's folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunningBrowser {
    pub plan: Plan,
    pub profile: PathBuf,
    pub launcher: Process,
    pub chrome: Process,
    pub daemon: Process,
}

/// The files through which an owner's processes find its browser.
pub struct Paths {
    pub record: PathBuf,
    pub ending: PathBuf,
    /// Why the last browser did not come up.
    pub failure: PathBuf,
    /// What Chrome said as it crashed.
    pub last_words: PathBuf,
    /// The plan of a turn that used the browser, left for the next prompt to start it early.
    pub used: PathBuf,
    /// agent-browser's name for the session.
    pub session: String,
    pub control: PathBuf,
    pub daemon: PathBuf,
}

impl Paths {
    pub fn of(home: &Home, owner: &Owner) -> Self {
        let (folder, sockets) = (owner.folder(home), owner.sockets(home));
        let session = format!("codexification-{}", owner.harness.name());
        Self {
            record: folder.join("browser.json"),
            ending: folder.join("ending.json"),
            failure: folder.join("failure.json"),
            last_words: folder.join("last-words.json"),
            used: folder.join("used.json"),
            control: sockets.join("launcher.sock"),
            daemon: sockets.join(format!("{session}.sock")),
            session,
        }
    }
}

impl RunningBrowser {
    pub fn read(home: &Home, owner: &Owner) -> Option<Self> {
        files::read_json(&Paths::of(home, owner).record)
    }

    /// The owner's browser, if every one of its processes is alive.
    pub fn running(home: &Home, owner: &Owner) -> Option<Self> {
        Self::read(home, owner).filter(|record| record.processes().all(Process::is_alive))
    }

    fn processes(&self) -> impl Iterator<Item = Process> + use<> {
        [self.launcher, self.chrome, self.daemon].into_iter()
    }
}

/// Serialises the starting and closing of one owner's browser, and the changes to its lease.
pub(crate) fn lock(home: &Home, owner: &Owner) -> Result<Lock> {
    Lock::take(
        &owner.folder(home).join("browser.lock"),
        &Budget::seconds(15),
    )
}

/// How the owner's browser would be started for this call.
pub(super) fn plan(call: &Call) -> Result<Plan> {
    let task = call.task.folder(call.home);
    let project = || {
        let folder = files::resolve(call.project);
        call.home
            .join(Place::Projects)
            .join(ids::digest(&[folder.as_os_str().as_encoded_bytes()]))
            .join("profile")
    };
    let own = [
        task.join("profile"),
        task.join(format!("profile-{}", call.owner.id())),
    ];
    Ok(Plan {
        home: call.home.clone(),
        owner: call.owner.clone(),
        task: call.task.clone(),
        chrome: call.setup.require(Runtime::Chrome)?,
        agent_browser: native(call.setup.require(Runtime::AgentBrowser)?),
        profiles: call
            .policy
            .browser
            .project_profile
            .then(project)
            .into_iter()
            .chain(own)
            .collect(),
        visible: env::flag("AUS_BROWSER_VISIBLE")?.unwrap_or(!call.setup.headless),
        prevent_focus: env::flag("AUS_BROWSER_PREVENT_FOCUS")?.unwrap_or(true),
        policy: call.policy.browser.clone(),
    })
}

/// npm's `agent-browser` command is a Node script; the program is beside it.
fn native(path: PathBuf) -> PathBuf {
    let script = files::resolve(&path);
    if script.ends_with("agent-browser.js") {
        script.with_file_name(format!("agent-browser-{}", platform::name()))
    } else {
        path
    }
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
        .filter(|record| record.plan == *plan && paths.control.exists())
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
    if !(paths.record.exists() || lease::path(home, owner).exists()) {
        return Ok(());
    }
    // Before the lock, which a harness that is exiting may not wait for. Once told, the launcher finishes alone.
    if let Some(record) = RunningBrowser::read(home, owner) {
        record.launcher.signal(Signal::SIGTERM);
    }
    let _lock = lock(home, owner)?;
    close_locked(home, owner)
}

pub(crate) fn close_locked(home: &Home, owner: &Owner) -> Result<()> {
    let paths = Paths::of(home, owner);
    if let Some(record) = RunningBrowser::read(home, owner).or_else(|| mended(&paths)) {
        end(&record)?;
        super::profile::clear_leftovers(&record.profile);
        let _ = std::fs::remove_dir_all(scratch(home, owner));
    }
    for path in [paths.record, paths.control, lease::path(home, owner)] {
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
        && uses_profile(record.chrome, &record.profile)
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

pub(super) fn uses_profile(process: Process, profile: &Path) -> bool {
    let switch = format!("--user-data-dir={} ", profile.display());
    process
        .command_line()
        .is_some_and(|line| format!("{line} ").contains(&switch))
}

/// The home and the temporary folder of Chrome's and the daemon's own files: short, private, and removed with them.
pub fn scratch(home: &Home, owner: &Owner) -> PathBuf {
    owner.sockets(home).join("t")
}

/// Why the owner's last browser is no longer there, in words for the model.
pub(crate) fn why_gone(home: &Home, owner: &Owner) -> (Ending, &'static str) {
    let ending = files::read_json(&Paths::of(home, owner).ending).unwrap_or(Ending::Crashed);
    let words = match ending {
        Ending::Closed => "was closed, as it is at the end of each turn",
        Ending::Idle => "was closed after standing idle",
        Ending::LeaseExpired => "was closed because the login handoff expired",
        Ending::WindowClosed => "window was closed, by the person or by the page",
        Ending::Crashed => "crashed or was killed",
    };
    (ending, words)
}

/// What the owner's last Chrome said as it crashed, if it said anything.
pub(crate) fn last_words(home: &Home, owner: &Owner) -> Option<String> {
    files::read_json(&Paths::of(home, owner).last_words)?
}

/// What `aus status` and the GUI show of an owner's running browser.
#[derive(Debug, Serialize)]
pub struct Status {
    pub chrome_pid: u32,
    /// When a waiting login expires, in seconds since the epoch.
    pub login_expires: Option<u64>,
}

pub fn status(home: &Home, owner: &Owner) -> Option<Status> {
    let chrome = RunningBrowser::read(home, owner)?.chrome;
    chrome.is_alive().then(|| Status {
        chrome_pid: chrome.pid,
        login_expires: lease::waiting(home, owner).map(|it| it.expires),
    })
}
