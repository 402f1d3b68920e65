//! Gives a command its final arguments and its class. An argument can raise the verb's class: a `file:` URL,
//! a path outside the task's folder, a key that reaches the clipboard.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::grammar::{self, Command};
use super::reply::quote;
use super::url;
use crate::os::{files, ids};
use crate::policy::Class;

/// The folders that relative paths start from.
pub struct Folders<'a> {
    pub task: &'a Path,
    pub project: &'a Path,
}

#[derive(Debug)]
pub struct Step {
    pub command: Command,
    pub class: Class,
    pub bytes: usize,
}

pub fn step(words: &[String], folders: &Folders) -> Result<Step> {
    let mut command = grammar::parse(words)?;
    let class = adjust(&mut command, folders)?.max(command.verb.class);
    Ok(Step {
        command,
        class,
        bytes: words.iter().map(String::len).sum(),
    })
}

/// Returns the class that the arguments call for.
fn adjust(command: &mut Command, folders: &Folders) -> Result<Class> {
    ensure!(
        command.deed() != "fill" || command.text("value").is_some(),
        "`fill` needs the text to enter."
    );
    if command.action() == "find" {
        *command = as_plain_verb(command)?;
    }
    match command.action() {
        "navigate" | "tab_new" => {
            let (url, class) = url::admit(command.text("url").unwrap_or("about:blank"))?;
            command.set("url", url);
            return Ok(class);
        }
        "press" if uses_clipboard(command.text("key").unwrap_or_default()) => {
            return Ok(Class::Privileged);
        }
        "screenshot" => {
            let is_file = |word: &&str| {
                Path::new(word)
                    .extension()
                    .is_some_and(|end| is_picture(&end.to_string_lossy()))
            };
            if let (Some(path), None) = (
                command.text("selector").filter(is_file).map(str::to_owned),
                command.text("path"),
            ) {
                command.fields.remove("selector");
                command.set("path", path);
            }
            let class = place(command, folders, "screenshots", Some("png"))?;
            let is_png = command
                .text("path")
                .is_some_and(|path| path.to_lowercase().ends_with("png"));
            command.set("format", if is_png { "png" } else { "jpeg" });
            return Ok(class);
        }
        "pdf" => return place(command, folders, "downloads", Some("pdf")),
        "download" | "state_save" => return place(command, folders, "downloads", None),
        "upload" => {
            let named = command.fields["files"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let files: Vec<_> = named.map(|name| folders.project.join(name)).collect();
            command.set("files", json!(files));
        }
        "cookies_set" => {
            let cookie = std::mem::take(&mut command.fields);
            command.set("cookies", json!([cookie]));
        }
        "offline" => command.set("offline", command.text("offline") == Some("on")),
        "viewport" => {
            let fits = |side| {
                command
                    .number(side)
                    .is_some_and(|pixels| (100..=8000).contains(&pixels))
            };
            ensure!(
                fits("width") && fits("height"),
                "A viewport's sides are 100 to 8000 pixels."
            );
        }
        _ => {}
    }
    Ok(Class::Observe)
}

/// A `find` by text or attribute as the verb that it carries. agent-browser's own look-ups paste an attribute into
/// a script, and take the title or a script for the element that has a text.
fn as_plain_verb(find: &Command) -> Result<Command> {
    let text = find.text("text").unwrap_or_default();
    let selector = if let Some(attribute) = find.text("byAttribute") {
        format!("[{attribute}=\"{}\"]", css_escape(text))
    } else {
        let literal = format!("concat('{}','')", text.trim().replace('\'', "',\"'\",'"));
        let condition = if find.fields.contains_key("exact") {
            format!("normalize-space()={literal}")
        } else {
            format!("contains(normalize-space(),{literal})")
        };
        let has_text = format!("[not(self::script or self::style or self::noscript)][{condition}]");
        // The innermost, which also rules out one whose match is only in a script inside it.
        format!("xpath=//body//*{has_text}[not(*[{condition}])]")
    };
    let verb: &[&str] = if find.deed() == "text" {
        &["get", "text"]
    } else {
        &[find.deed()]
    };
    let words = verb
        .iter()
        .copied()
        .chain([selector.as_str()])
        .chain(find.text("value"));
    let plain = grammar::parse(&words.map(str::to_owned).collect::<Vec<_>>())?;
    Ok(Command {
        name: find.name,
        ..plain
    })
}

fn is_picture(extension: &str) -> bool {
    ["png", "jpg", "jpeg"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(extension))
}

/// Makes the `path` field absolute. A relative one, or the fresh name that `extension` asks for, is in `folder`.
fn place(
    command: &mut Command,
    folders: &Folders,
    folder: &str,
    extension: Option<&str>,
) -> Result<Class> {
    let name = match (command.text("path"), extension) {
        (Some(path), _) => PathBuf::from(path),
        (None, Some(extension)) => format!("{}.{extension}", &ids::token()?[..8]).into(),
        (None, None) => return Ok(Class::Observe),
    };
    if name.components().any(|part| part == Component::ParentDir)
        || name.starts_with("~")
        || name.file_name().is_none()
    {
        bail!(
            "{} must name a file, without `..` or `~`. Give a plain name or an absolute path.",
            quote(&name.to_string_lossy(), 200)
        );
    }
    let path = folders.task.join(folder).join(name);
    let inside =
        |folder| files::resolve(&path).starts_with(files::resolve(folders.task).join(folder));
    let class = if ["downloads", "screenshots"].into_iter().any(inside) {
        Class::Observe
    } else {
        Class::Privileged
    };
    command.set("path", path.to_string_lossy());
    Ok(class)
}

/// The clipboard is the person's: pasting reads it, and copying overwrites it.
fn uses_clipboard(chord: &str) -> bool {
    let chord = chord.to_lowercase();
    let mut keys = chord.rsplit('+').map(str::trim);
    let (key, modifiers): (_, Vec<_>) = (keys.next().unwrap_or_default(), keys.collect());
    match key.strip_prefix("key").unwrap_or(key) {
        "paste" | "copy" | "cut" => true,
        "c" | "v" | "x" => modifiers
            .iter()
            .any(|modifier| !matches!(*modifier, "shift" | "alt")),
        "insert" => !modifiers.is_empty(),
        "delete" => modifiers == ["shift"],
        _ => false,
    }
}

fn css_escape(text: &str) -> String {
    text.chars()
        .map(|c| {
            if c.is_alphanumeric() {
                c.to_string()
            } else {
                format!("\\{:x} ", u32::from(c))
            }
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_raise_the_class() {
        let task = tempfile::tempdir().unwrap();
        std::fs::create_dir(task.path().join("downloads")).unwrap();
        std::os::unix::fs::symlink("/etc", task.path().join("downloads/out")).unwrap();
        let profile = task.path().join("profile/Default/Preferences");
        let folders = Folders {
            task: task.path(),
            project: Path::new("/project"),
        };
        let class = |words: &[&str]| {
            step(
                &words.iter().map(ToString::to_string).collect::<Vec<_>>(),
                &folders,
            )
            .map(|it| it.class)
        };
        for (words, expected) in [
            (&["open", "example.test"][..], Class::Interact),
            (&["open", " FILE:///etc/passwd"], Class::Privileged),
            (&["tab", "new", "data:text/html,x"], Class::Privileged),
            (&["wait", "--fn", "1"], Class::Privileged),
            (&["screenshot", "a.png"], Class::Observe),
            (&["screenshot", "/tmp/a.png"], Class::Privileged),
            (&["pdf", "out/a.pdf"], Class::Privileged),
            (
                &["download", "e1", profile.to_str().unwrap()],
                Class::Privileged,
            ),
            (&["press", "Control+a"], Class::Interact),
            (&["press", "ctrl+Shift+V"], Class::Privileged),
            (&["press", "Shift+Insert"], Class::Privileged),
        ] {
            assert_eq!(class(words).unwrap(), expected, "{words:?}");
        }
        assert!(class(&["pdf", "../../a.pdf"]).is_err());
    }
}
