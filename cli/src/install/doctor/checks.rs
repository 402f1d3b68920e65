//! The result of a check, and the list that gathers them.

use anyhow::Result;
use aus_core::state::setup::Setup;
use serde::Serialize;

use super::cure::{self, Cure};
use crate::install::execute::Status;
use crate::install::scan::System;

#[derive(Debug, Clone, Serialize)]
pub struct Check {
    /// `suite`, a harness or a capability.
    pub area: &'static str,
    pub name: String,
    pub status: Status,
    pub detail: String,
    /// A command to run, where the detail does not itself give the cure.
    pub cure: Option<String>,
    /// The cure as it must be typed here, where a bare `aus` may be missing or be another build.
    pub command: Option<String>,
}

pub struct Checks<'a> {
    pub system: &'a System,
    pub setup: Setup,
    area: &'static str,
    done: Vec<Check>,
    on_check: &'a mut dyn FnMut(&Check),
}

impl<'a> Checks<'a> {
    pub fn new(system: &'a System, on_check: &'a mut dyn FnMut(&Check)) -> Self {
        Self {
            system,
            setup: Setup::load(&system.home),
            area: "",
            done: Vec::new(),
            on_check,
        }
    }

    /// The checks that follow are of this area.
    pub fn begin(&mut self, area: &'static str) -> &mut Self {
        self.area = area;
        self
    }

    pub fn finish(self) -> Vec<Check> {
        self.done
    }

    pub fn pass(&mut self, name: &str, detail: &str) {
        self.add(name, Status::Ok, detail, None);
    }

    pub fn warn(&mut self, name: &str, detail: &str) {
        self.add(name, Status::Warning, detail, None);
    }

    pub fn skip(&mut self, name: &str, detail: &str) {
        self.add(name, Status::Skipped, detail, None);
    }

    pub fn fail(&mut self, name: &str, detail: &str, cure: Option<Cure>) {
        self.add(name, Status::Failed, detail, cure);
    }

    /// Passes with what was seen, or fails with the error and `cure`. It returns whether it passed.
    pub fn record(&mut self, name: &str, result: Result<String>, cure: Option<Cure>) -> bool {
        result
            .inspect(|seen| self.pass(name, seen))
            .map_err(|error| self.fail(name, &format!("{error:#}"), cure))
            .is_ok()
    }

    fn add(&mut self, name: &str, status: Status, detail: &str, cure: Option<Cure>) {
        let check = Check {
            area: self.area,
            name: name.into(),
            status,
            detail: detail.into(),
            cure: cure.as_ref().map(|cure| cure.line("aus")),
            command: cure.map(|cure| cure.line(&cure::this_program())),
        };
        (self.on_check)(&check);
        self.done.push(check);
    }
}
