//! Approval: the one way to a privileged action.

use anyhow::Result;

use crate::setup::Capability;
use crate::tool::Call;

/// What came of putting a question to the person.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    NobodyToAsk,
}

/// The harness's own prompt.
pub trait Approver {
    fn ask(&self, question: &str) -> Answer;
}

/// Lets privileged actions through, or says why not. `what` describes them to the person and is never logged.
pub fn authorize(call: &Call, _capability: Capability, what: &str) -> Result<()> {
    anyhow::ensure!(call.approver.ask(what) == Answer::Yes, "Not approved.");
    Ok(())
}
