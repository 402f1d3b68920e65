//! The connection to agent-browser's daemon, which drives. Only this module knows its JSON and its wording.
//!
//! The daemon is spoken to directly, so nothing that a model writes is ever parsed as a flag of agent-browser.

mod action;
pub mod answers;

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

pub use self::action::{Action, Button, ColorScheme, Cookie, PictureFormat, Route, StorageArea};
use crate::os::budget::Budget;
use crate::os::channel::{self, Channel};

/// The daemon's own word that an action failed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    /// With Chrome's reason, such as `net::ERR_CONNECTION_REFUSED`.
    Navigation(String),
    Other(String),
}

impl Failure {
    fn read(words: &str) -> Self {
        match words.strip_prefix("Navigation failed: ") {
            Some(reason) => Self::Navigation(reason.to_owned()),
            // Its cures name its own command line.
            None => Self::Other(words.replace("`agent-browser ", "`")),
        }
    }
}

pub struct Daemon {
    channel: Channel,
    sent: u64,
}

impl Daemon {
    pub fn connect(socket: &Path) -> Result<Self, channel::Error> {
        let channel = Channel::connect(socket).map_err(|_| channel::Error::Closed)?;
        Ok(Self { channel, sent: 0 })
    }

    /// Sends an action once, and never again.
    pub fn perform(
        &mut self,
        action: &Action,
        budget: &Budget,
    ) -> Result<Result<Value, Failure>, channel::Error> {
        #[derive(Deserialize)]
        struct Response {
            id: Option<String>,
            success: bool,
            #[serde(default)]
            data: Value,
            error: Option<String>,
        }
        self.sent += 1;
        let id = self.sent.to_string();
        let mut request = action.request();
        request["id"] = id.as_str().into();
        self.channel.send(&request, budget)?;
        loop {
            let response: Response = self.channel.receive(budget)?;
            if response.id.is_some_and(|answered| answered != id) {
                continue;
            }
            return Ok(if response.success {
                Ok(response.data)
            } else {
                Err(Failure::read(&response.error.unwrap_or_default()))
            });
        }
    }
}
