//! The commands that doctor prints. Each works as printed, in a terminal or without one.

use std::path::{Path, PathBuf};

use aus_core::os::{calendar, env, files};
use aus_core::state::owner::Harness;
use aus_core::state::setup::Runtime;

use crate::install::choices::Part;
use crate::install::suite::same_bytes;

#[derive(Debug, Clone)]
pub enum Cure {
    /// Puts back whatever is missing or damaged.
    Install,
    Repair(Part),
    /// Replaces a program that a variable names with the pinned one.
    DropOverride(Runtime),
    DropHarness(Harness),
    Headless,
    /// Moves a file of the user's out of the way.
    SetAside(PathBuf),
}

impl Cure {
    /// The line for a shell in which `aus` is typed as given.
    pub fn line(&self, aus: &str) -> String {
        match self {
            Self::Install => format!("{aus} install --yes"),
            Self::Repair(part) => format!("{aus} install --yes --repair {}", part.name()),
            Self::DropOverride(runtime) => {
                let repair = Self::Repair(Part::Runtime(*runtime)).line(aus);
                format!("unset {} && {repair}", runtime.variable())
            }
            Self::DropHarness(harness) => {
                format!("{aus} uninstall --yes --harness {}", harness.name())
            }
            Self::Headless => format!("{aus} install --yes --headless"),
            Self::SetAside(file) => {
                let aside = format!("{}{}{}", file.display(), files::DAMAGED, calendar::now());
                format!("mv {} {}", quoted(file), quoted(aside.as_ref()))
            }
        }
    }
}

/// `aus` if that is what a shell would run by the name; else the path of the running program.
pub fn this_program() -> String {
    let is_on_path = |running: &PathBuf| {
        env::which("aus").is_some_and(|found| same_bytes(&found, running).unwrap_or(false))
    };
    match env::sibling("aus") {
        Ok(running) if !is_on_path(&running) => quoted(&running),
        _ => "aus".into(),
    }
}

fn quoted(path: &Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into_owned()
}
