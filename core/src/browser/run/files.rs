//! Steps that leave a file: screenshots, PDFs, saved state and downloads.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Run;
use crate::browser::grammar::Command;
use crate::browser::reply::quote;
use crate::browser::wire::Request;
use crate::os::files;
use crate::tools::picture;

impl Run<'_> {
    pub(super) fn save(&mut self, command: &Command) -> Result<()> {
        let path = Path::new(command.text("path").unwrap_or_default());
        self.make_room(path)?;
        self.drive(command.action(), command.fields.clone())?;
        fs_err::set_permissions(path, std::fs::Permissions::from_mode(0o600))?;
        self.draft.line(format!("Saved {}", path.display()));
        if command.action() == "screenshot" {
            self.draft.image(picture::fit(fs_err::read(path)?)?.0);
        }
        Ok(())
    }

    pub(super) fn download(&mut self, command: &Command, by_ref: bool) -> Result<()> {
        let wanted = command.text("path").map(Path::new);
        wanted.map(|path| self.make_room(path)).transpose()?;
        self.act(command, by_ref)?;
        let file = &self.await_download(self.settle_millis())?;
        if let Some(wanted) = wanted.filter(|wanted| wanted != file) {
            fs_err::copy(file, wanted)?;
            fs_err::remove_file(file)?;
            self.draft.line(format!("Moved it to {}", wanted.display()));
        }
        Ok(())
    }

    /// The last action's download, which may have ended already.
    pub(super) fn await_download(&mut self, millis: u64) -> Result<PathBuf> {
        if self.live()?.downloaded.is_empty() {
            self.observe(Request::AwaitDownload(millis), false)?;
        }
        self.live()?
            .downloaded
            .last()
            .cloned()
            .context("No download has ended yet. [\"wait\", \"--download\"] waits longer.")
    }

    /// A screenshot can be taken again, so one in the task's folder may be replaced. No other file is.
    fn make_room(&self, path: &Path) -> Result<()> {
        let is_screenshot =
            path.starts_with(self.call.task.folder(self.call.home).join("screenshots"));
        ensure!(
            is_screenshot || path.symlink_metadata().is_err(),
            "{} exists. Give another name.",
            quote(&path.to_string_lossy(), 300)
        );
        files::private_dir(path.parent().context("The path names no file.")?)
    }
}
