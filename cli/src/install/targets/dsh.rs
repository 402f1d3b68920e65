//! DeepSeek Harness: a small bundle in the profile that loads the adapter, linked without needing pnpm.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use aus_core::os::files;
use aus_core::state::home::Home;
use aus_core::state::owner::Harness;
use aus_core::state::setup::Setup;
use aus_shims::bundle::{self, DSH_PACKAGE};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Registration, leads_to, link};
use crate::install::programs::{require, run, users};
use crate::install::settings;
use crate::install::suite::same_bytes;
use crate::install::undo::Undo;

const BUNDLES: &str = "/dsh/profile/bundles";
/// Each file of the loader, with its source in the adapter's folder.
const LOADER: [(&str, &str); 3] = [
    ("index.js", "loader.js"),
    ("package.json", "package.json"),
    ("cordis.patch.yml", "cordis.patch.yml"),
];

/// The profiles on disk, and the two that DSH ships and makes at their first use.
/// DSH would take any other name too, and make a profile that does nothing.
pub fn profiles(folder: &Path) -> BTreeSet<String> {
    let on_disk = files::entries(&folder.join("profiles"))
        .filter(|profile| profile.join("package.json").is_file());
    let names = on_disk.filter_map(|profile| Some(profile.file_name()?.to_str()?.to_owned()));
    names.chain(["headless".into(), "web".into()]).collect()
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dsh {
    pub folder: PathBuf,
    pub profile: String,
}

impl Dsh {
    fn package(&self) -> PathBuf {
        self.folder
            .join("profiles")
            .join(&self.profile)
            .join("package.json")
    }

    fn link(&self) -> PathBuf {
        self.package()
            .with_file_name("node_modules")
            .join(DSH_PACKAGE)
    }

    fn loader(&self) -> PathBuf {
        self.package().with_file_name(DSH_PACKAGE)
    }

    /// The loader's link to the adapter.
    fn adapter(&self) -> PathBuf {
        self.loader().join("adapter")
    }

    /// The link that says whose bundle this is. `dsh plugin add` links the adapter itself, with no loader between.
    fn last_link(&self) -> PathBuf {
        if leads_to(&self.link(), &self.loader()) {
            self.adapter()
        } else {
            self.link()
        }
    }

    /// Whether the link leads to something that is not this home's bundle.
    fn is_taken(&self, home: &Home) -> bool {
        self.last_link().exists()
            && !leads_to(&self.last_link(), &bundle::folder(home, Harness::Dsh))
    }

    /// Composes the profile, and makes it if it is a shipped one not yet used.
    fn dump_config(&self) -> Result<String> {
        let mut dsh = users(require("dsh")?);
        run(dsh.current_dir("/").env("DSH_HOME", &self.folder).args([
            "--profile",
            &self.profile,
            "--dump-config",
        ]))
    }
}

impl Registration for Dsh {
    fn name(&self) -> String {
        format!("the DSH bundle (profile {})", self.profile)
    }

    fn file(&self) -> PathBuf {
        self.package()
    }

    fn check(&self, home: &Home) -> Result<()> {
        ensure!(
            !self.is_taken(home),
            "{} is another copy of the suite. Uninstall that one first.",
            self.link().display()
        );
        Ok(())
    }

    fn is_registered(&self, home: &Home) -> bool {
        let bundles = settings::get(&self.package(), BUNDLES).unwrap_or_default();
        bundles
            .as_array()
            .is_some_and(|bundles| bundles.contains(&json!(DSH_PACKAGE)))
            && leads_to(&self.last_link(), &bundle::folder(home, Harness::Dsh))
    }

    fn is_whole(&self, home: &Home) -> bool {
        let adapter = bundle::folder(home, Harness::Dsh);
        LOADER.iter().all(|(name, source)| {
            same_bytes(&self.loader().join(name), &adapter.join(source)).unwrap_or(false)
        })
    }

    fn undo(&self) -> Undo {
        let mut undo = Undo::default();
        if self.package().exists() {
            undo.note_holder(&self.package(), "/dependencies", json!({}));
        }
        undo
    }

    fn register(&self, home: &Home, _: &Setup) -> Result<()> {
        if !self.package().exists() {
            self.dump_config()?;
        }
        // DSH does not boot with a listed bundle missing, so the link comes first and goes last.
        let (adapter, folder) = (bundle::folder(home, Harness::Dsh), self.loader());
        for (name, source) in LOADER {
            files::write_durable(&folder.join(name), &fs_err::read(adapter.join(source))?)?;
        }
        link(&self.adapter(), &adapter)?;
        if self.last_link() == self.link() && leads_to(&self.link(), &adapter) {
            files::remove(&self.link())?;
        }
        link(&self.link(), &folder)?;
        settings::edit(&self.package(), |root| {
            // Without the dependency, the user's next `dsh plugin add` would have pnpm prune the link.
            settings::set(
                root,
                &format!("/dependencies/{DSH_PACKAGE}"),
                Some(json!(format!("link:{}", folder.display()))),
            )?;
            settings::push(root, BUNDLES, json!(DSH_PACKAGE))
        })?;
        self.verify(home)
    }

    fn deregister(&self, home: &Home) -> Result<()> {
        if self.is_taken(home) {
            return Ok(());
        }
        settings::edit(&self.package(), |root| {
            settings::remove_items(root, BUNDLES, |bundle| bundle == DSH_PACKAGE);
            settings::set(root, &format!("/dependencies/{DSH_PACKAGE}"), None)
        })?;
        files::remove(&self.link())?;
        files::remove(&self.adapter())?;
        LOADER
            .iter()
            .try_for_each(|(name, _)| files::remove(&self.loader().join(name)))?;
        for folder in [self.loader(), self.link().with_file_name("")] {
            let _ = std::fs::remove_dir(folder);
        }
        Ok(())
    }

    fn verify(&self, home: &Home) -> Result<()> {
        ensure!(
            self.is_whole(home),
            "its loader in {} is missing or damaged",
            self.loader().display()
        );
        let heading = format!("# == {DSH_PACKAGE}");
        ensure!(
            self.dump_config()?.contains(&heading),
            "`dsh --profile {} --dump-config` does not show it",
            self.profile
        );
        Ok(())
    }
}
