//! Downloads. Chrome saves each under a random name, and it gets its own here, so that none replaces another.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use aus_core::browser::launcher::report::{DownloadFailure, News};
use aus_core::os::files;
use aus_core::state::owner::AgentId;

use crate::cdp::events::DownloadState;

#[derive(Debug)]
struct Download {
    /// The one that the server or the page suggests.
    name: String,
    agent: Option<AgentId>,
    /// Whether the present action began it.
    is_awaited: bool,
    /// The most that has arrived. Chrome reports none once it has failed.
    bytes: u64,
    /// Why the launcher has cancelled it.
    given_up: Option<DownloadFailure>,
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
                bytes: 0,
                given_up: None,
            },
        );
    }

    /// Returns the news of its end, and the agent that it is for.
    pub(super) fn progress(
        &mut self,
        guid: &str,
        state: DownloadState,
        received_bytes: f64,
    ) -> Option<(Option<AgentId>, News)> {
        if matches!(state, DownloadState::InProgress) {
            let download = self.running.get_mut(guid)?;
            #[expect(
                clippy::cast_possible_truncation,
                clippy::cast_sign_loss,
                reason = "it is a count"
            )]
            let received = received_bytes as u64;
            download.bytes = download.bytes.max(received);
            return None;
        }
        let Download {
            name,
            agent,
            bytes,
            given_up,
            ..
        } = self.running.remove(guid)?;
        if matches!(state, DownloadState::Canceled) {
            let failure = given_up.unwrap_or_else(|| self.why_cancelled(guid, bytes));
            self.discard(guid);
            return Some((agent, News::DownloadFailed(name, failure)));
        }
        let (saved, named) = (self.folder.join(guid), free_name(&self.folder, &name));
        let path = if std::fs::rename(&saved, &named).is_ok() {
            named
        } else {
            saved
        };
        Some((agent, News::Downloaded(path)))
    }

    pub fn running_names(&self) -> Vec<String> {
        self.running.values().map(|it| it.name.clone()).collect()
    }

    /// Notes why those that still run are to be cancelled, and returns Chrome's names for them.
    pub fn give_up(&mut self, failure: DownloadFailure) -> Vec<String> {
        for download in self.running.values_mut() {
            download.given_up = Some(failure);
        }
        self.running.keys().cloned().collect()
    }

    /// Chrome has gone, so those that still run will never end.
    pub fn abandon(&mut self) -> Vec<News> {
        let running = std::mem::take(&mut self.running);
        let abandon = |(guid, download): (String, Download)| {
            self.discard(&guid);
            let failure = download.given_up.unwrap_or(DownloadFailure::BrowserEnded);
            News::DownloadFailed(download.name, failure)
        };
        running.into_iter().map(abandon).collect()
    }

    /// Chrome gives no reason, and may already have freed the room that the download took.
    fn why_cancelled(&self, guid: &str, bytes: u64) -> DownloadFailure {
        let free = self.folder.ancestors().find_map(files::free_bytes);
        let freed = if self.partial(guid).exists() {
            0
        } else {
            bytes
        };
        if free.is_some_and(|free| free.saturating_sub(freed) < files::FULL_BELOW) {
            DownloadFailure::DiskFull
        } else {
            DownloadFailure::Interrupted
        }
    }

    fn partial(&self, guid: &str) -> PathBuf {
        self.folder.join(format!("{guid}.crdownload"))
    }

    fn discard(&self, guid: &str) {
        let _ = std::fs::remove_file(self.partial(guid));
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
