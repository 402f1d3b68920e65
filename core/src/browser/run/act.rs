//! A step that changes something: it is watched, done once, waited for and judged.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::{Run, tell};
use crate::browser::grammar::Command;
use crate::browser::reply::quote;
use crate::browser::url;
use crate::browser::wire::{Health, Intent, Request, Verdict};

pub(super) fn needs_page(command: &Command) -> bool {
    command.name != "open" && !command.name.starts_with("tab")
}

pub(super) fn navigates(command: &Command) -> bool {
    matches!(command.name, "open" | "back" | "forward" | "reload")
}

impl Run<'_> {
    pub(super) fn act(&mut self, command: &Command, by_ref: bool) -> Result<()> {
        for file in texts(command, "files") {
            let why = "is not a file. A relative path starts from the project folder.";
            ensure!(Path::new(&file).is_file(), "{} {why}", quote(&file, 300));
        }
        if self.session.page.health == Health::Busy && navigates(command) {
            self.ask::<bool>(Request::Abort {
                keep_navigation: false,
            })?;
        }
        let before = self.session.page.clone();
        self.live()?.paged = None;
        self.live()?.downloaded.clear();
        self.ask::<()>(Request::Arm(intent(command, by_ref)))?;
        let action = if command.action() == "download" {
            "click"
        } else {
            command.action()
        };
        // The daemon clicks a selector by position alone. This makes it touch the element, which is then vetted.
        let touched = if matches!(action, "click" | "dblclick") && !by_ref {
            self.try_drive("isenabled", command.fields.clone())?
        } else {
            Ok(Value::Null)
        };
        let answer = if touched.is_ok() {
            self.try_drive(action, command.fields.clone())?
        } else {
            touched
        };
        if command.name.starts_with("tab") {
            self.follow_tabs(false)?;
        }
        let sight = self.observe(self.settle(), false)?;

        let dialog_opened = sight.dialog.is_some();
        let has_closed = !before.target.is_empty()
            && self
                .live()?
                .tabs
                .iter()
                .all(|(target, _)| *target != before.target);
        // A dialog holds up the action that opened it, and a tab that it closed may go before Chrome has answered.
        let was_cut_short = dialog_opened || has_closed;
        match (sight.verdict, answer) {
            (Some(Verdict::Refused(why)), _) => bail!(why),
            (Some(Verdict::Became(value)), _) => {
                self.draft.line(format!(
                    "{}: ok; the page made the value {}",
                    command.name,
                    self.value(&value)
                ));
            }
            (Some(Verdict::Holds(value)), _) => {
                bail!(
                    "The value did not stick: the field holds {}.",
                    self.value(&value)
                )
            }
            // A download ends its navigation.
            (None, Err(why))
                if !was_cut_short
                    && (self.live()?.downloaded.is_empty() || !why.contains("ERR_ABORTED")) =>
            {
                bail!(tell::daemon_error(&why))
            }
            (None, Ok(data)) if command.name == "eval" => self.show(command, &data, None)?,
            (None | Some(Verdict::Set), _) => {}
        }
        let moved =
            (before.document, &before.url) != (self.session.page.document, &self.session.page.url);
        ensure!(
            moved || dialog_opened || !matches!(command.name, "back" | "forward"),
            "There is no page to go {} to.",
            command.name
        );
        if command
            .text("url")
            .is_some_and(|url| url.to_lowercase().starts_with("file:"))
        {
            let opened = url::bare(&self.session.page.url).to_owned();
            self.live()?.approved.push(opened);
        }
        if !dialog_opened && !self.live()?.tidied {
            self.ask::<()>(Request::Tidy)?;
            self.live()?.tidied = true;
        }
        Ok(())
    }

    fn value(&self, value: &str) -> String {
        self.quote(self.session.secrets.field(value), 200)
    }

    /// The wait after an action. It ends before the step's deadline, so that there is time to say what is unfinished.
    pub(super) fn settle_millis(&self) -> u64 {
        let cap = u128::from(self.call.policy.browser.settle_seconds) * 1000;
        let millis = cap.min(self.budget.left().as_millis().saturating_sub(1500));
        millis.try_into().unwrap_or(u64::MAX)
    }

    pub(super) fn settle(&self) -> Request {
        Request::Settle {
            millis: self.settle_millis(),
            patient: false,
        }
    }
}

fn intent(command: &Command, by_ref: bool) -> Intent {
    let action = match command.deed() {
        "click" | "dblclick" | "download" => Some("click"),
        deed @ ("fill" | "type" | "select" | "check" | "uncheck") => Some(deed),
        _ => None,
    };
    let field = match action {
        Some("select") => "values",
        Some("type") => "text",
        _ => "value",
    };
    Intent {
        action: action.map(str::to_owned),
        values: texts(command, field),
        by_ref,
    }
}

/// A field's text, or each text in its list.
fn texts(command: &Command, field: &str) -> Vec<String> {
    let values = command.fields.get(field).map_or(&[][..], |value| {
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
    });
    values
        .iter()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect()
}
