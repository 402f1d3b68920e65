//! Codex: a marketplace in the suite home and its one plugin, registered through `codex plugin`.

mod config;
mod trust;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use aus_core::os::files;
use aus_core::state::home::Home;
use aus_core::state::owner::Harness;
use aus_core::state::setup::Setup;
use aus_shims::bundle::{self, CODEX_MARKETPLACE, CODEX_PLUGIN};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::config::Config;
use super::Registration;
use crate::install::programs::{require, run, users};
use crate::install::undo::Undo;
use crate::install::{VERSION, settings};

const TRUST: &str = "Codex runs the suite's hooks only once you trust them: start `codex` and accept them where it \
                     says \"Hooks need review\". Until then the browser closes when it is idle or Codex ends, not \
                     with each response.";
const UNCOMPRESSED: &str =
    "Results in Codex stay uncompressed, because its hooks cannot replace one safely.";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Codex {
    pub folder: PathBuf,
}

impl Codex {
    fn codex(&self) -> Result<Command> {
        let mut command = users(require("codex")?);
        command.current_dir("/").env("CODEX_HOME", &self.folder);
        Ok(command)
    }

    fn plugin(&self, arguments: &[&str]) -> Result<String> {
        run(self.codex()?.arg("plugin").args(arguments))
    }

    fn config(&self) -> Result<Config> {
        Config::read(self.file())
    }

    /// Where Codex keeps the copy of the plugin that it runs.
    fn cache(&self) -> PathBuf {
        self.folder.join("plugins/cache").join(CODEX_MARKETPLACE)
    }

    /// The folder that Codex loads a marketplace of our name from, if that is another suite home.
    fn rival(&self, home: &Home) -> Option<PathBuf> {
        let source = self.config().ok()?.marketplace()?.canonicalize().ok()?;
        (source != files::resolve(&bundle::folder(home, Harness::Codex))).then_some(source)
    }
}

impl Registration for Codex {
    fn name(&self) -> String {
        "the Codex plugin".into()
    }

    fn file(&self) -> PathBuf {
        self.folder.join("config.toml")
    }

    fn editable(&self) -> Result<()> {
        self.config()?;
        settings::check_writable(&self.file())
    }

    fn check(&self, home: &Home) -> Result<()> {
        match self.rival(home) {
            Some(rival) => bail!(
                "Codex already loads the suite from {}. Uninstall that one first.",
                rival.display()
            ),
            None => Ok(()),
        }
    }

    fn is_registered(&self, home: &Home) -> bool {
        let is_listed = |it: Config| it.marketplace().is_some() && it.is_enabled().is_some();
        self.config().is_ok_and(is_listed) && self.rival(home).is_none()
    }

    fn is_whole(&self, home: &Home) -> bool {
        let source = bundle::folder(home, Harness::Codex).join("aus");
        let copy = self.cache().join("aus").join(VERSION);
        bundle::files(home).iter().all(|(path, text)| {
            path.strip_prefix(&source)
                .ok()
                .is_none_or(|name| settings::text(&copy.join(name)).is_ok_and(|it| it == *text))
        })
    }

    fn is_switched_off(&self) -> bool {
        self.config().is_ok_and(|it| it.is_enabled() == Some(false))
    }

    fn switch_on(&self) -> Result<()> {
        let mut config = self.config()?;
        config.set_enabled(true);
        config.write()
    }

    fn undo(&self) -> Undo {
        let mut undo = Undo::default();
        for path in [self.file(), self.cache()] {
            undo.note_path(&path);
        }
        undo
    }

    fn register(&self, home: &Home, _: &Setup) -> Result<()> {
        files::private_dir(&self.folder)?;
        let mut before = self.config()?;
        // Codex refuses to move a marketplace, and the suite home that this one names has gone.
        if before.marketplace().is_some_and(|it| !it.exists()) {
            before.remove_marketplace();
            before.write()?;
        }
        let market = bundle::folder(home, Harness::Codex);
        let added = self
            .plugin(&["marketplace", "add", &market.to_string_lossy()])
            .and_then(|_| self.plugin(&["add", CODEX_PLUGIN]));
        let mut after = self.config()?.in_style_of(&before);
        // Adding switches on a plugin that the user has switched off.
        if before.is_enabled() == Some(false) {
            after.set_enabled(false);
        }
        after.write()?;
        added.map(drop)
    }

    fn deregister(&self, home: &Home) -> Result<()> {
        if self.rival(home).is_some() {
            return Ok(());
        }
        // `codex plugin remove` needs Codex to be there, and leaves the trust in the hooks behind.
        let mut config = self.config()?;
        config.remove_suite();
        config.write()?;
        files::remove(&self.cache())
    }

    fn verify(&self, home: &Home) -> Result<()> {
        let listed = self.plugin(&["list", "--json", "--marketplace", CODEX_MARKETPLACE])?;
        let listed: Value = serde_json::from_str(&listed)?;
        let mut installed = listed["installed"].as_array().into_iter().flatten();
        let ours = installed.find(|plugin| plugin["pluginId"] == CODEX_PLUGIN);
        let ours = ours.context("`codex plugin list` does not show it")?;
        ensure!(ours["enabled"] == true, "it is switched off");
        ensure!(self.is_whole(home), "Codex's copy of it is out of date");
        Ok(())
    }

    fn why_uncompressed(&self) -> Option<&'static str> {
        Some(UNCOMPRESSED)
    }

    fn how_to_trust(&self) -> Option<&'static str> {
        Some(TRUST)
    }

    fn hooks_are_trusted(&self) -> Result<bool> {
        trust::hooks_run(&mut self.codex()?)
    }
}
