//! The audit log: one line of metadata for each action.

use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::os::calendar;
use crate::os::rotating::RotatingFile;
use crate::policy::Class;
use crate::policy::approval::Approver;
use crate::state::home::{Home, Place};
use crate::state::owner::{Harness, Owner};

/// The size at which the log becomes the previous log, of which one is kept.
const ROTATE_BYTES: u64 = 4 << 20;

/// An action that has begun. [`Action::finish`] writes its line.
///
/// Nothing here may hold typed text, a URL's path or query, page content, a tree or a credential.
#[must_use = "nothing is written until `finish`"]
pub struct Action<'a> {
    home: &'a Home,
    owner: &'a Owner,
    approver: Option<&'a dyn Approver>,
    verb: String,
    class: Class,
    began: Instant,
    origin: Option<String>,
    bytes_in: usize,
    bytes_out: usize,
}

impl<'a> Action<'a> {
    /// `verb` comes from the policy's tables, and is never the model's own text.
    pub fn begin(home: &'a Home, owner: &'a Owner, verb: &str, class: Class) -> Self {
        Self {
            home,
            owner,
            approver: None,
            verb: verb.to_owned(),
            class,
            began: Instant::now(),
            origin: None,
            bytes_in: 0,
            bytes_out: 0,
        }
    }

    /// For an action that may need approval. It leaves no line while its question is pending.
    pub fn approved_by(self, approver: &'a dyn Approver) -> Self {
        Self {
            approver: Some(approver),
            ..self
        }
    }

    /// For an action whose class turns out higher than its verb's.
    pub fn class(self, class: Class) -> Self {
        Self { class, ..self }
    }

    /// A page's scheme, host and port.
    pub fn origin(self, origin: Option<String>) -> Self {
        Self { origin, ..self }
    }

    pub fn sizes(self, bytes_in: usize, bytes_out: usize) -> Self {
        Self {
            bytes_in,
            bytes_out,
            ..self
        }
    }

    /// A log that cannot be written never fails the action.
    pub fn finish(self, outcome: Outcome) {
        if self.approver.is_some_and(Approver::is_pending) {
            return;
        }
        let decision = match (outcome, self.class) {
            (Outcome::Denied, _) | (_, Class::Forbidden) => Decision::Denied,
            (_, Class::Privileged) => Decision::Approved,
            (_, Class::Observe | Class::Interact) => Decision::Allowed,
        };
        let milliseconds = self.began.elapsed().as_millis();
        let line = Line {
            time: calendar::now(),
            harness: self.owner.harness,
            owner: self.owner.name(),
            command_line: self.owner.is_command(),
            verb: self.verb,
            class: self.class,
            decision,
            origin: self.origin,
            milliseconds: milliseconds.try_into().unwrap_or(u64::MAX),
            bytes_in: self.bytes_in,
            bytes_out: self.bytes_out,
            outcome,
        };
        let written = serde_json::to_string(&line)
            .map_err(Into::into)
            .and_then(|line| file(self.home).append(&line));
        if let Err(error) = written {
            tracing::warn!("cannot write the audit log: {error:#}");
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Done,
    Failed,
    /// The policy or the person said no, and nothing ran.
    Denied,
}

impl Outcome {
    pub fn of<T, E>(result: &Result<T, E>) -> Self {
        if result.is_ok() {
            Self::Done
        } else {
            Self::Failed
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// Its class needs no approval.
    Allowed,
    /// The person or their policy let a privileged action through.
    Approved,
    Denied,
}

/// An action as the log holds it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Seconds since the epoch.
    pub time: u64,
    pub harness: Harness,
    pub owner: String,
    /// Whether one of `aus`'s own commands did it. An agent's lines leave it out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub command_line: bool,
    pub verb: String,
    pub class: Class,
    pub decision: Decision,
    pub origin: Option<String>,
    pub milliseconds: u64,
    pub bytes_in: usize,
    pub bytes_out: usize,
    pub outcome: Outcome,
}

pub fn path(home: &Home) -> PathBuf {
    home.join(Place::Audit)
}

fn file(home: &Home) -> RotatingFile {
    RotatingFile {
        path: path(home),
        max_bytes: ROTATE_BYTES,
    }
}

/// The last `count` actions, oldest first.
pub fn recent(home: &Home, count: usize) -> Vec<Line> {
    let mut lines: Vec<_> = file(home)
        .last_lines()
        .iter()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();
    lines.split_off(lines.len().saturating_sub(count))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::process::Process;

    #[test]
    fn the_decision_follows_from_the_class_and_the_outcome() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(&folder.path().join("home"));
        let owner = Owner {
            harness: Harness::Pi,
            process: Process::current().unwrap(),
            session: None,
        };
        for (class, outcome, decision) in [
            (Class::Observe, Outcome::Done, Decision::Allowed),
            (Class::Interact, Outcome::Failed, Decision::Allowed),
            (Class::Privileged, Outcome::Failed, Decision::Approved),
            (Class::Privileged, Outcome::Denied, Decision::Denied),
            (Class::Forbidden, Outcome::Failed, Decision::Denied),
        ] {
            Action::begin(&home, &owner, "click", class)
                .sizes(1, 2)
                .finish(outcome);
            let line = recent(&home, 1).remove(0);
            assert_eq!((line.class, line.decision), (class, decision));
            assert_eq!((line.bytes_in, line.bytes_out), (1, 2));
        }
    }
}
