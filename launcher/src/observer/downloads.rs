//! Downloads. Chrome saves each under a random name, and it gets its own here, so that none replaces another.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use aus_core::browser::wire::News;
use serde_json::Value;

use super::text;

#[derive(Debug)]
pub struct Downloads {
    folder: PathBuf,
    /// The suggested name of each unfinished one, and whether the present action began it.
    running: HashMap<String, (String, bool)>,
}

impl Downloads {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            running: HashMap::new(),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn arm(&mut self) {
        self.running
            .values_mut()
            .for_each(|(_, awaited)| *awaited = false);
    }

    pub fn awaited(&self) -> Option<&str> {
        self.running
            .values()
            .find(|(_, awaited)| *awaited)
            .map(|(name, _)| name.as_str())
    }

    pub fn see(&mut self, event: &str, params: &Value) -> Option<News> {
        let guid = text(&params["guid"]);
        match (event, params["state"].as_str()) {
            ("downloadWillBegin", _) => {
                self.running
                    .insert(guid, (text(&params["suggestedFilename"]), true));
                None
            }
            (_, Some("completed")) => {
                let (saved, named) = (
                    self.folder.join(&guid),
                    free_name(&self.folder, &self.running.remove(&guid)?.0),
                );
                Some(News::Downloaded(
                    if std::fs::rename(&saved, &named).is_ok() {
                        named
                    } else {
                        saved
                    },
                ))
            }
            (_, Some("canceled")) => Some(News::DownloadFailed(self.running.remove(&guid)?.0)),
            _ => None,
        }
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
