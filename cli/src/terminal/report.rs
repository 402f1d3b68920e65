//! Scans, plans and health, as a person reads them in a terminal.

use super::style::{Style, line, mark, paint};
use crate::install::System;
use crate::install::doctor::{Check, Report};
use crate::install::execute::Status;
use crate::install::plan::Plan;

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Some(names.collect::<Vec<_>>().join(", "))
        .filter(|list| !list.is_empty())
        .unwrap_or_else(|| "none".into())
}

pub fn scan(system: &System) {
    let row =
        |status, name: &str, text: String| line(&format!("  {} {name:<18} {text}", mark(status)));
    line(&format!(
        "{} on {}",
        paint(Style::Bold, &format!("aus {}", system.version)),
        system.platform
    ));
    if let Some(problem) = &system.platform_problem {
        row(Status::Failed, "System", problem.clone());
    }
    let home = system.home.path().display();
    match &system.installed {
        Some(it) => row(
            Status::Ok,
            "Installed",
            format!(
                "{} in {home}",
                list(it.capabilities.iter().map(|it| it.name()))
            ),
        ),
        None => row(
            Status::Skipped,
            "Not installed",
            format!("`aus install` puts it in {home}"),
        ),
    }
    match &system.display_problem {
        Some(problem) => row(Status::Skipped, "Display", problem.clone()),
        None => row(Status::Ok, "Display", "a window can be shown".into()),
    }
    line(&paint(Style::Bold, "Harnesses"));
    for found in &system.harnesses {
        match (&found.path, &found.problem) {
            (None, _) => row(Status::Skipped, found.name, "not on PATH".into()),
            (Some(_), Some(problem)) => row(Status::Warning, found.name, problem.clone()),
            (Some(path), None) => {
                row(
                    Status::Ok,
                    found.name,
                    format!(
                        "{} at {}",
                        found.version.clone().unwrap_or_default(),
                        path.display()
                    ),
                );
            }
        }
    }
    line(&paint(Style::Bold, "Runtimes"));
    for found in &system.runtimes {
        let pin = found
            .pinned_version
            .as_deref()
            .unwrap_or("none for this platform");
        match found.overridden.as_ref().or(found.path.as_ref()) {
            Some(path) => row(Status::Ok, found.name, path.display().to_string()),
            None => match &found.damage {
                Some(damage) => row(Status::Failed, found.name, format!("damaged: {damage}")),
                None => row(
                    Status::Skipped,
                    found.name,
                    format!("not installed; the pin is {pin}"),
                ),
            },
        }
    }
}

pub fn plan(plan: &Plan) {
    let choices = &plan.choices;
    if !choices.capabilities.is_empty() {
        line(&format!(
            "Harnesses     {}",
            list(choices.harnesses.iter().map(|harness| harness.name()))
        ));
        line(&format!(
            "Capabilities  {}",
            list(choices.capabilities.iter().map(|it| it.name()))
        ));
        line("");
    }
    for (number, step) in (1..).zip(&plan.steps) {
        line(&format!("{number:>3}. {}", step.title));
        step.details
            .iter()
            .for_each(|detail| line(&paint(Style::Dim, &format!("     {detail}"))));
    }
    if plan.steps.is_empty() {
        line(&plan.outcome);
    }
    if !(plan.notes.is_empty() && plan.warnings.is_empty()) {
        line("");
    }
    for note in &plan.notes {
        line(&format!("{} {note}", paint(Style::Cyan, "note:")));
    }
    warnings(plan);
}

pub fn warnings(plan: &Plan) {
    for warning in &plan.warnings {
        line(&format!("{} {warning}", paint(Style::Yellow, "warning:")));
    }
}

pub fn check(check: &Check) {
    let mut detail = check.detail.lines();
    line(&format!(
        "{} {:<8} {:<18} {}",
        mark(check.status),
        check.area,
        check.name,
        detail.next().unwrap_or_default()
    ));
    detail.for_each(|more| line(&format!("{:30}{more}", "")));
    check
        .command
        .iter()
        .for_each(|cure| line(&format!("{:30}{} {cure}", "", paint(Style::Cyan, "cure:"))));
}

pub fn verdict(report: &Report) {
    line("");
    if report.healthy {
        line("Healthy.");
    } else {
        line(&format!(
            "{} {}",
            paint(Style::Red, "Unavailable:"),
            report.unavailable.join(", ")
        ));
    }
}
