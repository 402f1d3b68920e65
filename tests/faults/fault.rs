//! The faults, and how each is done to one owner.

use std::time::Duration;

use aus_core::browser::lifecycle::{Paths, RunningBrowser};
use aus_core::os::budget::Budget;
use aus_core::os::files;
use aus_core::os::process::{Process, Signal};
use aus_core::state::owner::Owner;

use crate::World;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Harness,
    Server,
    Shim,
    Daemon,
    Launcher,
    Chrome,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Kill(Part),
    Freeze(Part),
    /// All of an owner's processes are stopped, and then go on.
    Sleep,
    FullDisk,
    SocketsDeleted,
    StateTruncated,
    PidReused,
}

/// How long the parts are frozen that only the harness or its user could replace.
const SPELL: Duration = Duration::from_millis(1500);

/// Longer than a browser may take over a simple question.
const SLEEP: Duration = Duration::from_secs(10);

/// The harness's children whose command line holds `text`.
pub fn children(harness: Process, text: &str) -> Vec<Process> {
    let threads = files::entries(format!("/proc/{}/task", harness.pid).as_ref());
    let pids: String = threads
        .filter_map(|thread| std::fs::read_to_string(thread.join("children")).ok())
        .collect();
    let children = pids
        .split_whitespace()
        .filter_map(|pid| Process::of(pid.parse().ok()?));
    children
        .filter(|child| child.command_line().is_some_and(|line| line.contains(text)))
        .collect()
}

impl Fault {
    pub fn all() -> Vec<Self> {
        let parts = [
            Part::Harness,
            Part::Server,
            Part::Shim,
            Part::Daemon,
            Part::Launcher,
            Part::Chrome,
        ];
        let others = [
            Self::Sleep,
            Self::FullDisk,
            Self::SocketsDeleted,
            Self::StateTruncated,
            Self::PidReused,
        ];
        parts
            .into_iter()
            .flat_map(|part| [Self::Kill(part), Self::Freeze(part)])
            .chain(others)
            .collect()
    }

    /// A shim can be gone before it is seen.
    pub fn may_miss(self) -> bool {
        let (Self::Kill(part) | Self::Freeze(part)) = self else {
            return false;
        };
        part == Part::Shim
    }

    /// A shim lives for a moment, so it is waited for until `turn` is cancelled. Returns whether there was a victim.
    pub fn strike(self, world: &World, browser: &RunningBrowser, turn: &Budget) -> bool {
        let (home, owner) = (&browser.plan.home, &browser.plan.owner);
        match self {
            Self::Kill(part) => {
                let killed = victim(part, browser, turn).filter(|it| it.signal(Signal::SIGKILL));
                // A call that reaches a process as it dies is struck by the fault, and is not the next call.
                return killed.is_some_and(|it| it.wait_exit(&Budget::seconds(10)).is_ok());
            }
            Self::Freeze(part) => {
                let Some(victim) =
                    victim(part, browser, turn).filter(|it| it.signal(Signal::SIGSTOP))
                else {
                    return false;
                };
                if matches!(part, Part::Harness | Part::Server | Part::Shim) {
                    std::thread::sleep(SPELL);
                    victim.signal(Signal::SIGCONT);
                }
            }
            Self::Sleep => {
                let parts = [
                    Part::Harness,
                    Part::Server,
                    Part::Launcher,
                    Part::Daemon,
                    Part::Chrome,
                ];
                let parts = parts.map(|part| victim(part, browser, turn));
                let signal_all = |signal| {
                    parts
                        .iter()
                        .flatten()
                        .filter(|it| it.signal(signal))
                        .count()
                };
                signal_all(Signal::SIGSTOP);
                std::thread::sleep(SLEEP);
                return signal_all(Signal::SIGCONT) > 0;
            }
            Self::FullDisk => world.disk.fill_for(SPELL),
            Self::SocketsDeleted => {
                // Chrome writes in it all the time, so it is moved away first.
                let deleted = world
                    .sandbox
                    .root()
                    .join(format!("deleted-{}", browser.chrome.pid));
                let is_gone = std::fs::rename(owner.sockets(home), &deleted).is_ok();
                let _ = std::fs::remove_dir_all(deleted);
                return is_gone;
            }
            Self::StateTruncated => {
                let truncate = |file| std::fs::File::options().write(true).open(file)?.set_len(9);
                let truncated = files::entries(&owner.folder(home))
                    .filter(|file| file.extension().is_some_and(|it| it == "json"))
                    .flat_map(truncate);
                return truncated.count() > 0;
            }
            Self::PidReused => {
                // An owner that died long ago, all of whose PIDs are now the bystander's. The next sweep finds it.
                let reused = Process {
                    start: world.bystander.start - 1,
                    ..world.bystander
                };
                let dead = Owner {
                    process: reused,
                    ..owner.clone()
                };
                let mut record = RunningBrowser {
                    launcher: reused,
                    chrome: reused,
                    daemon: reused,
                    ..browser.clone()
                };
                record.plan.owner = dead.clone();
                return files::write_json(&Paths::of(home, &dead).record, &record)
                    .and(dead.record(home, &record.plan.task))
                    .is_ok();
            }
        }
        true
    }
}

fn victim(part: Part, browser: &RunningBrowser, turn: &Budget) -> Option<Process> {
    let harness = browser.plan.owner.process;
    match part {
        Part::Harness => Some(harness),
        Part::Server => children(harness, " serve ").pop(),
        Part::Daemon => Some(browser.daemon),
        Part::Launcher => Some(browser.launcher),
        Part::Chrome => Some(browser.chrome),
        Part::Shim => loop {
            if let Some(shim) = children(
                harness,
                &format!("aus-{}-", browser.plan.owner.harness.name()),
            )
            .pop()
            {
                return Some(shim);
            }
            turn.pause(Duration::from_millis(1)).ok()?;
        },
    }
}
