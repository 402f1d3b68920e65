//! Downloads. Chrome saves each under a random name, and it gets its own here, so that none replaces another.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use aus_core::browser::launcher::report::News;
use aus_core::state::owner::AgentId;

use crate::cdp::events::DownloadState;

#[derive(Debug)]
struct Download {
    /// The one that the server or the page suggests.
    name: String,
    agent: Option<AgentId>,
    /// Whether the present action began it.
    is_awaited: bool,
}

#[derive(Debug, Default)]
pub struct Downloads {
    pub folder: PathBuf,
    /// By Chrome's random name.
    running: HashMap<String, Download>,
}

impl Downloads {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            running: HashMap::new(),
        }
    }

    pub(super) fn arm(&mut self) {
        for download in self.running.values_mut() {
            download.is_awaited = false;
        }
    }

    /// The name of one that began during the action and has not ended.
    pub fn awaited(&self) -> Option<&str> {
        self.running
            .values()
            .find(|it| it.is_awaited)
            .map(|it| it.name.as_str())
    }

    pub(super) fn begin(
        &mut self,
        guid: String,
        name: String,
        agent: Option<AgentId>,
        is_awaited: bool,
    ) {
        self.running.insert(
            guid,
            Download {
                name,
                agent,
                is_awaited,
            },
        );
    }

    /// Returns the news of its end, and the agent that it is for.
    pub(super) fn progress(
        &mut self,
        guid: &str,
        state: DownloadState,
    ) -> Option<(Option<AgentId>, News)> {
        if matches!(state, DownloadState::InProgress) {
            return None;
        }
        let Download { name, agent, .. } = self.running.remove(guid)?;
        if matches!(state, DownloadState::Canceled) {
            return Some((agent, News::DownloadFailed(name)));
        }
        let (saved, named) = (self.folder.join(guid), free_name(&self.folder, &name));
        let path = if std::fs::rename(&saved, &named).is_ok() {
            named
        } else {
            saved
        };
        Some((agent, News::Downloaded(path)))
    }
}

fn free_name(folder: &Path, suggested: &str) -> PathBuf {
    let name = suggested
        .trim_start_matches('.')
        .replace(|c: char| c == '/' || c.is_control(), "_");
    let name = if name.is_empty() { "download" } else { &name };
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    let mut path = folder.join(name);
    for number in 2.. {
        if path.symlink_metadata().is_err() {
            break;
        }
        path = folder.join(format!("{stem}-{number}{extension}"));
    }
    path
}
