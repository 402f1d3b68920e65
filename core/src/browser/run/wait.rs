//! Steps that wait for something that the model names.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::Map;

use super::{Run, tell};
use crate::browser::grammar::Command;
use crate::browser::wire::Request;
use crate::os::budget::Budget;
use crate::os::channel;

/// The daemon cannot be interrupted while it waits, so it is asked to wait this long at a time.
const SLICE_MILLIS: u64 = 400;

/// What is kept of the call's time for the look that follows a wait.
const MARGIN: Duration = Duration::from_secs(2);

pub(super) fn is_wait(command: &Command) -> bool {
    command.name.starts_with("wait")
}

impl Run<'_> {
    pub(super) fn wait(&mut self, command: &Command) -> Result<()> {
        let most = self.budget.left().saturating_sub(MARGIN);
        let pause = command
            .text("selector")
            .and_then(|word| word.trim().parse().ok());
        let asked = pause
            .or(command.number("timeout"))
            .map(Duration::from_millis);
        ensure!(
            asked <= Some(most),
            "This call has {} s left. Wait less, or over several calls.",
            most.as_secs()
        );
        let time =
            asked.unwrap_or(most.min(Duration::from_secs(self.call.policy.browser.settle_seconds)));
        let millis = time.as_millis().try_into()?;
        self.live()?.paged = None;
        match command.action() {
            "settle" => self
                .observe(
                    Request::Settle {
                        millis,
                        patient: true,
                    },
                    false,
                )
                .map(drop),
            "await_download" => {
                let file = self.await_download(millis)?;
                self.draft
                    .line(format!("The download is in {}", file.display()));
                Ok(())
            }
            _ => {
                let met = if pause.is_some() {
                    self.budget.pause(time).map_err(channel::Error::from)?;
                    true
                } else {
                    self.poll(command, &Budget::of(time))?
                };
                self.observe(Request::Look, false)?;
                ensure!(
                    met,
                    "It did not happen within {millis} ms. [\"snapshot\"] shows what is there."
                );
                Ok(())
            }
        }
    }

    /// Whether the condition came true in time.
    fn poll(&mut self, command: &Command, time: &Budget) -> Result<bool> {
        let mut fields = command.fields.clone();
        fields.insert("timeout".to_owned(), SLICE_MILLIS.into());
        let is_ref = command
            .text("selector")
            .is_some_and(|selector| selector.starts_with('@'));
        let wants_visible = matches!(command.text("state"), None | Some("visible" | "attached"));
        loop {
            // The daemon's `wait` takes only CSS.
            let action = if is_ref {
                "isvisible"
            } else {
                command.action()
            };
            match self.try_drive(action, Map::clone(&fields))? {
                Ok(data) if !is_ref || data["visible"] == wants_visible => return Ok(true),
                Err(_) if is_ref && !wants_visible => return Ok(true),
                Err(why) if !is_passing(&why) => bail!(tell::daemon_error(&why)),
                _ if time.check().is_err() => return Ok(false),
                _ => self
                    .budget
                    .pause(Duration::from_millis(20))
                    .map_err(channel::Error::from)?,
            }
        }
    }
}

/// A slice that ran out, or that a navigation cut short.
fn is_passing(error: &str) -> bool {
    let error = error.to_lowercase();
    ["timeout", "timed out", "context", "navigated"]
        .iter()
        .any(|word| error.contains(word))
}
