//! Pi: a package in the suite home, registered through `pi install`.

use std::path::{Component, Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use aus_core::os::budget::Budget;
use aus_core::os::command;
use aus_core::state::home::Home;
use aus_core::state::owner::Harness;
use aus_core::state::setup::Setup;
use aus_shims::bundle;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Registration;
use crate::install::programs::{require, run, users};
use crate::install::settings;
use crate::install::undo::Undo;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pi {
    pub folder: PathBuf,
}

impl Pi {
    fn settings(&self) -> PathBuf {
        self.folder.join("settings.json")
    }

    fn pi(&self) -> Result<Command> {
        let mut command = users(require("pi")?);
        command
            .current_dir("/")
            .env("PI_CODING_AGENT_DIR", &self.folder)
            .env("PI_OFFLINE", "1");
        Ok(command)
    }

    /// Pi stores a package's path relative to its settings, as a string or as an object's `source`.
    fn is_ours(&self, package: &Value, home: &Home) -> bool {
        let source = package.as_str().or(package["source"].as_str());
        source.is_some_and(|source| {
            resolve(&self.folder.join(source)) == resolve(&bundle::folder(home, Harness::Pi))
        })
    }

    /// Has Pi load the extension beside the user's others. A tool name that two of them claim stops Pi from starting.
    fn try_loading(&self, home: &Home) -> Result<()> {
        let ours = bundle::folder(home, Harness::Pi);
        let said = command::output(
            self.pi()?.arg("-e").arg(&ours).arg("--list-models"),
            &Budget::seconds(120),
        )?;
        let mut failures = said
            .stderr
            .lines()
            .filter(|line| line.contains("Failed to load extension"));
        match failures.find(|line| line.contains(&*ours.to_string_lossy())) {
            Some(line) if line.contains("conflicts with") => bail!(
                "Another Pi extension has a tool of the same name, and Pi would not start with both. \
                 Remove that one (`pi list`, `pi remove`), then run `aus install`. {line}"
            ),
            Some(line) => bail!("{line}"),
            None => Ok(()),
        }
    }
}

/// Resolves `..` as Node does, without looking at the disk.
fn resolve(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
        path
    })
}

impl Registration for Pi {
    fn name(&self) -> String {
        "the Pi extension".into()
    }

    fn file(&self) -> PathBuf {
        self.settings()
    }

    fn is_registered(&self, home: &Home) -> bool {
        let packages = settings::get(&self.settings(), "/packages").unwrap_or_default();
        packages
            .as_array()
            .is_some_and(|packages| packages.iter().any(|package| self.is_ours(package, home)))
    }

    fn undo(&self) -> Undo {
        let mut undo = Undo::default();
        undo.note_holder(&self.settings(), "/packages", json!([]));
        for made_by_pi in ["auth.json", "models-store.json"] {
            undo.note_path(&self.folder.join(made_by_pi));
        }
        undo
    }

    fn register(&self, home: &Home, _: &Setup) -> Result<()> {
        settings::keeping_style(home, &self.settings(), || {
            self.try_loading(home)?;
            run(self
                .pi()?
                .arg("install")
                .arg(bundle::folder(home, Harness::Pi)))
            .map(drop)
        })
    }

    fn deregister(&self, home: &Home) -> Result<()> {
        // `pi remove` would do only this, and needs Pi to be there.
        let remove = |root: &mut Value| {
            settings::remove_items(root, "/packages", |package| self.is_ours(package, home));
            Ok(())
        };
        // A kill during `pi install` may have left the file in Pi's style.
        settings::keeping_style(home, &self.settings(), || {
            settings::edit(&self.settings(), remove)
        })
    }

    fn verify(&self, home: &Home) -> Result<()> {
        let (listed, ours) = (
            run(self.pi()?.arg("list"))?,
            resolve(&bundle::folder(home, Harness::Pi)),
        );
        ensure!(
            listed.contains(&*ours.to_string_lossy()),
            "`pi list` does not show it"
        );
        self.try_loading(home)
    }
}
