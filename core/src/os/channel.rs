//! One JSON value a line, each way, with a budget on every wait and a bound on what is read.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::PollFlags;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::os::budget::{Budget, Stopped};

/// The longest line that a peer may send.
pub const MAX_LINE: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Stopped(#[from] Stopped),
    #[error("the connection closed")]
    Closed,
    #[error("a message was longer than {} MB", MAX_LINE >> 20)]
    TooLong,
    #[error("a message was not the JSON expected: {0}")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Debug)]
pub struct Channel {
    input: File,
    output: File,
    buffer: Vec<u8>,
}

impl Channel {
    pub fn new(input: OwnedFd, output: OwnedFd) -> io::Result<Self> {
        fcntl(&output, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok(Self {
            input: input.into(),
            output: output.into(),
            buffer: Vec::new(),
        })
    }

    pub fn connect(socket: &Path) -> io::Result<Self> {
        Self::over(UnixStream::connect(socket)?)
    }

    pub fn over(stream: UnixStream) -> io::Result<Self> {
        Self::new(stream.try_clone()?.into(), stream.into())
    }

    pub fn send(&mut self, message: &impl Serialize, budget: &Budget) -> Result<(), Error> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        let mut rest = line.as_slice();
        while !rest.is_empty() {
            match self.output.write(rest) {
                Ok(written) => rest = &rest[written..],
                Err(error) if is_transient(&error) => {
                    budget.wait(&[(self.output.as_fd(), PollFlags::POLLOUT)])?;
                }
                Err(_) => return Err(Error::Closed),
            }
        }
        Ok(())
    }

    pub fn receive<T: DeserializeOwned>(&mut self, budget: &Budget) -> Result<T, Error> {
        let mut searched = 0;
        let mut chunk = [0; 16 << 10];
        loop {
            if let Some(at) = memchr::memchr(b'\n', &self.buffer[searched..]) {
                let rest = self.buffer.split_off(searched + at + 1);
                return Ok(serde_json::from_slice(&std::mem::replace(
                    &mut self.buffer,
                    rest,
                ))?);
            }
            searched = self.buffer.len();
            if searched > MAX_LINE {
                return Err(Error::TooLong);
            }
            budget.check()?;
            budget.readable(self.input.as_fd())?;
            match self.input.read(&mut chunk) {
                Err(error) if is_transient(&error) => {}
                Ok(0) | Err(_) => return Err(Error::Closed),
                Ok(read) => self.buffer.extend_from_slice(&chunk[..read]),
            }
        }
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.input.as_fd()
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
