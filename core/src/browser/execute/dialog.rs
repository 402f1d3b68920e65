//! Answers a page's dialog.

use anyhow::{Result, ensure};

use super::Run;
use super::observe::Cause;
use crate::browser::command::DialogCommand;
use crate::browser::daemon;
use crate::browser::launcher::protocol::ActionKind;
use crate::browser::reply::{Event, Refusal};

impl Run<'_> {
    pub(super) fn dialog(&mut self, command: &DialogCommand) -> Result<()> {
        let answer = match command {
            DialogCommand::Status => {
                self.report(Event::Dialog(self.view.dialog.clone()));
                return Ok(());
            }
            DialogCommand::Accept(text) => daemon::Action::AcceptDialog {
                text: text.as_deref(),
            },
            DialogCommand::Dismiss => daemon::Action::DismissDialog,
        };
        ensure!(self.view.dialog.is_some(), Refusal::NoDialog);
        self.arm(ActionKind::Resume)?;
        self.send(&answer)?;
        self.observe(self.settle(), Cause::Press).map(drop)
    }
}
