//! Whether the desktop works here, and what cures it when it does not.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use super::request::{LIST, STATE};
use super::sidecar::{self, Sidecar};
use super::tree;
use crate::os::budget::Budget;
use crate::os::command;
use crate::state::setup::{Runtime, Setup};

const GRANT: &str = "In System Settings > Privacy & Security, give Open Computer Use both Accessibility and Screen \
                     Recording.";
const SESSION: &str =
    "Start the harness from inside a desktop session that runs D-Bus and at-spi2-core.";
const BINDINGS: &str = "Install the accessibility bindings of the system's Python: on Debian or Ubuntu, `sudo apt \
                        install at-spi2-core python3-gi gir1.2-atspi-2.0 gir1.2-gtk-3.0`.";
const TOO_OLD: &str = "This build of Open Computer Use needs a newer at-spi than the system has. Install \
                       open-computer-use 1.1.0 or later.";

/// What a live check saw.
#[derive(Debug)]
pub struct Checked {
    pub version: String,
    /// How many apps the sidecar lists.
    pub apps: usize,
}

/// The cure for a failure that comes from how the machine is set up.
pub fn cure(failure: &str) -> Option<&'static str> {
    const CURES: [(&str, &str); 9] = [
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

/// Starts the sidecar and has it read the desktop. It opens no window and sends no input.
pub fn check(setup: &Setup) -> Result<Checked> {
    let (program, budget) = (setup.require(Runtime::ComputerUse)?, Budget::seconds(60));
    let version = command::run(sidecar::command(&program).arg("--version"), &budget)?
        .trim()
        .to_owned();
    if cfg!(target_os = "macos") && has_quiet_doctor(&version) {
        check_permissions(&program, &budget)?;
    }
    let mut sidecar =
        Sidecar::start(&program, &budget).context("Open Computer Use did not start")?;
    let list = sidecar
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
    if let Some(pid) = list.text.lines().find_map(tree::listed_pid) {
        let state = sidecar.call(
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
    Ok(Checked {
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

fn check_permissions(program: &Path, budget: &Budget) -> Result<()> {
    let report =
        command::output(sidecar::command(program).args(["doctor", "--json"]), budget)?.stdout;
    let report: Value = serde_json::from_str(&report)
        .context("Open Computer Use did not report its permissions")?;
    ensure!(
        report["allGranted"] == true,
        "Open Computer Use lacks a permission. {GRANT}"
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

    #[test]
    fn an_unreadable_report_is_no_grant() {
        let error = check_permissions(Path::new("/bin/echo"), &Budget::seconds(60)).unwrap_err();
        assert!(error.to_string().contains("did not report"));
        assert_eq!(cure("Accessibility permission is required."), Some(GRANT));
    }
}
