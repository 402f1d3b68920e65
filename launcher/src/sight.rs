//! Waits for what an action caused, by events, and reports the page.

use std::pin::pin;
use std::time::Duration;

use anyhow::Result;
use aus_core::browser::wire::{Health, News, Page, Probed, Sight};
use aus_core::handoff::detect::{self, Signal};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use crate::observer::{Observer, Stage};
use crate::{Browser, vet};

/// How long a page gets for what it may well do for ever: late resources, timers, requests after it has loaded.
const AMBIENT: Duration = Duration::from_secs(2);

/// A page that takes longer than this over a trivial question is busy.
pub const BUSY: Duration = Duration::from_secs(3);

/// The same for a frame, which may be a heavy advertisement.
const FRAME_BUSY: Duration = Duration::from_millis(500);

/// Each round follows one more link in a chain of causes, which a poll would extend for ever.
const ROUNDS: usize = 6;

const MOST_FRAMES: usize = 40;

/// Waits until `found` gives something, looking again after each event.
pub async fn until<T>(browser: &Browser, deadline: Instant, mut found: impl FnMut() -> Option<T>) -> Option<T> {
    loop {
        let changed = pin!(browser.changed.notified());
        if let Some(value) = found() {
            return Some(value);
        }
        timeout_at(deadline, changed).await.ok()?;
    }
}

/// The answer to a call, unless it fails, or its page is blocked, crashes or is given up on first.
pub async fn unless_stuck(
    browser: &Browser,
    session: &str,
    answer: impl Future<Output = Result<Value>>,
) -> Option<Value> {
    let stuck = || {
        let observer = browser.observer.borrow();
        let crashed = observer.tab_of(session).is_some_and(|tab| tab.crashed);
        (crashed || observer.blocked(session).is_some() || browser.relay.borrow().aborted).then_some(())
    };
    tokio::select! {
        biased;
        answer = answer => answer.inspect_err(|error| tracing::debug!("{error:#}")).ok(),
        _ = until(browser, Instant::now() + Duration::from_mins(2), stuck) => None,
    }
}

/// Something that has begun and not ended.
struct Pending {
    label: String,
    /// Whether it is worth the whole cap, and not only [`AMBIENT`].
    caused: bool,
}

/// `requests` limits it to those requests.
fn pending(observer: &Observer, requests: Option<&[String]>) -> Vec<Pending> {
    let item = |label: &str, caused| Pending { label: label.to_owned(), caused };
    let driven = observer.driven_tab().map(|tab| &tab.target);
    let tabs = observer.tabs.iter().filter(|tab| Some(&tab.target) == driven || tab.document == 0);
    let loading = tabs.filter_map(|tab| match tab.stage {
        Stage::Started | Stage::Committed => Some(item("the page's navigation", true)),
        Stage::Requested => Some(item("", false)),
        Stage::Parsed => Some(item("the page's images or frames", false)),
        Stage::Done => (!tab.loading_frames.is_empty()).then(|| item("a frame's navigation", false)),
    });
    let awaited = observer.network.awaited.iter().filter(|(id, _)| requests.is_none_or(|ids| ids.contains(id)));
    let download = observer.downloading().map(|name| item(&format!("the download of {name}"), true));
    loading.chain(awaited.map(|(_, request)| item(&request.label, request.caused))).chain(download).collect()
}

pub async fn settle(browser: &Browser, most: Duration, patient: bool) -> Sight {
    let vetting = std::mem::take(&mut browser.relay.borrow_mut().vetting);
    let cap = Instant::now() + most;
    let ambient = |from: Instant| if patient { cap } else { cap.min(from + AMBIENT) };
    let mut soon = ambient(Instant::now());
    let mut probed = None;
    let mut unfinished = None;
    for _ in 0..ROUNDS {
        let requests: Vec<_> = browser.observer.borrow().network.awaited.keys().cloned().collect();
        let left = |only_caused: bool| {
            let observer = browser.observer.borrow();
            let mut left = pending(&observer, Some(&requests)).into_iter().filter(|_| observer.dialog().is_none());
            left.find(|item| item.caused || !only_caused)
        };
        if left(true).is_some() {
            until(browser, cap, || left(true).is_none().then_some(())).await;
            soon = ambient(Instant::now());
        }
        until(browser, soon, || (left(false).is_none() || left(true).is_some()).then_some(())).await;
        unfinished = left(true).or_else(|| left(false)).map(|item| item.label).filter(|label| !label.is_empty());
        if left(true).is_some() {
            probed = None;
            if Instant::now() >= cap {
                break;
            }
            continue;
        }
        let before = browser.observer.borrow().activity;
        let script = format!("aus.settle({})", soon.saturating_duration_since(Instant::now()).as_millis());
        probed = timeout_at(cap, probe_driven(browser, &script, before)).await.ok().flatten();
        let observer = browser.observer.borrow();
        let is_quiet = observer.activity == before && (Instant::now() >= soon || pending(&observer, None).is_empty());
        if is_quiet || Instant::now() >= cap || observer.dialog().is_some() {
            break;
        }
        probed = None;
    }
    browser.observer.borrow_mut().network.disarm();
    let mut sight = report(browser, probed).await;
    sight.unfinished = unfinished;
    sight.verdict = vet::conclude(browser, vetting, sight.page.health == Health::Responding).await;
    sight
}

