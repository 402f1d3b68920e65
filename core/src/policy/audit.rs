//! The audit log: one line of metadata for each action.

use std::fs::{File, OpenOptions};
use std::io::{Read, Seek, SeekFrom, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::os::files::{self, Lock};
use crate::os::ids;
use crate::policy::Class;
use crate::state::home::{Home, Place};
use crate::state::owner::{Harness, Owner};

/// The size at which the log becomes the previous log, of which one is kept.
const ROTATE_BYTES: u64 = 4 << 20;
/// How far back [`recent`] reads in each of the two.
const TAIL_BYTES: u64 = 64 << 10;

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Done,
    Failed,
    /// The policy or the person said no, and nothing ran.
    Denied,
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

fn previous(home: &Home) -> PathBuf {
    home.join(Place::PreviousAudit)
}

/// Appends a line. A log that cannot be written never fails the action.
pub fn record(home: &Home, owner: &Owner, action: &Action) {
    let decision = match (action.outcome, action.class) {
        (Outcome::Denied, _) | (_, Class::Forbidden) => Decision::Denied,
        (_, Class::Privileged) => Decision::Approved,
        (_, Class::Observe | Class::Interact) => Decision::Allowed,
    };
    let line = Line {
        time: ids::now(),
        harness: owner.harness,
        owner: owner.name(),
        verb: action.verb.to_owned(),
        class: action.class,
        decision,
        origin: action.origin.map(str::to_owned),
        milliseconds: action.duration.as_millis().try_into().unwrap_or(u64::MAX),
        bytes_in: action.bytes_in,
        bytes_out: action.bytes_out,
        outcome: action.outcome,
    };
    if let Err(error) = append(home, &line) {
        tracing::warn!("cannot write the audit log: {error:#}");
    }
}

fn append(home: &Home, line: &Line) -> Result<()> {
    let open = || {
        OpenOptions::new()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(path(home))
    };
    let mut log = open().or_else(|_| files::private_dir(home.path()).and_then(|()| Ok(open()?)))?;
    // One write to a file opened for appending, so that the lines of several processes never mix.
    log.write_all(format!("{}\n", serde_json::to_string(line)?).as_bytes())?;
    if log.stream_position()? >= ROTATE_BYTES
        && let Some(_lock) = Lock::try_take(&home.join(Place::AuditLock))?
        // Another writer may have rotated it between our write and our lock.
        && path(home).metadata()?.len() >= ROTATE_BYTES
    {
        fs_err::rename(path(home), previous(home))?;
    }
    Ok(())
}

/// The last `count` actions, oldest first.
pub fn recent(home: &Home, count: usize) -> Vec<Line> {
    let mut lines: Vec<_> = [previous(home), path(home)]
        .iter()
        .flat_map(|log| tail(log).unwrap_or_default())
        .collect();
    lines.split_off(lines.len().saturating_sub(count))
}

fn tail(log: &Path) -> Result<Vec<Line>> {
    let (mut file, mut bytes) = (File::open(log)?, Vec::new());
    file.seek(SeekFrom::Start(
        file.metadata()?.len().saturating_sub(TAIL_BYTES),
    ))?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes
        .split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;
    use crate::os::process::Process;

    #[test]
    fn concurrent_writers_lose_nothing_across_a_rotation() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(&folder.path().join("home"));
        let owner = Owner {
            harness: Harness::Pi,
            process: Process::current().unwrap(),
            session: None,
        };
        let verb = "v".repeat(4000);
        let action = Action {
            verb: &verb,
            class: Class::Privileged,
            origin: Some("https://example.com"),
            duration: Duration::from_millis(7),
            bytes_in: 1,
            bytes_out: 2,
            outcome: Outcome::Done,
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..300).for_each(|_| record(&home, &owner, &action)));
            }
        });
        let logs = [previous(&home), path(&home)];
        let text: String = logs
            .iter()
            .map(|log| fs_err::read_to_string(log).unwrap())
            .collect();
        assert_eq!(
            text.lines()
                .filter(|line| serde_json::from_str::<Line>(line).is_ok())
                .count(),
            1200
        );
        assert!(
            logs.iter()
                .all(|log| log.metadata().unwrap().mode() & 0o777 == 0o600)
        );
        let last = recent(&home, 3);
        assert_eq!(
            (last.len(), last[2].decision, last[2].milliseconds),
            (3, Decision::Approved, 7)
        );
    }
}
