//! A process as PID plus start time, so that a reused PID is never taken for the process that had it.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;

use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use anyhow::{Context, Result};
pub use nix::sys::signal::Signal;
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

use crate::os::budget::{Budget, Stopped};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    pub start: u64,
}

impl Process {
    /// The process that has this PID now. A zombie has ended.
    pub fn of(pid: u32) -> Option<Self> {
        Some(Self {
            pid,
            start: os::start_time(pid)?,
        })
    }

    pub fn current() -> Result<Self> {
        Self::of(std::process::id()).context("cannot read this process's start time")
    }

    pub fn parent() -> Result<Self> {
        Self::of(std::os::unix::process::parent_id()).context("the parent process has gone")
    }

    /// The PIDs of its parent, that one's parent, and so on up to the system's first process.
    pub fn ancestors(self) -> impl Iterator<Item = u32> {
        std::iter::successors(os::parent(self.pid), |&pid| os::parent(pid))
            .take_while(|&pid| pid > 0)
    }

    pub fn is_alive(self) -> bool {
        Self::of(self.pid) == Some(self)
    }

    /// The program and its arguments; none if the process has gone.
    pub fn arguments(self) -> Vec<String> {
        let bytes = os::arguments(self.pid).filter(|_| self.is_alive());
        String::from_utf8_lossy(&bytes.unwrap_or_default())
            .split_terminator('\0')
            .map(str::to_owned)
            .collect()
    }

    /// The arguments joined by spaces, which is all that Chrome leaves of its own on Linux.
    pub fn command_line(self) -> Option<String> {
        let line = String::from_utf8_lossy(&os::arguments(self.pid)?).replace('\0', " ");
        self.is_alive().then_some(line)
    }

    /// Signals this very process; returns whether it was there.
    pub fn signal(self, signal: Signal) -> bool {
        let Ok(pid @ 2..) = i32::try_from(self.pid) else {
            return false;
        };
        self.is_alive() && nix::sys::signal::kill(Pid::from_raw(pid), signal).is_ok()
    }

    /// A descriptor that becomes readable when the process ends; `None` if it has, or if the system gives none.
    pub fn exit_watch(self) -> Option<OwnedFd> {
        os::exit_watch(self.pid).filter(|_| self.is_alive())
    }

    pub fn wait_exit(self, budget: &Budget) -> Result<(), Stopped> {
        if let Some(watch) = self.exit_watch() {
            return budget.readable(watch.as_fd());
        }
        while self.is_alive() {
            budget.pause(Duration::from_millis(10))?;
        }
        Ok(())
    }

    /// Asks the process to end, kills it after `grace`, and returns whether it is gone.
    pub fn end(self, grace: Duration) -> bool {
        [
            (Signal::SIGTERM, grace),
            (Signal::SIGKILL, Duration::from_secs(2)),
        ]
        .into_iter()
        .any(|(signal, time)| {
            if self.signal(signal) {
                self.wait_exit(&Budget::of(time)).is_ok()
            } else {
                !self.is_alive()
            }
        })
    }
}
