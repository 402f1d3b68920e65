//! How long a blocking call may wait: a deadline, and a switch that another thread can throw.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use crate::os::awake;

/// Why a wait ended early.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    #[error("timed out")]
    TimedOut,
    #[error("cancelled")]
    Cancelled,
}

/// Cancels every budget made from it. Closing the pipe wakes each `poll` that watches it.
#[derive(Debug, Clone)]
pub struct Cancel(Arc<(PipeReader, Mutex<Switch>)>);

#[derive(Debug)]
struct Switch {
    writer: Option<PipeWriter>,
    deadline: Option<Instant>,
}

impl Cancel {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let switch = Switch {
            writer: Some(writer),
            deadline: None,
        };
        Ok(Self(Arc::new((reader, Mutex::new(switch)))))
    }

    pub fn cancel(&self) {
        self.switch().writer = None;
    }

    pub fn is_cancelled(&self) -> bool {
        self.switch().writer.is_none()
    }

    /// No budget that is made from now on lasts beyond `deadline`.
    pub fn end_by(&self, deadline: Instant) {
        self.switch().deadline = Some(deadline);
    }

    /// Moves the deadline, if there is one, by a time that is not to count.
    pub fn postpone(&self, time: Duration) {
        if let Some(deadline) = &mut self.switch().deadline {
            *deadline += time;
        }
    }

    pub fn budget(&self, time: Duration) -> Budget {
        let asked = Instant::now() + time;
        Budget {
            deadline: self.switch().deadline.map_or(asked, |it| it.min(asked)),
            cancel: Some(self.clone()),
        }
    }

    fn switch(&self) -> MutexGuard<'_, Switch> {
        self.0.1.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug, Clone)]
pub struct Budget {
    deadline: Instant,
    cancel: Option<Cancel>,
}

impl Budget {
    pub fn of(time: Duration) -> Self {
        Self {
            deadline: awake::now() + time,
            cancel: None,
        }
    }

    pub fn seconds(seconds: u64) -> Self {
        Self::of(Duration::from_secs(seconds))
    }

    /// This budget, cut to at most `time` from now.
    #[must_use]
    pub fn at_most(&self, time: Duration) -> Self {
        Self {
            deadline: self.deadline.min(awake::now() + time),
            cancel: self.cancel.clone(),
        }
    }

    pub fn left(&self) -> Duration {
        self.deadline.saturating_duration_since(awake::now())
    }

    pub fn check(&self) -> Result<(), Stopped> {
        if self.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            Err(Stopped::Cancelled)
        } else if self.left().is_zero() {
            Err(Stopped::TimedOut)
        } else {
            Ok(())
        }
    }

    /// Sleeps for `time`, unless the budget ends first.
    pub fn pause(&self, time: Duration) -> Result<(), Stopped> {
        let _ = self.at_most(time).wait(&[]);
        self.check()
    }

    /// Waits until `fd` can be read, or is closed.
    pub fn readable(&self, fd: BorrowedFd) -> Result<(), Stopped> {
        self.wait(&[(fd, PollFlags::POLLIN)]).map(drop)
    }

    /// Waits until one of the descriptors is ready, and returns the index of the first that is.
    pub fn wait(&self, watched: &[(BorrowedFd, PollFlags)]) -> Result<usize, Stopped> {
        let cancel = self
            .cancel
            .iter()
            .map(|cancel| (cancel.0.0.as_fd(), PollFlags::POLLIN));
        let mut fds: Vec<_> = watched
            .iter()
            .copied()
            .chain(cancel)
            .map(|(fd, flags)| PollFd::new(fd, flags))
            .collect();
        loop {
            let sleep = self.left().min(awake::TICK) + Duration::from_micros(999);
            let due = Instant::now() + sleep;
            let polled = poll(
                &mut fds,
                PollTimeout::try_from(sleep).unwrap_or(PollTimeout::MAX),
            );
            awake::note_waking(due);
            if polled == Err(Errno::EINTR) {
                continue;
            }
            match fds[..watched.len()]
                .iter()
                .position(|fd| fd.any().unwrap_or(true))
            {
                Some(ready) => return Ok(ready),
                None => self.check()?,
            }
        }
    }
}
