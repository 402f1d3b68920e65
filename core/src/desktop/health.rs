//! Whether the desktop works here, and what cures it when it does not.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use super::request::{LIST, STATE};
use super::sidecar::{self, Sidecar};
use super::{mac_app, text};
use crate::os::budget::Budget;
use crate::os::command;
use crate::state::home::Home;
use crate::state::setup::{Runtime, Setup};

const GRANT: &str = "Run `aus doctor` in a terminal. It opens Open Computer Use's own window, which leads to its \
                     Accessibility and Screen Recording permissions.";
const DECLINED: &str =
    "Nothing happened. If the element has this action, it is disabled or hidden.";
const SESSION: &str =
    "Start the harness from inside a desktop session that runs D-Bus and at-spi2-core.";
const BINDINGS: &str = "Install the accessibility bindings of the system's Python: on Debian or Ubuntu, `sudo apt \
                        install at-spi2-core python3-gi gir1.2-atspi-2.0 gir1.2-gtk-3.0`.";
const TOO_OLD: &str = "This build of Open Computer Use needs a newer at-spi than the system has. Install \
                       open-computer-use 1.1.0 or later.";

/// What a live check saw.
#[derive(Debug)]
pub struct DesktopCheck {
    pub version: String,
    /// How many apps the sidecar lists.
    pub apps: usize,
}

/// What to do about a failure of the sidecar's, where that is known.
pub fn cure(failure: &str) -> Option<&'static str> {
    const CURES: [(&str, &str); 10] = [
        ("not a valid secondary action", DECLINED),
        ("Accessibility permission", GRANT),
        ("Screen Recording", GRANT),
        ("active desktop session", SESSION),
        ("accessibility bus", SESSION),
        ("No module named 'gi'", BINDINGS),
        ("Namespace Atspi", BINDINGS),
        ("requires python3", BINDINGS),
        ("attribute 'is_text'", TOO_OLD),
        ("attribute 'is_editable_text'", TOO_OLD),
    ];
    CURES
        .into_iter()
        .find(|(symptom, _)| failure.contains(symptom))
        .map(|(_, cure)| cure)
}

/// The name that keeps the check's sidecar apart from the agents'.
pub fn namespace(home: &Home) -> PathBuf {
    home.sockets().join("doctor")
}

/// Starts the sidecar and has it read the desktop. It sends no input.
/// With `may_prompt`, a missing permission on macOS opens the window in which the person grants it.
pub fn check(home: &Home, setup: &Setup, may_prompt: bool) -> Result<DesktopCheck> {
    let (program, budget) = (setup.require(Runtime::ComputerUse)?, Budget::seconds(60));
    let namespace = namespace(home);
    let version = command::run(
        sidecar::command(&program, &namespace).arg("--version"),
        &budget,
    )?
    .trim()
    .to_owned();
    if cfg!(target_os = "macos") {
        // An app that was started before a permission was granted does not have it.
        mac_app::end(&namespace);
        let doctor = |arguments: &[&str]| {
            let mut command = sidecar::command(&program, &namespace);
            Ok(command::output(command.arg("doctor").args(arguments), &budget)?.stdout)
        };
        check_permissions(doctor, &version, may_prompt)?;
    }
    let mut sidecar =
        Sidecar::start(&program, &namespace, &budget).context("Open Computer Use did not start")?;
    let list = sidecar
        .client
        .call(LIST, &Map::new(), &budget)
        .context("Open Computer Use did not list the apps")?;
    if list.is_error {
        let said = list.text.trim().lines().last().unwrap_or_default();
        bail!(
            "Open Computer Use cannot see the desktop: {said:.300} {}",
            cure(&list.text).unwrap_or_default()
        );
    }
    // On Linux the list can work where reading cannot. One app's own trouble is no fault of the set-up.
    if let Some(pid) = list.text.lines().find_map(text::listed_pid) {
        let state = sidecar.client.call(
            STATE,
            &Map::from_iter([("app".into(), pid.to_string().into())]),
            &budget,
        );
        if let Some(cure) = state
            .ok()
            .filter(|state| state.is_error)
            .and_then(|state| cure(&state.text))
        {
            bail!("Open Computer Use cannot read apps. {cure}");
        }
    }
    Ok(DesktopCheck {
        version,
        apps: list.text.lines().filter(|line| line.ends_with(']')).count(),
    })
}

/// Before 1.1.0, `doctor` opens a window when a permission is missing.
fn has_quiet_doctor(version: &str) -> bool {
    version
        .split('.')
        .map_while(|part| part.parse().ok())
        .collect::<Vec<u32>>()
        >= vec![1, 1]
}

/// `doctor` runs the sidecar's own `doctor` with these arguments, and returns what it printed.
fn check_permissions(
    doctor: impl Fn(&[&str]) -> Result<String>,
    version: &str,
    may_prompt: bool,
) -> Result<()> {
    let is_granted = if has_quiet_doctor(version) {
        let report: Value = serde_json::from_str(&doctor(&["--json"])?)
            .context("Open Computer Use did not report its permissions")?;
        Some(report["allGranted"] == true)
    } else {
        None
    };
    if is_granted == Some(true) {
        return Ok(());
    }
    if !may_prompt {
        ensure!(
            is_granted.is_none(),
            "Open Computer Use lacks a permission. {GRANT}"
        );
        return Ok(());
    }
    // Only plain `doctor` opens the window. The app that shows it stays until the next check, or an uninstall.
    let summary = doctor(&[])?;
    ensure!(
        is_granted.is_none() && !summary.contains("missing"),
        "Open Computer Use lacks a permission, and has opened a window that leads to Accessibility and Screen \
         Recording. Grant both, then run `aus doctor` again."
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_doctor_that_opens_no_window_is_asked() {
        assert!(
            ["1.1.0", "1.10.2", "2.0.0"]
                .into_iter()
                .all(has_quiet_doctor)
        );
        assert!(
            !["0.2.3", "1.0.9", "", "dev"]
                .into_iter()
                .any(has_quiet_doctor)
        );
    }

    /// Returns the error, if any, and whether the window was opened.
    fn permissions(version: &str, may_prompt: bool, json: &str, summary: &str) -> (String, bool) {
        let opened = std::cell::Cell::new(false);
        let doctor = |arguments: &[&str]| {
            opened.set(opened.get() || arguments.is_empty());
            Ok(if arguments.is_empty() { summary } else { json }.to_owned())
        };
        let error = check_permissions(doctor, version, may_prompt).err();
        (
            error.map(|it| it.to_string()).unwrap_or_default(),
            opened.get(),
        )
    }

    #[test]
    fn a_missing_permission_opens_the_window_only_for_a_person_at_a_terminal() {
        let (granted, lacking) = (r#"{"allGranted": true}"#, r#"{"allGranted": false}"#);
        for (version, may_prompt, json, summary, said, opens) in [
            ("1.1.6", true, granted, "", "", false),
            ("1.1.6", true, lacking, "", "has opened a window", true),
            ("1.1.6", false, lacking, "", "in a terminal", false),
            ("1.1.6", true, "no JSON", "", "did not report", false),
            (
                "0.2.3",
                true,
                "",
                "accessibility=missing",
                "has opened a window",
                true,
            ),
            ("0.2.3", true, "", "accessibility=granted", "", true),
            ("0.2.3", false, "", "accessibility=missing", "", false),
        ] {
            let (error, opened) = permissions(version, may_prompt, json, summary);
            assert!(
                error.contains(said) && error.is_empty() == said.is_empty(),
                "{version}: {error}"
            );
            assert_eq!(opened, opens, "{version}: {error}");
        }
    }
}
