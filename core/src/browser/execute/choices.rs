//! Boxes, lists and file fields.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::Run;
use super::observe::Cause;
use crate::browser::daemon::Button;
use crate::browser::launcher::protocol::{Delivery, Request};
use crate::browser::page::facts::{CheckBox, Checked, FileField, List};
use crate::browser::page::{Query, Ref, choose};
use crate::browser::quote::quote;
use crate::browser::reply::Refusal;

/// How many of a list's options a refusal names.
const MOST_OFFERED: usize = 20;

impl Run<'_> {
    pub(super) fn check(&mut self, element: Ref, is_wanted: bool) -> Result<()> {
        let wanted = if is_wanted {
            Checked::True
        } else {
            Checked::False
        };
        let CheckBox {
            element,
            mut state,
            radio,
        } = self.query(Query::ReadBox { element })?;
        ensure!(
            !(radio && state == Checked::True && !is_wanted),
            Refusal::RadioStays
        );
        // A box with three states may need two clicks. One that a click has not changed gets no second.
        let mut seen = Vec::new();
        while state != wanted {
            let words = match state {
                Checked::True => "still checked",
                Checked::False => "still unchecked",
                Checked::Mixed => "still mixed",
            };
            ensure!(!seen.contains(&state), Refusal::BoxUnchanged(words));
            seen.push(state);
            self.click(element, Button::Left, 1)?;
            match self.read_back::<CheckBox>(Query::ReadBox { element })? {
                Some(now) => state = now.state,
                None => return Ok(()),
            }
        }
        self.note_entered(element, &is_wanted.to_string());
        Ok(())
    }

    pub(super) fn select(&mut self, element: Ref, wanted: &[String]) -> Result<()> {
        let list: List = self.query(Query::ReadList { element })?;
        ensure!(list.multiple || wanted.len() == 1, Refusal::OneOption);
        let indexes = wanted
            .iter()
            .map(|wanted| self.option(&list, wanted))
            .collect::<Result<Vec<_>>>()?;
        self.query_as_input(
            element,
            Query::Choose {
                element,
                indexes: indexes.clone(),
            },
        )?;
        let Some(now) = self.read_back::<List>(Query::ReadList { element })? else {
            return Ok(());
        };
        let selected: Vec<_> = now
            .options
            .iter()
            .filter(|option| option.selected)
            .collect();
        let shown = selected
            .iter()
            .map(|option| option.label.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        let has_stuck = |&at: &usize| {
            selected
                .iter()
                .any(|option| option.value == list.options[at].value)
        };
        ensure!(
            indexes.iter().all(has_stuck),
            Refusal::ChoiceLost(self.session.secrets.text(&shown))
        );
        self.note_entered(element, &shown);
        Ok(())
    }

    fn option(&self, list: &List, wanted: &str) -> Result<usize> {
        let listed = |texts: &mut dyn Iterator<Item = &String>| {
            let quoted = texts
                .take(MOST_OFFERED)
                .map(|text| quote(&self.session.secrets.text(text), 40));
            quoted.collect::<Vec<_>>().join(", ")
        };
        let found = choose::options(list, wanted);
        let wanted = wanted.to_owned();
        match found[..] {
            [only] => Ok(only),
            [] => {
                let usable = list.options.iter().filter(|option| !option.disabled);
                let more = if usable.clone().count() > MOST_OFFERED {
                    " and more"
                } else {
                    ""
                };
                let offered = listed(&mut usable.map(|option| &option.label)) + more;
                bail!(Refusal::NoOption { wanted, offered })
            }
            _ => {
                let values = listed(&mut found.iter().map(|&at| &list.options[at].value));
                bail!(Refusal::AmbiguousOption { wanted, values })
            }
        }
    }

    /// A file field gets the files itself. Anything else is clicked, and the chooser that it opens gets them.
    pub(super) fn upload(&mut self, element: Ref, files: &[PathBuf]) -> Result<()> {
        if let Some(missing) = files.iter().find(|file| !file.is_file()) {
            bail!(Refusal::NotAFile(missing.to_string_lossy().into_owned()));
        }
        let field: Option<FileField> = self.query(Query::FileField { element })?;
        ensure!(
            files.len() == 1 || field.as_ref().is_none_or(|field| field.multiple),
            Refusal::OneFile
        );
        let field = field.map(|field| field.element);
        let steps = |run: &mut Self| {
            if field.is_none() {
                run.click_on(element, Button::Left, 1)?;
                run.has_acted = false;
            }
            match run.ask(Request::GiveFiles {
                field,
                files: files.to_vec(),
            })? {
                Delivery::Delivered => Ok(()),
                Delivery::NoChooser => bail!(Refusal::NoChooser),
                Delivery::TakesOneFile => bail!(Refusal::OneFile),
            }
        };
        self.give(Some(element), Cause::Expected, steps).map(drop)
    }
}
