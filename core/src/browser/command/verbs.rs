//! Finds the verb that a command starts with, and its class.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use super::arguments::Arguments;
use super::table::{VERBS, Verb};
use super::{Command, Folders, class};
use crate::browser::quote::{MASK, quote};
use crate::policy::{self, Class};

/// The most words that a verb has.
const LONGEST_VERB: usize = 3;

/// The class of each verb, the forbidden ones too.
static CLASSES: LazyLock<BTreeMap<String, Class>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Policy {
        browser_verbs: BTreeMap<String, Rule>,
    }
    #[derive(Deserialize)]
    struct Rule {
        class: Class,
    }
    let policy: Policy =
        serde_json::from_str(policy::SHIPPED).expect("the shipped verbs are valid");
    policy
        .browser_verbs
        .into_iter()
        .map(|(name, rule)| (name, rule.class))
        .collect()
});

/// A command that has been read and classed.
#[derive(Debug)]
pub struct Step {
    pub verb: &'static str,
    pub command: Command,
    pub class: Class,
    /// The size of its words, for the audit log.
    pub bytes: usize,
}

pub fn read(words: &[String], folders: Folders) -> Result<Step> {
    let (verb, rest) = look_up(words)?;
    let mut arguments = Arguments::new(rest, folders);
    let command = (verb.read)(&mut arguments)
        .and_then(|command| arguments.end().map(|()| command))
        .map_err(|error| anyhow!("{error} Usage: {}", usage(verb)))?;
    ensure!(
        !command
            .entered_text()
            .is_some_and(|text| text.contains(MASK)),
        "The text holds {MASK}, which in a reply stands for a secret, so entering it would overwrite the real value. \
         Change only the other parts, or leave this field to the person."
    );
    Ok(Step {
        verb: verb.name,
        class: CLASSES[verb.name].max(class::of_arguments(&command)),
        command,
        bytes: words.iter().map(String::len).sum(),
    })
}

/// The longest run of leading words that names a verb, and the words after it.
fn look_up(words: &[String]) -> Result<(&'static Verb, &[String])> {
    let first = words
        .first()
        .context("A command is empty. Give a verb, such as [\"snapshot\"].")?;
    let first = match first.trim().to_lowercase().as_str() {
        "goto" | "navigate" => "open".to_owned(),
        "key" => "press".to_owned(),
        "quit" | "exit" => "close".to_owned(),
        other => other.to_owned(),
    };
    ensure!(
        !first.contains(' '),
        "Give each word of a command its own string, as in [\"get\", \"text\", \"h1\"]."
    );
    for count in (1..=words.len().min(LONGEST_VERB)).rev() {
        let name = words[1..count]
            .iter()
            .fold(first.clone(), |name, word| format!("{name} {word}"));
        if let Some(verb) = VERBS.iter().find(|verb| verb.name == name) {
            return Ok((verb, &words[count..]));
        }
        ensure!(
            !CLASSES.contains_key(&name),
            "`{name}` is not available: it would reach outside this task's browser."
        );
    }
    let related: Vec<_> = VERBS
        .iter()
        .filter_map(|verb| verb.name.strip_prefix(&first)?.strip_prefix(' '))
        .collect();
    ensure!(
        related.is_empty(),
        "`{first}` needs one of: {}.",
        related.join(", ")
    );
    bail!(
        "{} is not a verb. [\"help\"] lists them.",
        quote(&first, 40)
    )
}

fn usage(verb: &Verb) -> String {
    format!("{} {}", verb.name, verb.usage)
        .trim_end()
        .to_owned()
}

