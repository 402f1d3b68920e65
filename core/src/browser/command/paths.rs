//! Where the files that a command names are.

use std::path::{Component, Path};

use anyhow::{Result, ensure};

use super::Destination;
use crate::browser::quote::quote;
use crate::os::{files, ids};

pub const DOWNLOADS: &str = "downloads";
pub const SCREENSHOTS: &str = "screenshots";

/// The folders that relative paths start from.
#[derive(Clone, Copy)]
pub struct Folders<'a> {
    pub task: &'a Path,
    pub project: &'a Path,
}

impl Folders<'_> {
    /// A relative `name` is in this folder of the task's.
    pub(super) fn destination(self, folder: &str, name: &str) -> Result<Destination> {
        let given = Path::new(name);
        let climbs = given.components().any(|part| part == Component::ParentDir);
        ensure!(
            !climbs && !given.starts_with("~") && given.file_name().is_some(),
            "{} must name a file, without `..` or `~`. Give a plain name or an absolute path.",
            quote(name, 200)
        );
        let path = self.task.join(folder).join(given);
        let real = files::resolve(&path);
        let holds_it = |folder| real.starts_with(files::resolve(self.task).join(folder));
        let is_in_task = [DOWNLOADS, SCREENSHOTS].into_iter().any(holds_it);
        Ok(Destination { path, is_in_task })
    }
}

/// A name that no file has yet.
pub(super) fn fresh_name(extension: &str) -> Result<String> {
    Ok(format!("{}.{extension}", &ids::token()?[..8]))
}
