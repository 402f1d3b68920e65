//! The record of a running browser, and the files round it.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use crate::browser::launcher::Launcher;
use crate::os::files;
use crate::os::process::Process;
use crate::state::home::{Home, Place};
use crate::state::owner::Owner;

/// A running browser, as its launcher records it in the owner's folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunningBrowser {
    pub plan: Plan,
    pub profile: PathBuf,
    pub launcher: Process,
    pub chrome: Process,
    pub daemon: Process,
}

/// The files through which an owner's processes find its browser.
pub struct Paths {
    pub record: PathBuf,
    pub ending: PathBuf,
    /// It is there while a page is, or may become, the person's.
    pub lease: PathBuf,
    /// Why the last browser did not come up.
    pub failure: PathBuf,
    /// What Chrome said as it crashed.
    pub last_words: PathBuf,
    /// How downloads ended after the last reply.
    pub downloads: PathBuf,
    /// It is there once no server can take the browser up, though it may stay for a download.
    pub let_go: PathBuf,
    /// The plan of a turn that used the browser, left for the next prompt to start it early.
    pub used: PathBuf,
    /// agent-browser's name for the session.
    pub session: String,
    pub control: PathBuf,
    pub daemon: PathBuf,
}

impl Paths {
    pub fn of(home: &Home, owner: &Owner) -> Self {
        let (folder, sockets) = (owner.folder(home), owner.sockets(home));
        let session = format!("codexification-{}", owner.harness.name());
        Self {
            record: folder.join("browser.json"),
            ending: folder.join("ending.json"),
            lease: home
                .join(Place::Handoffs)
                .join(format!("{}.json", owner.name())),
            failure: folder.join("failure.json"),
            last_words: folder.join("last-words.json"),
            downloads: folder.join("downloads.json"),
            let_go: folder.join("let-go"),
            used: folder.join("used.json"),
            control: sockets.join("launcher.sock"),
            daemon: sockets.join(format!("{session}.sock")),
            session,
        }
    }
}

impl RunningBrowser {
    pub fn read(home: &Home, owner: &Owner) -> Option<Self> {
        files::read_json(&Paths::of(home, owner).record)
    }

    /// The owner's browser, if every one of its processes is alive.
    pub fn running(home: &Home, owner: &Owner) -> Option<Self> {
        Self::read(home, owner).filter(|record| record.processes().all(Process::is_alive))
    }

    pub fn connect(&self) -> Result<Launcher> {
        Launcher::connect(&Paths::of(&self.plan.home, &self.plan.owner).control)
    }

    pub(super) fn processes(&self) -> impl Iterator<Item = Process> + use<> {
        [self.launcher, self.chrome, self.daemon].into_iter()
    }
}
