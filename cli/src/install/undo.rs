//! What a registration replaced in the user's files, and putting it back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::settings::{self, edit, get, read, set};

/// How things stood before a change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Undo {
    /// Files and folders that did not exist, outermost first.
    pub created: Vec<PathBuf>,
    pub values: Vec<Replaced>,
    /// Files that held nothing but white space, with that.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub blank: BTreeMap<PathBuf, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replaced {
    pub file: PathBuf,
    pub pointer: String,
    pub before: Option<Value>,
    pub after: Value,
}

impl Undo {
    pub fn note_path(&mut self, path: &Path) {
        self.created.extend(
            path.ancestors()
                .take_while(|path| path.symlink_metadata().is_err())
                .map(Path::to_owned),
        );
        self.created.sort();
        self.created.dedup();
    }

    pub fn note_value(&mut self, file: &Path, pointer: &str, after: Value) {
        self.note_path(file);
        let text = std::fs::read_to_string(file).ok();
        self.blank.extend(
            text.filter(|it| settings::is_blank(it))
                .map(|it| (file.into(), it)),
        );
        self.values.push(Replaced {
            file: file.into(),
            pointer: pointer.into(),
            before: get(file, pointer),
            after,
        });
    }

    /// Notes an object or list that the change will make, and that is to go once it is `empty` again.
    pub fn note_holder(&mut self, file: &Path, pointer: &str, empty: Value) {
        if get(file, pointer).is_none() {
            self.note_value(file, pointer, empty);
        }
    }

    /// Takes over what another change created and could not yet remove.
    pub fn inherit(&mut self, other: &Self) {
        self.created
            .extend(other.created.iter().filter(|path| path.exists()).cloned());
        self.created.sort();
        self.created.dedup();
    }

    /// Puts back each value that is still ours.
    pub fn restore_values(&self) -> Result<()> {
        for Replaced {
            file,
            pointer,
            before,
            after,
        } in self.values.iter().rev()
        {
            edit(file, |root| {
                if root.pointer(pointer) == Some(after) {
                    set(root, pointer, before.clone())
                } else {
                    Ok(())
                }
            })?;
        }
        Ok(())
    }

    /// Of the files that now hold nothing, removes those that were created and empties those that were blank.
    pub fn restore_files(&self) -> Result<()> {
        for (path, text) in &self.blank {
            if path.is_file() && read(path).is_ok_and(|value| value == json!({})) {
                settings::write(path, text)?;
            }
        }
        for path in self.created.iter().rev() {
            let hollow = || {
                read(path).is_ok_and(|value| {
                    value == json!({}) || value == json!({ "version": 2, "plugins": {} })
                })
            };
            if path.is_file() && !path.is_symlink() && hollow() {
                fs_err::remove_file(path)?;
            }
            let _ = std::fs::remove_dir(path);
        }
        Ok(())
    }
}
