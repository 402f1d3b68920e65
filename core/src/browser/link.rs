//! Connections to a running browser: its launcher, which observes, and its daemon, which drives.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::lifecycle::{Paths, RunningBrowser};
use super::wire::{Numbered, Request};
use crate::os::budget::Budget;
use crate::os::channel::{self, Channel};

/// How long a browser may take over a question that needs no work, before it is taken for frozen.
pub const PROMPTLY: Duration = Duration::from_secs(8);

fn connect(socket: &Path) -> Result<Channel, channel::Error> {
    Channel::connect(socket).map_err(|_| channel::Error::Closed)
}

pub struct Launcher {
    channel: Channel,
    sent: u64,
}

impl Launcher {
    pub fn connect(record: &RunningBrowser) -> Result<Self> {
        Ok(Self {
            channel: connect(&Paths::of(&record.plan.home, &record.plan.owner).control)?,
            sent: 0,
        })
    }

    /// A failure of the connection is a [`channel::Error`]; any other error is the launcher's answer.
    pub fn ask<T: DeserializeOwned>(&mut self, request: Request, budget: &Budget) -> Result<T> {
        self.sent += 1;
        self.channel.send(&Numbered(self.sent, request), budget)?;
        loop {
            let Numbered(number, answer): Numbered<Result<Value, String>> =
                self.channel.receive(budget)?;
            if number == self.sent {
                return Ok(serde_json::from_value(answer.map_err(|why| anyhow!(why))?)?);
            }
        }
    }
}

pub struct Daemon {
    channel: Channel,
    sent: u64,
}

impl Daemon {
    pub fn connect(socket: &Path) -> Result<Self> {
        Ok(Self {
            channel: connect(socket)?,
            sent: 0,
        })
    }

    /// Sends an action once, and never again. The inner error is the daemon's answer.
    pub fn drive(
        &mut self,
        action: &str,
        mut fields: Map<String, Value>,
        budget: &Budget,
    ) -> Result<Result<Value, String>, channel::Error> {
        #[derive(serde::Deserialize)]
        struct DaemonResponse {
            id: Option<String>,
            success: bool,

            data: Option<BTreeMap<String, Box<RawValue>>>,
            error: Option<String>,
        }
        self.sent += 1;
        let id = self.sent.to_string();
        fields.extend([
            ("id".to_owned(), id.as_str().into()),
            ("action".to_owned(), action.into()),
        ]);
        self.channel.send(&fields, budget)?;
        loop {
            let answer: DaemonResponse = self.channel.receive(budget)?;
            if answer.id.is_none_or(|answered| answered == id) {
                // A snapshot's table of refs repeats its tree, and as a `Value` would be many times its size.
                let wanted = answer
                    .data
                    .into_iter()
                    .flatten()
                    .filter(|(name, _)| !matches!(&**name, "refs" | "lifecycle"));
                let data =
                    wanted.map(|(name, raw)| Ok((name, serde_json::from_str::<Value>(raw.get())?)));
                return Ok(if answer.success {
                    Ok(data.collect::<serde_json::Result<_>>()?)
                } else {
                    Err(answer.error.unwrap_or_default())
                });
            }
        }
    }
}
