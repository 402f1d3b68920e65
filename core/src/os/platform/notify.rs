//! Tells the person what cannot wait for their next prompt. The texts are fixed, and no route activates anything.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Mac;
use crate::os::budget::Budget;
use crate::os::{command, env, files, ids};

const NAME: &str = "Codexification";
const BUNDLE_ID: &str = "dev.codexification.notifier";
const ICON: &[u8] = include_bytes!("codexification.icns");
const SECONDS: u64 = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notice {
    Handoff,
    DownloadFailed,
}

impl Notice {
    fn text(self) -> &'static str {
        match self {
            Self::Handoff => "Your agent is waiting for you in its browser window.",
            Self::DownloadFailed => "A download that your agent began did not finish.",
        }
    }

    fn script(self) -> String {
        format!(
            "display notification \"{}\" with title \"{NAME}\"",
            self.text()
        )
    }
}

/// How the notification was requested. No system says whether it was shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Helper,
    Osascript,
    NotifySend,
}

/// On macOS the app that posts it is kept in the folder `apps`.
pub fn post(notice: Notice, apps: &Path) -> Result<Route> {
    if let Some(mac) = Mac::native() {
        return mac.notify(notice, apps);
    }
    let program = env::which("notify-send")
        .context("notify-send is not on PATH. Install libnotify to be notified.")?;
    command::run(
        command::clean(program, &[]).args(["--app-name", NAME, NAME, notice.text()]),
        &Budget::seconds(SECONDS),
    )?;
    Ok(Route::NotifySend)
}

impl Mac<'_> {
    pub fn notify(self, notice: Notice, apps: &Path) -> Result<Route> {
        let budget = Budget::seconds(SECONDS);
        let open = |app| command::run(self.command("open").arg("-g").arg(app), &budget);
        let Err(error) = self.helper(notice, apps, &budget).and_then(open) else {
            return Ok(Route::Helper);
        };
        tracing::warn!("the notification helper is unavailable: {error:#}");
        command::run(
            self.command("osascript").args(["-e", &notice.script()]),
            &Budget::seconds(SECONDS),
        )?;
        Ok(Route::Osascript)
    }

    /// The app that posts the notification under its own name and icon, built at first use.
    fn helper(self, notice: Notice, apps: &Path, budget: &Budget) -> Result<PathBuf> {
        let folder = apps.join(ids::digest(&[notice.script().as_bytes(), ICON]));
        let app = folder.join(format!("{NAME}.app"));
        if !app.is_dir() {
            files::private_dir(&folder)?;
            let scratch = tempfile::tempdir_in(&folder)?;
            let draft = scratch.path().join(format!("{NAME}.app"));
            self.build_helper(notice, &draft, budget)?;
            // Losing a race to another process leaves its equal app in place.
            fs_err::rename(&draft, &app)
                .or_else(|error| if app.is_dir() { Ok(()) } else { Err(error) })?;
        }
        Ok(app)
    }

    fn build_helper(self, notice: Notice, app: &Path, budget: &Budget) -> Result<()> {
        command::run(
            self.command("osacompile")
                .arg("-o")
                .arg(app)
                .args(["-e", &notice.script()]),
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
