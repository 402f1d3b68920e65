//! Decides when the browser ends, and sees it through. No hook is needed for any of it.

use std::time::Duration;

use anyhow::Result;
use aus_core::browser::handoff::{self, lease};
use aus_core::browser::lifecycle::{Ending, RunningBrowser, switches};
use aus_core::os::budget::Budget;
use aus_core::os::files;
use serde_json::json;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::spawn_blocking;

use super::children::Children;
use crate::browser::Browser;

/// How long Chrome gets to save its cookies and leave.
const CLOSING: Duration = Duration::from_millis(2500);

const TICK: Duration = Duration::from_millis(500);

pub fn signals() -> Result<[Signal; 3]> {
    Ok([
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
        signal(SignalKind::hangup())?,
    ])
}

pub async fn run(
    browser: &'static Browser,
    children: Children,
    [mut term, mut int, mut hup]: [Signal; 3],
) {
    let mut ended = browser.ending.subscribe();
    let ending = tokio::select! {
        biased;
        ending = ended.wait_for(Option::is_some) => ending.ok().and_then(|ending| *ending).unwrap_or(Ending::Crashed),
        _ = term.recv() => Ending::Closed,
        _ = int.recv() => Ending::Closed,
        _ = hup.recv() => Ending::Closed,
        ending = watch(browser) => ending,
    };
    tracing::debug!("ending: {ending:?}");

    if let Some(Err(why)) = &*browser.ready.borrow() {
        let _ = files::write_json(&browser.paths.failure, why);
    }
    if browser.held.get() && browser.paths.record.exists() {
        let _ = files::write_json(&browser.paths.ending, &ending);
    }
    let _ = std::fs::remove_file(&browser.paths.control);
    browser.cdp.send(None, "Browser.close", &json!({}));
    let chrome = browser.record.chrome;
    let _ = spawn_blocking(move || chrome.wait_exit(&Budget::of(CLOSING))).await;
    if ending == Ending::Crashed {
        // Chrome's words may name a page, so they go to the model and not to the log.
        tracing::warn!("Chrome or agent-browser crashed or was killed");
        let said = switches::fatal_message(&browser.last_words.text());
        let _ = files::write_json(&browser.paths.last_words, &said);
    }
    drop(children);
    // The daemon's files, one of which holds a URL.
    let is_daemons = |path: &std::path::PathBuf| {
        path.file_stem()
            .is_some_and(|stem| *stem == *browser.paths.session)
    };
    for path in
        files::entries(&browser.plan().owner.sockets(&browser.plan().home)).filter(is_daemons)
    {
        let _ = std::fs::remove_file(path);
    }
    let _ = std::fs::remove_file(&browser.paths.record);
}

/// Watches what gives no event: the owner's life, the idle timer and the lease.
async fn watch(browser: &'static Browser) -> Ending {
    let RunningBrowser {
        plan,
        chrome,
        daemon,
        ..
    } = &browser.record;
    let (home, owner) = (&plan.home, &plan.owner);
    loop {
        tokio::time::sleep(TICK).await;
        if !owner.process.is_alive() {
            return Ending::Closed;
        }
        if browser.ready.borrow().is_some() && !(chrome.is_alive() && daemon.is_alive()) {
            return Ending::Crashed;
        }
        if RunningBrowser::read(home, owner).is_none() {
            let _ = files::write_json(&browser.paths.record, &browser.record);
        }
        // A call that has run past its deadline has a frozen server.
        let allowed = plan.policy.idle_seconds
            + if browser.in_call.get() {
                plan.policy.call_seconds
            } else {
                0
            };
        match lease::read(home, owner).filter(|lease| lease.is_waiting() && lease.chrome == *chrome)
        {
            Some(lease) if lease.has_expired() => return Ending::LeaseExpired,
            Some(_) => browser.last_used.set(std::time::Instant::now()),
            None if browser.last_used.get().elapsed().as_secs() < allowed => {}
            // Where no event may come, idleness is the end of a turn, and that may begin a handoff.
            None if !owner.harness.always_sends_events()
                && spawn_blocking(|| handoff::turn_end(home, owner))
                    .await
                    .is_ok_and(|waits| matches!(waits, Ok(Some(_)))) => {}
            None => return Ending::Idle,
        }
    }
}
