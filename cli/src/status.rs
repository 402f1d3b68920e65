//! Who is using the suite now and what was done last, for `aus status` and the page.

use std::fmt;

use aus_core::browser;
use aus_core::os::ids;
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
}

pub fn report(home: &Home) -> Report {
    let describe = |OwnerRecord { owner, task }| LiveOwner {
        name: owner.name(),
        harness: owner.harness,
        pid: owner.process.pid,
        task: task.name().to_owned(),
        browser: browser::status(home, &owner),
    };
    let mut owners: Vec<_> = owner::records(home)
        .filter(|it| it.owner.process.is_alive())
        .map(describe)
        .collect();
    owners.sort_by_key(|owner| (owner.harness, owner.pid));
    let (actions, policy_mistakes) = (
        audit::recent(home, RECENT_ACTIONS),
        overrides::load(home).mistakes,
    );
    Report {
        time: ids::now(),
        owners,
        actions,
        policy_mistakes,
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}",
            if self.owners.is_empty() {
                "No harness is using the suite."
            } else {
                "Owners"
            }
        )?;
        for LiveOwner {
            name,
            pid,
            task,
            browser,
            ..
        } in &self.owners
        {
            let browser = match browser {
                None => "no browser".to_owned(),
                Some(browser::Status {
                    chrome_pid,
                    login_expires: None,
                }) => format!("Chrome PID {chrome_pid}"),
                Some(browser::Status {
                    chrome_pid,
                    login_expires: Some(expires),
                }) => {
                    format!(
                        "Chrome PID {chrome_pid}, waiting {} more for you",
                        span(expires.saturating_sub(self.time))
                    )
                }
            };
            writeln!(f, "  {name:<19}  PID {pid:<7}  task {task:<19}  {browser}")?;
        }
        writeln!(
            f,
            "\n{}",
            if self.actions.is_empty() {
                "No action has been logged."
            } else {
                "Recent actions"
            }
        )?;
        for action in &self.actions {
            let audit::Line {
                owner,
                verb,
                milliseconds,
                ..
            } = action;
            let (class, outcome) = (word(action.class), word(action.outcome));
            let (age, origin) = (
                span(self.time.saturating_sub(action.time)),
                action.origin.as_deref().unwrap_or_default(),
            );
            let row = format!(
                "{age:>6} ago  {owner:<19}  {verb:<16} {class:<10} {outcome:<6} {milliseconds:>6} ms  {origin}"
            );
            writeln!(f, "  {}", row.trim_end())?;
        }
        if !self.policy_mistakes.is_empty() {
            writeln!(
                f,
                "\nMistakes in your policy\n  {}",
                self.policy_mistakes.join("\n  ")
            )?;
        }
        Ok(())
    }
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
