//! Users' settings files. Links, modes and formatting are kept; a file that cannot be edited so is refused by name.

mod rewrite;

use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use aus_core::os::{files, ids};
use aus_core::state::home::{Home, Place};
use fs_err::os::unix::fs::OpenOptionsExt;
use nix::unistd::{AccessFlags, access};
use serde_json::{Value, json};

use self::rewrite::rewrite;

pub fn parse(text: &str) -> serde_json::Result<Value> {
    if is_blank(text) {
        Ok(json!({}))
    } else {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
    }
}

pub fn is_blank(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim().is_empty()
}

pub fn text(path: &Path) -> Result<String> {
    Ok(files::if_present(fs_err::read_to_string(path))?.unwrap_or_default())
}

/// The object in a file; an empty one if there is no file.
pub fn read(path: &Path) -> Result<Value> {
    let cure = "Correct it (comments are not allowed there), then run this again.";
    match parse(&text(path)?) {
        Ok(value) if value.is_object() => Ok(value),
        Ok(_) => anyhow::bail!("{} does not hold a JSON object. {cure}", path.display()),
        Err(error) => anyhow::bail!("{} is not valid JSON: {error}. {cure}", path.display()),
    }
}

/// The value at a JSON pointer, if the file has one.
pub fn get(path: &Path, pointer: &str) -> Option<Value> {
    read(path).ok()?.pointer(pointer).cloned()
}

pub fn check_editable(path: &Path) -> Result<()> {
    read(path)?;
    check_writable(path)
}

pub fn check_writable(path: &Path) -> Result<()> {
    let Ok(real) = path.canonicalize() else {
        ensure!(
            !path.is_symlink(),
            "{} is a link to nothing. Repair or remove it.",
            path.display()
        );
        return Ok(());
    };
    let writable = |path: &Path| access(path, AccessFlags::W_OK).is_ok();
    ensure!(
        !real.metadata()?.permissions().readonly()
            && writable(&real)
            && real.parent().is_some_and(writable),
        "{} is read-only. Make it writable, then run this again.",
        path.display()
    );
    Ok(())
}

/// Replaces the file that `path` leads to in one step, and keeps its mode.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let Ok(real) = path.canonicalize() else {
        return files::write_durable(path, text.as_bytes());
    };
    check_writable(path)?;
    discard_draft(path);
    let mut file = fs_err::OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(draft(&real))?;
    file.write_all(text.as_bytes())?;
    file.set_permissions(real.metadata()?.permissions())?;
    file.sync_all()?;
    Ok(fs_err::rename(draft(&real), real)?)
}

/// A fixed name, so that the run after a kill finds it.
fn draft(real: &Path) -> PathBuf {
    real.with_added_extension("aus-draft")
}

fn discard_draft(path: &Path) {
    let _ = path
        .canonicalize()
        .and_then(|real| std::fs::remove_file(draft(&real)));
}

/// Changes a file's value, and writes only if that changed it.
pub fn edit(path: &Path, change: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
    discard_draft(path);
    let before = read(path)?;
    let mut after = before.clone();
    change(&mut after).with_context(|| format!("cannot edit {}", path.display()))?;
    if after == before {
        Ok(())
    } else {
        write(path, &rewrite(&text(path)?, &after)?)
    }
}

/// Runs a harness's own command, which may reformat `path`, then gives the new value the old formatting.
pub fn keeping_style<T>(home: &Home, path: &Path, run: impl FnOnce() -> Result<T>) -> Result<T> {
    // This copy outlives a kill. It lends only its formatting, so a stale one can undo nobody's edit.
    let copy = home
        .join(Place::Styles)
        .join(ids::digest(&[path.as_os_str().as_bytes()]));
    if !copy.exists() {
        files::write_atomic(&copy, text(path)?.as_bytes())?;
    }
    discard_draft(path);
    // Pi takes a blank file for a broken one, and reports success without writing to it.
    if path.exists() && is_blank(&text(path)?) {
        write(path, "{}")?;
    }
    let result = run();
    let styled = rewrite(&text(&copy)?, &read(path)?)?;
    if path.exists() && styled != text(path)? {
        write(path, &styled)?;
    }
    fs_err::remove_file(copy)?;
    result
}

/// Sets or removes the member at a JSON pointer, making the objects above it.
pub fn set(root: &mut Value, pointer: &str, value: Option<Value>) -> Result<()> {
    let (above, key) = pointer.rsplit_once('/').context("not a JSON pointer")?;
    if value.is_some() && root.pointer(above).is_none() {
        set(root, above, Some(json!({})))?;
    }
    let key = key.replace("~1", "/");
    match (
        root.pointer_mut(above).and_then(Value::as_object_mut),
        value,
    ) {
        (Some(object), Some(value)) => drop(object.insert(key, value)),
        (Some(object), None) => drop(object.shift_remove(&key)),
        (None, value) => ensure!(value.is_none(), "{above} is not an object"),
    }
    Ok(())
}

/// Adds an item to the list at a JSON pointer, unless it is there.
pub fn push(root: &mut Value, pointer: &str, item: Value) -> Result<()> {
    if root.pointer(pointer).is_none() {
        set(root, pointer, Some(json!([])))?;
    }
    let list = root.pointer_mut(pointer).and_then(Value::as_array_mut);
    let list = list.with_context(|| format!("{pointer} is not a list"))?;
    if !list.contains(&item) {
        list.push(item);
    }
    Ok(())
}

pub fn remove_items(root: &mut Value, pointer: &str, is_ours: impl Fn(&Value) -> bool) {
    if let Some(list) = root.pointer_mut(pointer).and_then(Value::as_array_mut) {
        list.retain(|item| !is_ours(item));
    }
}
