//! Claude Code: a marketplace in the suite home and its one plugin, registered through `claude plugin`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use aus_core::os::files;
use aus_core::state::home::Home;
use aus_core::state::owner::Harness;
use aus_core::state::setup::Setup;
use aus_shims::bundle::{self, CLAUDE_MARKETPLACE, CLAUDE_PLUGIN};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Registration;
use crate::install::choices::ClaudeScope;
use crate::install::programs::{require, run, users};
use crate::install::settings;
use crate::install::undo::Undo;

/// Claude's configuration folder. It is recorded, since `CLAUDE_CONFIG_DIR` may differ by the time of an uninstall.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Config {
    pub folder: PathBuf,
    pub moved: bool,
}

impl Config {
    pub fn settings(&self) -> PathBuf {
        self.folder.join("settings.json")
    }

    /// Claude's own state, which also lists the user's MCP servers.
    pub fn state(&self) -> PathBuf {
        if self.moved {
            self.folder.join(".claude.json")
        } else {
            self.folder.with_extension("json")
        }
    }

    pub fn claude(&self) -> Result<Command> {
        let mut command = users(require("claude")?);
        if self.moved {
            command.env("CLAUDE_CONFIG_DIR", &self.folder);
        } else {
            command.env_remove("CLAUDE_CONFIG_DIR");
        }
        Ok(command)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claude {
    pub config: Config,
    pub scope: ClaudeScope,
    pub project: Option<PathBuf>,
}

impl Claude {
    fn settings(&self) -> PathBuf {
        match (&self.project, self.scope) {
            (Some(project), ClaudeScope::Local) => project.join(".claude/settings.local.json"),
            (Some(project), _) => project.join(".claude/settings.json"),
            (None, _) => self.config.settings(),
        }
    }

    pub fn is_home_project(&self) -> bool {
        self.project.is_some()
            && files::resolve(&self.settings()) == files::resolve(&self.config.settings())
    }

    fn plugins(&self, name: &str) -> PathBuf {
        self.config.folder.join("plugins").join(name)
    }

    fn plugin(&self, arguments: &[&str]) -> Result<String> {
        // Outside any project, so that only the settings of this target are read and written.
        let folder = self
            .project
            .clone()
            .filter(|project| project.is_dir())
            .unwrap_or_else(|| "/".into());
        run(self
            .config
            .claude()?
            .current_dir(folder)
            .arg("plugin")
            .args(arguments))
    }

    /// Our entries in Claude's lists of marketplaces and of plugins.
    fn listings(&self) -> [(PathBuf, String); 2] {
        [
            (
                self.plugins("known_marketplaces.json"),
                format!("/{CLAUDE_MARKETPLACE}"),
            ),
            (
                self.plugins("installed_plugins.json"),
                format!("/plugins/{CLAUDE_PLUGIN}"),
            ),
        ]
    }

    /// Everything that a registration writes, each as a file and a pointer into it.
    fn entries(&self) -> impl Iterator<Item = (PathBuf, String)> {
        let keys = [
            format!("/extraKnownMarketplaces/{CLAUDE_MARKETPLACE}"),
            Self::switch(),
        ];
        keys.map(|key| (self.settings(), key))
            .into_iter()
            .chain(self.listings())
    }

    fn switch() -> String {
        format!("/enabledPlugins/{CLAUDE_PLUGIN}")
    }

    /// The folder that Claude loads a marketplace of our name from, if that is another suite home.
    fn rival(&self, home: &Home) -> Option<PathBuf> {
        let [(file, key), _] = self.listings();
        let path = PathBuf::from(settings::get(&file, &key)?["source"]["path"].as_str()?)
            .canonicalize()
            .ok()?;
        (bundle::folder(home, Harness::Claude)
            .canonicalize()
            .ok()
            .as_ref()
            != Some(&path))
        .then_some(path)
    }
}

impl Registration for Claude {
    fn name(&self) -> String {
        format!("the Claude Code plugin ({} scope)", self.scope.name())
    }

    fn file(&self) -> PathBuf {
        self.settings()
    }

    fn check(&self, home: &Home) -> Result<()> {
        self.rival(home).map_or(Ok(()), |rival| {
            anyhow::bail!(
                "Claude Code already loads the suite from {}. Uninstall that one first.",
                rival.display()
            )
        })
    }

    fn is_registered(&self, home: &Home) -> bool {
        !self.is_home_project()
            && self.rival(home).is_none()
            && self
                .entries()
                .all(|(file, key)| settings::get(&file, &key).is_some())
    }

    fn is_switched_off(&self) -> bool {
        settings::get(&self.settings(), &Self::switch()) == Some(json!(false))
    }

    fn switch_on(&self) -> Result<()> {
        settings::edit(&self.settings(), |root| {
            settings::set(root, &Self::switch(), Some(json!(true)))
        })
    }

    fn undo(&self) -> Undo {
        let mut undo = Undo::default();
        for holder in ["/extraKnownMarketplaces", "/enabledPlugins"] {
            undo.note_holder(&self.settings(), holder, json!({}));
        }
        for name in [
            "known_marketplaces.json",
            "installed_plugins.json",
            "cache",
            "data",
            "marketplaces",
        ] {
            undo.note_path(&self.plugins(name));
        }
        undo
    }

    fn register(&self, home: &Home, _: &Setup) -> Result<()> {
        let (folder, scope) = (bundle::folder(home, Harness::Claude), self.scope.name());
        settings::keeping_style(home, &self.settings(), || {
            self.plugin(&[
                "marketplace",
                "add",
                &folder.to_string_lossy(),
                "--scope",
                scope,
            ])?;
            // Installing would switch on a plugin that the user has switched off.
            if !self.is_switched_off() {
                self.plugin(&["install", CLAUDE_PLUGIN, "--scope", scope])?;
            }
            self.plugin(&["update", CLAUDE_PLUGIN, "--scope", scope])
                .map(drop)
        })
    }

    fn deregister(&self, home: &Home) -> Result<()> {
        if self.rival(home).is_some() {
            return Ok(());
        }
        // This also uninstalls the plugin. It fails if that is done already or Claude is gone; the rest covers both.
        settings::keeping_style(home, &self.settings(), || {
            let _ = self.plugin(&[
                "marketplace",
                "remove",
                CLAUDE_MARKETPLACE,
                "--scope",
                self.scope.name(),
            ]);
            Ok(())
        })?;
        for (file, key) in self.entries() {
            settings::edit(&file, |root| settings::set(root, &key, None))?;
        }
        files::remove(&self.plugins("data").join(CLAUDE_PLUGIN.replace('@', "-")))?;
        files::remove(&self.plugins("cache").join(CLAUDE_MARKETPLACE))
    }

    fn verify(&self, _: &Home) -> Result<()> {
        let listed: Vec<Value> = serde_json::from_str(&self.plugin(&["list", "--json"])?)?;
        let ours = listed
            .iter()
            .find(|plugin| plugin["id"] == CLAUDE_PLUGIN && plugin["scope"] == self.scope.name());
        let ours = ours.context("`claude plugin list` does not show it")?;
        ensure!(
            ours["errors"].as_array().is_none_or(Vec::is_empty),
            "Claude Code reports {}",
            ours["errors"]
        );
        ensure!(ours["enabled"] == true, "it is switched off");
        Ok(())
    }
}
