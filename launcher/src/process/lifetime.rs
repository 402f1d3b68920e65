//! Decides when the browser ends, and sees it through. No hook is needed for any of it.

use std::time::{Duration, Instant};

use anyhow::Result;
use aus_core::browser::handoff::{self, lease};
use aus_core::browser::lifecycle::{Ending, RunningBrowser, switches};
use aus_core::os::budget::Budget;
use aus_core::os::{awake, files};
use serde_json::json;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::spawn_blocking;

use super::children::Children;
use super::wind_down;
use crate::browser::Browser;

/// How long Chrome gets to save its cookies and leave.
const CLOSING: Duration = Duration::from_millis(2500);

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
    browser.end(ending);
    tracing::debug!("ending: {ending:?}");

    if let Some(Err(why)) = &*browser.ready.borrow() {
        let _ = files::write_json(&browser.paths.failure, why);
    }
    if browser.held.get() && browser.paths.record.exists() {
        let _ = files::write_json(&browser.paths.ending, &ending);
    }
    let _ = std::fs::remove_file(&browser.paths.control);
    wind_down::cancel_downloads(browser);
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
    let has_lost_download = wind_down::leave_news(browser);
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
    if has_lost_download && browser.wind_down.get().is_some() {
        wind_down::announce_failure(browser);
    }
}

/// No server can take the browser up from now on, so the next that needs one must start its own.
pub fn let_go(browser: &Browser) {
    let _ = std::fs::File::create(&browser.paths.let_go);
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
        let due = Instant::now() + awake::TICK;
        tokio::time::sleep_until(due.into()).await;
        awake::note_waking(due);
        if let Some(ending) = wind_down::due(browser) {
            return ending;
        }
        if !owner.process.is_alive() {
            wind_down::end_after_downloads(browser, Ending::Closed);
        }
        if browser.ready.borrow().is_some() && !(chrome.is_alive() && daemon.is_alive()) {
            return Ending::Crashed;
        }
        if RunningBrowser::read(home, owner).is_none() {
            let _ = files::write_json(&browser.paths.record, &browser.record);
        }
        let idle = awake::now().saturating_duration_since(browser.last_used.get());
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
            Some(_) => browser.last_used.set(awake::now()),
            None if idle.as_secs() < allowed || browser.wind_down.get().is_some() => {}
            // Where no event may come, idleness is the end of a turn, and that may begin a handoff.
            None if !owner.harness.always_sends_events()
                && spawn_blocking(|| handoff::turn_end(home, owner))
                    .await
                    .is_ok_and(|waits| matches!(waits, Ok(Some(_)))) => {}
            None => wind_down::end_after_downloads(browser, Ending::Idle),
        }
    }
}
