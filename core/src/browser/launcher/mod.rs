//! The connection to `aus-launcher`, which sees what the browser holds and does.

pub mod logs;
pub mod protocol;
pub mod report;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use self::protocol::{Numbered, Request};
use crate::os::budget::Budget;
use crate::os::channel::{self, Channel};

/// How long a browser may take over a question that needs no work, before it is taken for frozen.
pub const PROMPTLY: Duration = Duration::from_secs(8);

pub struct Launcher {
    channel: Channel,
    sent: u64,
}

impl Launcher {
    pub fn connect(socket: &Path) -> Result<Self> {
        let channel = Channel::connect(socket).map_err(|_| channel::Error::Closed)?;
        Ok(Self { channel, sent: 0 })
    }

    /// A failure of the connection is a [`channel::Error`]; any other error is the launcher's answer.
    pub fn ask<T: DeserializeOwned>(&mut self, request: Request, budget: &Budget) -> Result<T> {
        Ok(serde_json::from_str(self.exchange(request, budget)?.get())?)
    }

    fn exchange(&mut self, request: Request, budget: &Budget) -> Result<Box<RawValue>> {
        self.sent += 1;
        self.channel.send(&Numbered(self.sent, request), budget)?;
        loop {
            let Numbered::<Result<Box<RawValue>, String>>(number, answer) =
                self.channel.receive(budget)?;
            if number == self.sent {
                return answer.map_err(|why| anyhow!(why));
            }
        }
    }
}
