//! Which agents are using the suite now and what they did last, for `aus status` and the page.

use std::fmt;

use aus_core::browser::{self, handoff::lease};
use aus_core::os::calendar;
use aus_core::policy::{audit, overrides};
use aus_core::state::home::Home;
use aus_core::state::owner::{self, Harness, OwnerRecord};
use serde::Serialize;

const RECENT_ACTIONS: usize = 20;

#[derive(Debug, Serialize)]
pub struct Report {
    /// When the report was made, in seconds since the epoch.
    time: u64,
    owners: Vec<LiveOwner>,
    /// Oldest first.
    actions: Vec<audit::Line>,
    policy_mistakes: Vec<String>,
}

#[derive(Debug, Serialize)]
struct LiveOwner {
    name: String,
    harness: Harness,
    pid: u32,
    task: String,
    browser: Option<browser::Status>,
    /// The origin of the page at which a login waits.
    login_site: Option<String>,
}

pub fn report(home: &Home) -> Report {
    let describe = |OwnerRecord { owner, task }| LiveOwner {
        name: owner.name(),
        harness: owner.harness,
        pid: owner.process.pid,
        task: task.name().to_owned(),
        browser: browser::status(home, &owner),
        login_site: lease::waiting(home, &owner).map(|lease| lease.origin),
    };
    let mut owners: Vec<_> = owner::records(home)
        .filter(|it| it.owner.process.is_alive() && !it.owner.is_command())
        .map(describe)
        .collect();
    owners.sort_by_key(|owner| (owner.harness, owner.pid));
    let mut actions = audit::recent(home, usize::MAX);
    actions.retain(|action| !action.command_line);
    Report {
        time: calendar::now(),
        owners,
        actions: actions.split_off(actions.len().saturating_sub(RECENT_ACTIONS)),
        policy_mistakes: overrides::load(home).mistakes,
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.owners.is_empty() {
            writeln!(f, "No harness is using the suite.")?;
        } else {
            writeln!(f, "Owners")?;
        }
        for owner in &self.owners {
            writeln!(f, "  {}", owner_row(owner, self.time))?;
        }
        if self.actions.is_empty() {
            writeln!(f, "\nNo agent's action has been logged.")?;
        } else {
            writeln!(f, "\nRecent actions")?;
        }
        for action in &self.actions {
            writeln!(f, "  {}", action_row(action, self.time).trim_end())?;
        }
        if !self.policy_mistakes.is_empty() {
            let mistakes = self.policy_mistakes.join("\n  ");
            writeln!(f, "\nMistakes in your policy\n  {mistakes}")?;
        }
        Ok(())
    }
}

fn owner_row(owner: &LiveOwner, now: u64) -> String {
    let row = format!(
        "{:<19}  PID {:<7}  task {:<19}",
        owner.name, owner.pid, owner.task
    );
    let Some(browser) = &owner.browser else {
        return format!("{row}  no browser");
    };
    let row = format!("{row}  Chrome PID {}", browser.chrome_pid);
    let Some((expires, site)) = browser.login_expires.zip(owner.login_site.as_ref()) else {
        return row;
    };
    let left = span(expires.saturating_sub(now));
    format!("{row}, waiting {left} more for you at {site}")
}

fn action_row(action: &audit::Line, now: u64) -> String {
    format!(
        "{:>6} ago  {:<19}  {:<16} {:<10} {:<6} {:>6} ms  {}",
        span(now.saturating_sub(action.time)),
        action.owner,
        action.verb,
        word(action.class),
        word(action.outcome),
        action.milliseconds,
        action.origin.as_deref().unwrap_or_default()
    )
}

fn word(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn span(seconds: u64) -> String {
    match seconds {
        0..120 => format!("{seconds} s"),
        120..7200 => format!("{} min", seconds / 60),
        7200..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} d", seconds / 86_400),
    }
}
