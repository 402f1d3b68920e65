//! Whether a macOS app has a window on the screen, asked without touching the app.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::Mac;
use crate::os::budget::Budget;
use crate::os::command;

const SCRIPT: &str = include_str!("apps.js");

#[derive(Deserialize)]
struct RunningApp {
    /// Its name and its bundle id.
    names: Vec<String>,
    has_window: bool,
}

impl Mac<'_> {
    /// Whether an app of this name or bundle id runs, and each that does has a window on the screen.
    pub fn is_on_screen(self, name: &str, budget: &Budget) -> Result<bool> {
        let mut osascript = self.command("osascript");
        let list = command::run(osascript.args(["-l", "JavaScript", "-e", SCRIPT]), budget)?;
        let mut apps: Vec<RunningApp> =
            serde_json::from_str(&list).context("macOS did not list its apps")?;
        let name = name.to_lowercase();
        apps.retain(|app| app.names.iter().any(|it| it.to_lowercase() == name));
        Ok(!apps.is_empty() && apps.iter().all(|app| app.has_window))
    }
}
