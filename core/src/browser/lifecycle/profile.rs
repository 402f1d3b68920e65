//! A task's Chrome profile: taken under a lock and put right before each launch.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::history;
use super::switches::Window;
use crate::os::budget::Budget;
use crate::os::files::{self, Lock};
use crate::os::process::Process;

/// Takes the first of the profiles that no other browser of the suite has.
pub fn take(candidates: &[PathBuf]) -> Result<(PathBuf, Lock)> {
    for profile in candidates {
        if let Some(lock) = try_lock(profile)? {
            clear_chrome_lock(profile)?;
            return Ok((profile.clone(), lock));
        }
    }
    bail!("Another browser is using this task's profile. Close it, then try again.")
}

pub(super) fn try_lock(profile: &Path) -> Result<Option<Lock>> {
    Lock::try_take(&profile.with_extension("lock"))
}

/// A second Chrome on a locked profile would only open a window in the first.
fn clear_chrome_lock(profile: &Path) -> Result<()> {
    let lock = profile.join("SingletonLock");
    let Ok(holder) = std::fs::read_link(&lock) else {
        return Ok(());
    };
    let holder = holder
        .to_string_lossy()
        .rsplit('-')
        .next()
        .and_then(|pid| Process::of(pid.parse().ok()?));
    if let Some(holder) = holder.filter(|holder| is_used_by(profile, *holder))
        && holder.wait_exit(&Budget::seconds(3)).is_err()
    {
        bail!(
            "A Chrome (PID {}) that the suite is not running has this task's profile open. Close it, then try again.",
            holder.pid
        );
    }
    files::if_present(fs_err::remove_file(lock))?;
    Ok(())
}

pub(super) fn is_used_by(profile: &Path, process: Process) -> bool {
    let switch = format!("--user-data-dir={} ", profile.display());
    process
        .command_line()
        .is_some_and(|line| format!("{line} ").contains(&switch))
}

/// Chrome's number for a permission that is denied without asking.
const BLOCK: u8 = 2;

fn wanted(window: Window) -> Value {
    json!({
        "browser": {"window_placement": {
            "left": window.left, "top": window.top,
            "right": window.left + window.width, "bottom": window.top + window.height, "maximized": false,
        }, "enable_spellchecking": false},
        // Nothing is looked up, fetched or connected to on Chrome's own account.
        "alternate_error_pages": {"enabled": false},
        "net": {"network_prediction_options": 2},
        "safebrowsing": {"enabled": false},
        "search": {"suggest_enabled": false},
        "spellcheck": {"dictionaries": [], "dictionary": ""},
        "translate": {"enabled": false},
        // No bubbles over the page, and nothing that is typed or visited is remembered.
        "credentials_enable_service": false,
        "autofill": {"profile_enabled": false, "credit_card_enabled": false},
        "history": {"saving_disabled": true},
        "download_bubble": {"partial_view_enabled": false},
        // The print dialog would block the page, and the PDF viewer cannot be read.
        "printing": {"enabled": false},
        "plugins": {"always_open_pdf_externally": true},
        "profile": {
            "exit_type": "Normal",
            "password_manager_leak_detection": false,
            // The clipboard is the person's, and a page that asks to read it would wait on the prompt for ever.
            "default_content_setting_values": {"clipboard": BLOCK},
        },
    })
}

/// Merges the suite's preferences into the profile. One that has them already is not written.
pub fn prepare(profile: &Path, window: Window) -> Result<()> {
    history::clear(profile);
    let path = profile.join("Default/Preferences");
    let stored = files::if_present(fs_err::read(&path))?;
    let parsed = stored
        .as_deref()
        .map(|bytes| serde_json::from_slice(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)));
    let mut preferences = match parsed {
        Some(Ok(object @ Value::Object(_))) => object,
        Some(_) => {
            files::set_aside(&path)
                .context("Chrome's preferences are damaged and cannot be set aside")?;
            json!({})
        }
        None => json!({}),
    };
    // A zoom that the person set during a handoff would change the viewport.
    let zoom = preferences
        .get_mut("partition")
        .and_then(|it| it.as_object_mut()?.remove("per_host_zoom_levels"));
    if merge(&mut preferences, wanted(window)) || zoom.is_some() {
        files::write_json(&path, &preferences)?;
    }
    Ok(())
}

/// Returns whether anything changed.
fn merge(into: &mut Value, from: Value) -> bool {
    match (into, from) {
        (Value::Object(into), Value::Object(from)) => {
            from.into_iter().fold(false, |changed, (key, value)| {
                merge(into.entry(key).or_insert(Value::Null), value) | changed
            })
        }
        (into, from) if *into == from => false,
        (into, from) => {
            *into = from;
            true
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    const WINDOW: Window = Window {
        left: 10,
        top: 20,
        width: 800,
        height: 600,
    };

    fn profile_with(preferences: &[u8]) -> (tempfile::TempDir, PathBuf) {
        let profile = tempfile::tempdir().unwrap();
        let path = profile.path().join("Default/Preferences");
        files::write_atomic(&path, preferences).unwrap();
        prepare(profile.path(), WINDOW).unwrap();
        (profile, path)
    }

    #[test]
    fn other_keys_survive_and_a_protected_profile_is_not_written() {
        let (profile, path) =
            profile_with(br#"{"translate":{"enabled":true,"x":1},"browser":3,"mine":[1.5]}"#);
        let merged: Value = files::read_json(&path).unwrap();
        assert_eq!(merged["translate"], json!({"enabled": false, "x": 1}));
        assert_eq!(
            (
                &merged["browser"]["window_placement"]["bottom"],
                &merged["mine"]
            ),
            (&json!(620), &json!([1.5]))
        );
        let inode = path.metadata().unwrap().ino();
        prepare(profile.path(), WINDOW).unwrap();
        assert_eq!(path.metadata().unwrap().ino(), inode);
    }

    #[test]
    fn a_damaged_file_is_set_aside() {
        let (_profile, path) = profile_with(b"{\"cut");
        assert_eq!(
            files::read_json::<Value>(&path).unwrap()["translate"]["enabled"],
            false
        );
        let aside = files::entries(path.parent().unwrap())
            .find(|it| *it != path)
            .unwrap();
        assert_eq!(std::fs::read(aside).unwrap(), b"{\"cut");
    }
}
