//! What the events of a harness mean, whichever harness sends them.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::browser::{self, handoff, lifecycle};
use crate::os::files;
use crate::state::agents::Working;
use crate::state::home::Home;
use crate::state::owner::{self, AgentId, Owner, Task};
use crate::state::tasks;
use crate::{desktop, policy};

/// Words for the two who listen to an event.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Said {
    /// Context for the model.
    pub model: Option<String>,
    /// A line for the harness's own UI.
    pub person: Option<String>,
}

/// The owner is on `task`. If that is a change, what the last task left open is closed.
pub fn enter_task(home: &Home, owner: &Owner, task: &Task) -> Result<()> {
    if owner.recorded_task(home).as_ref() != Some(task) {
        owner.record(home, task)?;
        if lifecycle::RunningBrowser::read(home, owner)
            .is_some_and(|record| record.plan.task != *task)
        {
            browser::close(home, owner)?;
        }
        sweep(home);
    }
    Ok(())
}

/// The person, and not a subagent or a task notice, has sent a prompt.
pub fn user_prompt(home: &Home, owner: &Owner) -> Result<Said> {
    owner.record_prompt(home);
    let model = handoff::wake(home, owner)?;
    if let Err(error) = lifecycle::prewarm(home, owner) {
        tracing::debug!("the browser was not started early: {error:#}");
    }
    let downloads = browser::untold_downloads(home, owner);
    let news = downloads.iter().map(|lines| format!("[aus] {lines}"));
    Ok(Said {
        model: news.chain(model).reduce(|a, b| format!("{a}\n{b}")),
        person: downloads,
    })
}

/// An agent calls a tool. What the owner has open now stays until that agent's turn has ended too.
pub fn tool_call(home: &Home, owner: &Owner, agent: Option<&AgentId>, task: &Task) -> Result<()> {
    enter_task(home, owner, task)?;
    let mut working = Working::lock(home, owner)?;
    if !working.has_just_called(agent) {
        working.add(agent);
        save(&working);
    }
    Ok(())
}

/// The main agent's response has ended.
pub fn turn_end(home: &Home, owner: &Owner) -> Result<Said> {
    turn_end_with(home, owner, |_| false)
}

/// As [`turn_end`], where the harness knows that some subagents have ended without an event of their own.
pub fn turn_end_with(
    home: &Home,
    owner: &Owner,
    has_ended: impl Fn(&AgentId) -> bool,
) -> Result<Said> {
    let mut working = Working::lock(home, owner)?;
    let ended = working.subagents().filter(|it| has_ended(it));
    let ended: Vec<_> = ended.cloned().collect();
    working.remove(None);
    for agent in &ended {
        working.remove(Some(agent));
    }
    close_unused(home, owner, &working, &ended)
}

/// A subagent has ended.
pub fn agent_end(home: &Home, owner: &Owner, agent: AgentId) -> Result<Said> {
    let mut working = Working::lock(home, owner)?;
    if !working.remove(Some(&agent)) {
        return Ok(Said::default());
    }
    close_unused(home, owner, &working, &[agent])
}

/// A full disk must not stop a call, or keep a browser open.
fn save(working: &Working) {
    if let Err(error) = working.save() {
        tracing::warn!("the agents at work were not recorded: {error:#}");
    }
}

/// Closes what the `ended` subagents had open, or everything if nobody is left at work.
fn close_unused(home: &Home, owner: &Owner, working: &Working, ended: &[AgentId]) -> Result<Said> {
    save(working);
    if working.any_within(policy::overrides::load(home).browser.idle_seconds) {
        for agent in ended {
            lifecycle::close_agent_tabs(home, owner, agent)?;
        }
        return Ok(Said::default());
    }
    desktop::turn_end(home, owner);
    Ok(Said {
        model: None,
        person: browser::turn_end(home, owner)?,
    })
}

/// The session is over. A process that lives on keeps its task, for Claude Code restarts its server within one.
pub fn shutdown(home: &Home, owner: &Owner) -> Result<()> {
    if lifecycle::downloads::finish_first(home, owner).is_some() {
        // The browser still needs the owner's folders, so they are left to a later sweep.
        desktop::turn_end(home, owner);
        return Ok(());
    }
    let closed = browser::close(home, owner);
    desktop::turn_end(home, owner);
    closed?;
    if owner.session.is_some()
        || !owner.process.is_alive()
        || owner.process.pid == std::process::id()
    {
        forget(home, &owner.folder(home));
    }
    Ok(())
}

/// Cleans up after the owners that died without a word, and after old tasks.
fn sweep(home: &Home) {
    let mut known = Vec::new();
    for owner::OwnerRecord { owner, .. } in owner::records(home) {
        if owner.process.is_alive() || shutdown(home, &owner).is_err() {
            known.push(owner.folder(home));
        }
    }
    // A folder with no readable record names no process. A live owner writes its record again at its next call.
    for folder in files::entries(&home.owners()).filter(|folder| !known.contains(folder)) {
        let age = folder
            .metadata()
            .and_then(|it| it.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age > Some(Duration::from_hours(24)) {
            forget(home, &folder);
        }
    }
    let limits = policy::overrides::load(home).browser;
    let keep = tasks::Retention {
        days: limits.keep_task_days,
        profiles: limits.keep_tasks,
    };
    tasks::prune(home, keep);
}

fn forget(home: &Home, folder: &Path) {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    if let Some((_harness, id)) = name.split_once('-').filter(|(_, id)| !id.is_empty()) {
        let _ = std::fs::remove_dir_all(home.sockets().join(id));
    }
    let _ = std::fs::remove_dir_all(folder);
}
