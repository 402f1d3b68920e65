//! Our entries in Codex's `config.toml`. Everything else in it keeps its bytes.

use std::fs::Permissions;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use aus_shims::bundle::{CODEX_MARKETPLACE, CODEX_PLUGIN};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::install::settings;

const BOM: &str = "\u{feff}";

pub struct Config {
    path: PathBuf,
    document: DocumentMut,
    style: Style,
    mode: Option<Permissions>,
}

/// What a TOML editor, ours or Codex's, does not keep.
#[derive(Debug, Clone, Copy)]
struct Style {
    has_bom: bool,
    has_crlf: bool,
    has_open_end: bool,
}

impl Style {
    fn of(text: &str) -> Self {
        let body = text.trim_start_matches(BOM);
        Self {
            has_bom: text.starts_with(BOM),
            has_crlf: text.contains("\r\n"),
            has_open_end: !body.is_empty() && !body.ends_with('\n'),
        }
    }

    fn apply(self, document: &DocumentMut) -> String {
        let mut text = document.to_string().replace("\r\n", "\n");
        if self.has_open_end && text.ends_with('\n') {
            text.pop();
        }
        if self.has_crlf {
            text = text.replace('\n', "\r\n");
        }
        format!("{}{text}", if self.has_bom { BOM } else { "" })
    }
}

impl Config {
    pub fn read(path: PathBuf) -> Result<Self> {
        let text = settings::text(&path)?;
        // The parser's own report quotes the line, which may hold a key.
        let invalid = |error: toml_edit::TomlError| {
            let before = error.span().and_then(|span| text.get(..span.start));
            anyhow!(
                "{} is not valid TOML near line {}: {}. Correct it, then run this again.",
                path.display(),
                before.unwrap_or_default().matches('\n').count() + 1,
                error.message()
            )
        };
        Ok(Self {
            document: text.parse().map_err(invalid)?,
            style: Style::of(&text),
            mode: path.metadata().ok().map(|it| it.permissions()),
            path,
        })
    }

    /// For a file that Codex has written since `earlier` was read.
    pub fn in_style_of(self, earlier: &Self) -> Self {
        Self {
            style: earlier.style,
            mode: earlier.mode.clone(),
            ..self
        }
    }

    pub fn write(&self) -> Result<()> {
        let text = self.style.apply(&self.document);
        if text != settings::text(&self.path)? {
            settings::write(&self.path, &text)?;
        }
        if let Some(mode) = &self.mode {
            fs_err::set_permissions(&self.path, mode.clone())?;
        }
        Ok(())
    }

    pub fn marketplace(&self) -> Option<PathBuf> {
        let entry = self.document.get("marketplaces")?.get(CODEX_MARKETPLACE)?;
        Some(entry.get("source")?.as_str()?.into())
    }

    /// `None` if the plugin is not listed.
    pub fn is_enabled(&self) -> Option<bool> {
        let entry = self.document.get("plugins")?.get(CODEX_PLUGIN)?;
        Some(entry.get("enabled").and_then(Item::as_bool) != Some(false))
    }

    pub fn set_enabled(&mut self, enabled: bool) {
        if self.is_enabled().is_some_and(|it| it != enabled) {
            self.document["plugins"][CODEX_PLUGIN]["enabled"] = toml_edit::value(enabled);
        }
    }

    pub fn remove_marketplace(&mut self) {
        self.remove(&["marketplaces"], |key| key == CODEX_MARKETPLACE);
    }

    pub fn remove_suite(&mut self) {
        self.remove_marketplace();
        self.remove(&["plugins"], |key| key == CODEX_PLUGIN);
        let hooks = format!("{CODEX_PLUGIN}:");
        // Codex writes this table's own heading with the first trust.
        if self.remove(&["hooks", "state"], |key| key.starts_with(&hooks)) {
            self.remove(&["hooks"], |key| key == "state");
        }
    }

    /// Removes our keys from the table at `path`. Returns whether that has emptied it.
    fn remove(&mut self, path: &[&str], is_ours: impl Fn(&str) -> bool) -> bool {
        let root: &mut dyn TableLike = self.document.as_table_mut();
        let table = path
            .iter()
            .try_fold(root, |table, name| table.get_mut(name)?.as_table_like_mut());
        let Some(table) = table else {
            return false;
        };
        let keys = table.iter().map(|(key, _)| key.to_owned());
        let ours: Vec<_> = keys.filter(|key| is_ours(key)).collect();
        for key in &ours {
            table.remove(key);
        }
        !ours.is_empty() && table.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const THEIRS: [&str; 6] = [
        "model = 'm'   # mine",
        "",
        "# a note",
        "[plugins.\"other@m\"]\nenabled=true",
        "[hooks.state.\"other@m:stop\"]\ntrusted_hash = \"x\"",
        "[tui]\n  text = \"\"\"\na\n\"\"\"",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn removing_our_entries_gives_back_the_users_bytes(
            theirs in prop::sample::subsequence(&THEIRS[..], 1..=6),
            (bom, crlf, closed) in any::<(bool, bool, bool)>(),
        ) {
            let text = theirs.join("\n") + if closed { "\n" } else { "" };
            let text = text.replace('\n', if crlf { "\r\n" } else { "\n" });
            let text = format!("{}{text}", if bom { BOM } else { "" });
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("config.toml");
            std::fs::write(&path, &text).unwrap();

            let mut config = Config::read(path.clone()).unwrap();
            let plugins = config.document.entry("plugins").or_insert_with(toml_edit::table);
            plugins.as_table_mut().unwrap().set_implicit(true);
            plugins[CODEX_PLUGIN] = toml_edit::table();
            config.write().unwrap();

            let mut config = Config::read(path.clone()).unwrap();
            prop_assert_eq!(config.is_enabled(), Some(true));
            config.remove_suite();
            config.write().unwrap();
            prop_assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
        }
    }
}
