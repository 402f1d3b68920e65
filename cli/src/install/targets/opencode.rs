//! OpenCode: a link to the plugin in its `plugins` folder. No setting changes.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use aus_core::os::files;
use aus_core::state::home::Home;
use aus_core::state::owner::Harness;
use aus_core::state::setup::Setup;
use aus_shims::bundle;
use serde::{Deserialize, Serialize};

use super::{Registration, leads_to, link};
use crate::install::undo::Undo;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenCode {
    pub folder: PathBuf,
}

fn plugin(home: &Home) -> PathBuf {
    bundle::folder(home, Harness::OpenCode).join("index.js")
}

impl Registration for OpenCode {
    fn name(&self) -> String {
        "the OpenCode plugin".into()
    }

    fn file(&self) -> PathBuf {
        self.folder.join("plugins/aus.js")
    }

    fn editable(&self) -> Result<()> {
        Ok(())
    }

    fn check(&self, home: &Home) -> Result<()> {
        ensure!(
            !self.file().exists() || self.is_registered(home),
            "{} is another plugin, or that of another suite home. Move it away, then run this again.",
            self.file().display()
        );
        Ok(())
    }

    fn is_registered(&self, home: &Home) -> bool {
        leads_to(&self.file(), &plugin(home))
    }

    fn undo(&self) -> Undo {
        let mut undo = Undo::default();
        undo.note_path(&self.file());
        undo
    }

    fn register(&self, home: &Home, _: &Setup) -> Result<()> {
        link(&self.file(), &plugin(home))
    }

    fn deregister(&self, home: &Home) -> Result<()> {
        if self.is_registered(home) {
            files::remove(&self.file())?;
        }
        Ok(())
    }

    /// OpenCode is not asked, because each start of it rewrites the user's settings and downloads a package.
    fn verify(&self, home: &Home) -> Result<()> {
        ensure!(
            self.is_registered(home) && self.file().exists(),
            "{} does not lead to the suite",
            self.file().display()
        );
        Ok(())
    }
}
