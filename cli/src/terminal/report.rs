//! Scans, plans, progress and health, as a person reads them in a terminal.

use std::io::{IsTerminal, stdout};

use anyhow::Result;
use aus_core::os::env;

use crate::install::System;
use crate::install::choices::capability_name;
use crate::install::doctor::{Check, Report};
use crate::install::execute::{Executed, Progress, Status, execute};
use crate::install::plan::{Action, Plan};
use crate::output;

fn is_terminal() -> bool {
    stdout().is_terminal() && env::text("TERM").as_deref() != Some("dumb")
}

fn paint(code: &str, text: &str) -> String {
    if is_terminal() && env::text("NO_COLOR").is_none() {
        format!("\x1b[{code}m{text}\x1b[0m")
    } else {
        text.into()
    }
}

fn mark(status: Status) -> String {
    match status {
        Status::Ok => paint("32", "✓"),
        Status::Warning => paint("33", "!"),
        Status::Failed => paint("31", "✗"),
        Status::Skipped => paint("2", "-"),
    }
}

/// Output that cannot be written must not end an install half way.
fn line(text: &str) {
    let _ = output::line(text.trim_end());
}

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
        paint("1", &format!("aus {}", system.version)),
        system.platform
    ));
    let home = system.home.path().display();
    match &system.installed {
        Some(it) => row(
            Status::Ok,
            "Installed",
            format!(
                "{} in {home}",
                list(it.capabilities.iter().map(|&it| capability_name(it)))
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
    line(&paint("1", "Harnesses"));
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
    line(&paint("1", "Runtimes"));
    for found in &system.runtimes {
        let pin = found
            .pinned_version
            .as_deref()
            .unwrap_or("none for this platform");
        match found.overridden.as_ref().or(found.path.as_ref()) {
            Some(path) => row(Status::Ok, found.name, path.display().to_string()),
            None => row(
                Status::Skipped,
                found.name,
                format!("not installed; the pin is {pin}"),
            ),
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
            list(choices.capabilities.iter().map(|&it| capability_name(it)))
        ));
        line("");
    }
    for (number, step) in (1..).zip(&plan.steps) {
        line(&format!("{number:>3}. {}", step.title));
        step.details
            .iter()
            .for_each(|detail| line(&paint("2", &format!("     {detail}"))));
    }
    if plan.steps.is_empty() {
        line(if choices.capabilities.is_empty() {
            "The suite is not installed."
        } else {
            "All is up to date."
        });
    }
    if !plan.notes.is_empty() {
        line("");
    }
    plan.notes
        .iter()
        .for_each(|note| line(&format!("{} {note}", paint("36", "note:"))));
}

/// Executes a plan, with a line for each step and a last word on what comes next.
pub fn run(system: &System, plan: &Plan) -> Result<Executed> {
    let live = is_terminal();
    let overwrite = |text: &str| {
        // Without wrapping, so that a narrow terminal still has one line to erase.
        let _ = output::text(&format!("\r\x1b[2K\x1b[?7l{text}\x1b[?7h"));
    };
    line("");
    let executed = execute(system, plan, &mut |progress| match progress {
        Progress::Started { step } if live => overwrite(&format!("  … {}", plan.steps[step].title)),
        Progress::Working { step, text } if live => {
            overwrite(&format!("  … {}: {text}", plan.steps[step].title));
        }
        Progress::Working { text, .. } if !text.ends_with(" MB") => line(&format!("  … {text}")),
        Progress::Finished { step, outcome } => {
            if live {
                overwrite("");
            }
            line(&format!(
                "  {} {}",
                mark(outcome.status),
                plan.steps[step].title
            ));
            outcome
                .message
                .iter()
                .flat_map(|message| message.lines())
                .for_each(|it| line(&format!("    {it}")));
        }
        _ => {}
    })?;
    let aus = system.command();
    let restart = if plan.choices.harnesses.is_empty() {
        ""
    } else {
        " A running harness picks it up at its next start."
    };
    line("");
    line(&match (executed.ok, plan.action) {
        (false, _) => "That did not all work. Run the same command again to finish, or `aus uninstall` to undo.".into(),
        (true, Action::Uninstall) => "Removed. Restart any harness that is still running.".into(),
        (true, _) => format!("aus {} is installed.{restart}\nCheck it with `{aus} doctor`.", system.version),
    });
    Ok(executed)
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
        .cure
        .iter()
        .for_each(|cure| line(&format!("{:30}{} {cure}", "", paint("36", "cure:"))));
}

pub fn verdict(report: &Report) {
    line("");
    if report.healthy {
        line("Healthy.");
    } else {
        line(&format!(
            "{} {}",
            paint("31", "Unavailable:"),
            report.unavailable.join(", ")
        ));
    }
}