/// The usage of every verb that has one of these classes, a line each.
pub fn usages(classes: &[Class]) -> String {
    let verbs = VERBS
        .iter()
        .filter(|verb| classes.contains(&CLASSES[verb.name]));
    verbs.map(usage).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use proptest::prelude::*;

    use super::super::{Act, Input, Read, Snapshot, Target, Window};
    use super::*;
    use crate::browser::daemon::Button;
    use crate::browser::page::{Direction, Locator, Ref};
    use crate::browser::seeded;

    fn step_in(task: &Path, words: &[impl ToString]) -> Result<Step> {
        let words: Vec<_> = words.iter().map(ToString::to_string).collect();
        read(
            &words,
            Folders {
                task,
                project: Path::new("/project"),
            },
        )
    }

    fn step(words: &[&str]) -> Result<Step> {
        step_in(Path::new("/task"), words)
    }

    #[test]
    fn the_policy_and_the_table_name_the_same_verbs() {
        let mut readable: Vec<_> = VERBS.iter().map(|verb| verb.name).collect();
        readable.sort_unstable();
        let allowed = CLASSES
            .iter()
            .filter(|(_, class)| **class != Class::Forbidden);
        assert_eq!(allowed.map(|(name, _)| name).collect::<Vec<_>>(), readable);
    }

    #[test]
    fn words_become_commands() {
        let e1 = Target::Ref(Ref(1));
        let save = Locator::Role {
            role: "button".to_owned(),
            name: Some("Save".to_owned()),
        };
        let snapshot = Snapshot {
            within: None,
            controls_only: true,
            urls: false,
            deepest: None,
        };
        for (words, command) in [
            (
                &["fill", "e1", "--headed"][..],
                Command::Act(e1.clone(), Act::Fill("--headed".to_owned())),
            ),
            (
                &["fill", "@e1", ""],
                Command::Act(e1.clone(), Act::Fill(String::new())),
            ),
            (
                &["click", "--button", "right", "e1"],
                Command::Act(e1, Act::Click(Button::Right)),
            ),
            (
                &["scroll", "UP", "50"],
                Command::Input(Input::Scroll(Direction::Up, 50)),
            ),
            (
                &["get", "text"],
                Command::Read(Read::Text(None), Window::FIRST),
            ),
            (
                &[" Snapshot", "--page", "2", "-i"],
                Command::Read(
                    Read::Snapshot(snapshot),
                    Window {
                        grep: None,
                        page: 2,
                    },
                ),
            ),
            (
                &["find", "role", "button", "--name", "Save"],
                Command::Act(
                    Target::Best {
                        locator: save,
                        only_exact: false,
                    },
                    Act::Click(Button::Left),
                ),
            ),
        ] {
            assert_eq!(step(words).unwrap().command, command, "{words:?}");
        }
    }

    #[test]
    fn errors_name_the_cure() {
        for (words, expected) in [
            (&["connect", "9222"][..], "not available"),
            (&["get", "cdp-url"], "not available"),
            (&["open", "a.test", "--cdp", "9222"], "Usage: open [URL]"),
            (&["close", "--all"], "not expected"),
            (&["click"], "selector is missing"),
            (&["get"], "one of: text, html"),
            (&["get text"], "its own string"),
            (&["snapshot", "--page", "x"], "whole number"),
            (&["fill", "e1", "ssh://•••@a.test"], "stands for a secret"),
            (&["pdf", "../../a.pdf"], "without `..`"),
            (&["fly"], "help"),
        ] {
            let error = step(words).unwrap_err().to_string();
            assert!(error.contains(expected), "{words:?}: {error}");
        }
    }

    #[test]
    fn arguments_raise_the_class() {
        let task = tempfile::tempdir().unwrap();
        std::fs::create_dir(task.path().join("downloads")).unwrap();
        std::os::unix::fs::symlink("/etc", task.path().join("downloads/out")).unwrap();
        let profile = task.path().join("profile/Default/Preferences");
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
            assert_eq!(
                step_in(task.path(), words).unwrap().class,
                expected,
                "{words:?}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_arguments_lower_a_class_or_make_a_script(
            verb in proptest::sample::select(CLASSES.keys().cloned().collect::<Vec<_>>()),
            rest in proptest::collection::vec("--(cdp|session|page|grep|fn|name)|-[a-z]|[0-9]{1,3}|\\PC{0,9}", 0..5),
        ) {
            use super::super::Condition;
            let words: Vec<_> = verb.split(' ').map(str::to_owned).chain(rest).collect();
            if let Ok(step) = step_in(Path::new("/task"), &words) {
                prop_assert!(step.class >= CLASSES[step.verb] && step.class != Class::Forbidden);
                let runs_script = matches!(step.command, Command::Eval(_) | Command::Wait(Condition::Script(_), _));
                prop_assert!(!runs_script || step.class == Class::Privileged);
            }
        }
    }
}
