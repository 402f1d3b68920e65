//! Whether holding outputs works here. The host does not document its files, so only real commands can tell.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Miss;
use crate::os::files;
use crate::state::home::{Home, Place};

/// What last happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[error("commands' output files are found; no long one has failed yet")]
    Holding,
    #[error("the last long one was read whole, and a mod can replace its excerpt")]
    Replacing,
    #[error(
        "the last long one was read whole; mods are off, so its hidden lines follow the excerpt"
    )]
    Adding,
    #[error("the model gets only the harness's own excerpt, because {0}")]
    Missed(Miss),
}

impl Status {
    pub fn works(self) -> bool {
        !matches!(self, Self::Missed(_))
    }
}

fn path(home: &Home) -> PathBuf {
    home.join(Place::Loop).join("held.json")
}

pub fn record(home: &Home, status: Status) {
    // These two say nothing of whether the next command will be found.
    let is_chance = matches!(status, Status::Missed(Miss::Ambiguous | Miss::Huge));
    if !is_chance && last(home) != Some(status) {
        let _ = files::write_json(&path(home), &status);
    }
}

pub(super) fn record_holding(home: &Home) {
    if matches!(
        last(home),
        None | Some(Status::Missed(Miss::NoFolder | Miss::NoServer))
    ) {
        record(home, Status::Holding);
    }
}

/// `None` until a session has run a command.
pub fn last(home: &Home) -> Option<Status> {
    files::read_json(&path(home))
}
