//! Tells the person that the browser waits for them. The text is fixed, and no route activates anything.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Mac;
use crate::os::budget::Budget;
use crate::os::{command, env, files, ids};

const NAME: &str = "Codexification";
const TEXT: &str = "Your agent is waiting for you in its browser window.";
const BUNDLE_ID: &str = "dev.codexification.notifier";
const ICON: &[u8] = include_bytes!("codexification.icns");
const SECONDS: u64 = 5;

/// How the notification was requested. No system says whether it was shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Helper,
    Osascript,
    NotifySend,
}

/// On macOS the app that posts it is kept in the folder `apps`.
pub fn handoff(apps: &Path) -> Result<Route> {
    if let Some(mac) = Mac::native() {
        return mac.notify(apps);
    }
    let program = env::which("notify-send")
        .context("notify-send is not on PATH. Install libnotify to be notified.")?;
    command::run(
        command::clean(program, &[]).args(["--app-name", NAME, NAME, TEXT]),
        &Budget::seconds(SECONDS),
    )?;
    Ok(Route::NotifySend)
}

fn script() -> String {
    format!("display notification \"{TEXT}\" with title \"{NAME}\"")
}

impl Mac<'_> {
    pub fn notify(self, apps: &Path) -> Result<Route> {
        let budget = Budget::seconds(SECONDS);
        let open = |app| command::run(self.command("open").arg("-g").arg(app), &budget);
        let Err(error) = self.helper(apps, &budget).and_then(open) else {
            return Ok(Route::Helper);
        };
        tracing::warn!("the notification helper is unavailable: {error:#}");
        command::run(
            self.command("osascript").args(["-e", &script()]),
            &Budget::seconds(SECONDS),
        )?;
        Ok(Route::Osascript)
    }

    /// The app that posts the notification under its own name and icon, built at first use.
    fn helper(self, apps: &Path, budget: &Budget) -> Result<PathBuf> {
        let folder = apps.join(ids::digest(&[script().as_bytes(), ICON]));
        let app = folder.join(format!("{NAME}.app"));
        if !app.is_dir() {
            files::private_dir(&folder)?;
            let scratch = tempfile::tempdir_in(&folder)?;
            let draft = scratch.path().join(format!("{NAME}.app"));
            self.build_helper(&draft, budget)?;
            // Losing a race to another process leaves its equal app in place.
            fs_err::rename(&draft, &app)
                .or_else(|error| if app.is_dir() { Ok(()) } else { Err(error) })?;
        }
        Ok(app)
    }

    fn build_helper(self, app: &Path, budget: &Budget) -> Result<()> {
        command::run(
            self.command("osacompile")
                .arg("-o")
                .arg(app)
                .args(["-e", &script()]),
            budget,
        )?;
        let (plist, resources) = (
            app.join("Contents/Info.plist"),
            app.join("Contents/Resources"),
        );
        // LSUIElement keeps the app out of the Dock and the app switcher.
        for entry in [
            ["CFBundleIdentifier", "-string", BUNDLE_ID],
            ["LSUIElement", "-bool", "true"],
        ] {
            command::run(
                self.command("plutil")
                    .arg("-replace")
                    .args(entry)
                    .arg(&plist),
                budget,
            )?;
        }
        // A recent osacompile adds an asset catalogue whose icon would win over ours; an older one has none to remove.
        command::output(
            self.command("plutil")
                .args(["-remove", "CFBundleIconName"])
                .arg(&plist),
            budget,
        )?;
        files::if_present(fs_err::remove_file(resources.join("Assets.car")))?;
        fs_err::write(resources.join("applet.icns"), ICON)?;
        command::run(
            self.command("codesign")
                .args(["--force", "--sign", "-"])
                .arg(app),
            budget,
        )
        .map(drop)
    }
}
