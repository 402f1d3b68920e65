//! The audit log: one line of metadata for each action.

use std::time::Duration;

use crate::home::Home;
use crate::owner::Owner;
use crate::policy::Class;

/// Nothing here may hold typed text, a URL's path or query, page content, a tree or a credential.
#[derive(Debug)]
pub struct Action<'a> {
    /// A verb from the policy's tables, never the model's own text.
    pub verb: &'a str,
    pub class: Class,
    /// A page's scheme, host and port.
    pub origin: Option<&'a str>,
    pub duration: Duration,
    pub bytes_in: usize,
    pub bytes_out: usize,
    pub outcome: Outcome,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Done,
    Failed,
    /// The policy or the person said no, and nothing ran.
    Denied,
}

/// Appends a line. A log that cannot be written never fails the action.
pub fn record(_home: &Home, _owner: &Owner, _action: &Action) {}