/// Runs the script in the driven page. It gives way to a navigation, during which Chrome holds back its answer.
async fn probe_driven(browser: &Browser, script: &str, activity: u64) -> Option<Probed> {
    let target = browser.observer.borrow().driven_tab()?.target.clone();
    let navigating = || {
        let observer = browser.observer.borrow();
        (observer.activity != activity && observer.tab(&target).is_none_or(|tab| tab.stage == Stage::Started))
            .then_some(())
    };
    tokio::select! {
        probed = probe(browser, &target, &target, script) => probed,
        Some(()) = until(browser, Instant::now() + Duration::from_mins(2), navigating) => None,
    }
}

async fn probe(browser: &Browser, target: &str, frame: &str, script: &str) -> Option<Probed> {
    let (session, context) = browser.observer.borrow().tab(target)?.worlds.get(frame)?.clone();
    let answer =
        browser.cdp.run(&session, "Runtime.evaluate", json!({"expression": script, "uniqueContextId": context}));
    serde_json::from_value(unless_stuck(browser, &session, answer).await?).ok()
}

pub async fn await_download(browser: &Browser, most: Duration) -> Sight {
    let ended = || {
        browser.observer.borrow().news.iter().any(|news| matches!(news, News::Downloaded(_) | News::DownloadFailed(_)))
    };
    until(browser, Instant::now() + most, || ended().then_some(())).await;
    report(browser, None).await
}

/// The driven page and all the news. `probed` is its main frame, if that has just been probed.
pub async fn report(browser: &Browser, probed: Option<Probed>) -> Sight {
    let target = browser.observer.borrow().driven_tab().map(|tab| tab.target.clone()).unwrap_or_default();
    let (page, mut secrets) = describe(browser, &target, probed).await.unwrap_or_default();
    let mut observer = browser.observer.borrow_mut();
    secrets.append(&mut observer.typed_secrets);
    Sight {
        page,
        tabs: observer.tabs.iter().map(|tab| tab.target.clone()).collect(),
        dialog: observer.dialog().cloned(),
        news: std::mem::take(&mut observer.news),
        secrets,
        ..Sight::default()
    }
}

/// A tab's page, and the secrets that stand in its fields.
pub async fn describe(browser: &Browser, target: &str, probed: Option<Probed>) -> Option<(Page, Vec<String>)> {
    let (frames, is_leaving) = {
        let observer = browser.observer.borrow();
        let tab = observer.tab(target)?;
        let frames: Vec<_> = tab.worlds.keys().filter(|frame| *frame != target).take(MOST_FRAMES).cloned().collect();
        (frames, tab.stage == Stage::Started)
    };
    let main = async {
        match probed {
            None => {
                timeout(if is_leaving { FRAME_BUSY } else { BUSY }, probe(browser, target, target, "aus.look()")).await
            }
            known => Ok(known),
        }
    };
    let frames = join_all(frames.iter().map(|frame| timeout(FRAME_BUSY, describe_frame(browser, target, frame))));
    let (main, frames) = tokio::join!(main, frames);

    let observer = browser.observer.borrow();
    let tab = observer.tab(target)?;
    let health = match main {
        _ if tab.crashed => Health::Crashed,
        Err(_) if !is_leaving => Health::Busy,
        _ => Health::Responding,
    };
    // Chrome's error page has an address and a title of its own.
    let main = main.ok().flatten().unwrap_or_else(|| Probed {
        url: tab.url.clone(),
        title: tab.title.clone(),
        ..Probed::default()
    });
    let (url, title) =
        if main.url.starts_with("chrome-error:") { (tab.url.clone(), String::new()) } else { (main.url, main.title) };
    let (mut login, mut secrets) = (detect::signal(&url, main.facts), main.secrets);
    for (signal, mut held) in frames.into_iter().flatten().flatten() {
        login = login.into_iter().chain(signal).min();
        secrets.append(&mut held);
    }
    let (target, failure) = (target.to_owned(), tab.failure.clone());
    Some((
        Page {
            target,
            document: tab.document,
            url,
            title,
            status: main.status,
            failure,
            health,
            viewport: main.viewport,
            login,
        },
        secrets,
    ))
}

async fn describe_frame(browser: &Browser, target: &str, frame: &str) -> Option<(Option<Signal>, Vec<String>)> {
    let probed = probe(browser, target, frame, "aus.look()").await?;
    // A frame's address says little: "Sign in with" buttons are frames on pages that are no logins.
    let signal = detect::signal("", probed.facts);
    let is_shown = signal.is_some() && is_frame_shown(browser, target, frame).await;
    Some((signal.filter(|_| is_shown), probed.secrets))
}

/// A frame cannot see that its own element is hidden. That element is in one of the tab's sessions.
async fn is_frame_shown(browser: &Browser, target: &str, frame: &str) -> bool {
    const IS_SHOWN: &str = "function(){const box=this.getBoundingClientRect();return box.width>4&&box.height>4&&\
        box.right+scrollX>0&&box.bottom+scrollY>0&&this.checkVisibility({visibilityProperty:true,opacityProperty:true})}";
    let worlds = browser.observer.borrow().tab(target).map(|tab| tab.worlds.clone()).unwrap_or_default();
    let sessions: std::collections::HashSet<_> = worlds.into_values().map(|(session, _)| session).collect();
    let ask = async |session: &String| {
        let owner = browser.cdp.call(Some(session), "DOM.getFrameOwner", &json!({"frameId": frame})).await?;
        let node = browser
            .cdp
            .call(Some(session), "DOM.resolveNode", &json!({"backendNodeId": owner["backendNodeId"]}))
            .await?;
        browser
            .cdp
            .run(
                session,
                "Runtime.callFunctionOn",
                json!({"objectId": node["object"]["objectId"], "functionDeclaration": IS_SHOWN}),
            )
            .await
    };
    join_all(sessions.iter().map(ask)).await.into_iter().flatten().any(|shown| shown == true)
}
