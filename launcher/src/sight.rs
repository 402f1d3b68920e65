//! Asks pages what they are, without getting stuck on one that cannot answer.

use std::pin::pin;
use std::time::Duration;

use anyhow::Result;
use aus_core::browser::handoff::detect::{self, Facts, Signal};
use aus_core::browser::wire::{Health, Page, Probed, Sight};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use crate::Browser;
use crate::observer::Stage;

/// A page that takes longer than this over a trivial question is busy.
pub const BUSY: Duration = Duration::from_secs(3);

/// The same for a frame, which may be a heavy advertisement.
const FRAME_BUSY: Duration = Duration::from_millis(500);

const MOST_FRAMES: usize = 40;

/// Waits until `found` gives something, looking again after each event.
pub async fn until<T>(
    browser: &Browser,
    deadline: Instant,
    mut found: impl FnMut() -> Option<T>,
) -> Option<T> {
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
        (crashed || observer.blocked(session).is_some() || browser.relay.borrow().aborted)
            .then_some(())
    };
    tokio::select! {
        biased;
        answer = answer => answer.inspect_err(|error| tracing::debug!("{error:#}")).ok(),
        _ = until(browser, Instant::now() + Duration::from_mins(2), stuck) => None,
    }
}

pub async fn probe(browser: &Browser, target: &str, frame: &str, script: &str) -> Option<Probed> {
    let (session, context) = browser
        .observer
        .borrow()
        .tab(target)?
        .worlds
        .get(frame)?
        .clone();
    let answer = browser.cdp.run(
        &session,
        "Runtime.evaluate",
        json!({"expression": script, "uniqueContextId": context}),
    );
    serde_json::from_value(unless_stuck(browser, &session, answer).await?).ok()
}

/// The driven page and all the news. `probed` is its main frame, if that has just been probed.
pub async fn report(browser: &Browser, probed: Option<Probed>) -> Sight {
    let target = browser
        .observer
        .borrow()
        .driven_tab()
        .map(|tab| tab.target.clone())
        .unwrap_or_default();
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
pub async fn describe(
    browser: &Browser,
    target: &str,
    probed: Option<Probed>,
) -> Option<(Page, Vec<String>)> {
    let (frames, is_leaving) = {
        let observer = browser.observer.borrow();
        let tab = observer.tab(target)?;
        let frames: Vec<_> = tab
            .worlds
            .keys()
            .filter(|frame| *frame != target)
            .take(MOST_FRAMES)
            .cloned()
            .collect();
        (frames, tab.stage == Stage::Started)
    };
    let main = async {
        match probed {
            None => {
                timeout(
                    if is_leaving { FRAME_BUSY } else { BUSY },
                    probe(browser, target, target, "aus.look()"),
                )
                .await
            }
            known => Ok(known),
        }
    };
    let frames = join_all(
        frames
            .iter()
            .map(|frame| timeout(FRAME_BUSY, describe_frame(browser, target, frame))),
    );
    let (main, frames) = tokio::join!(main, frames);

    let observer = browser.observer.borrow();
    let tab = observer.tab(target)?;
    let health = match main {
        _ if tab.crashed => Health::Crashed,
        _ if tab.stage == Stage::Started => Health::Leaving,
        Err(_) if !is_leaving => Health::Busy,
        _ => Health::Responding,
    };
    // Chrome's error page has an address and a title of its own.
    let main = main.ok().flatten().unwrap_or_else(|| Probed {
        url: tab.url.clone(),
        title: tab.title.clone(),
        ..Probed::default()
    });
    let (url, title) = if main.url.starts_with("chrome-error:") {
        (tab.url.clone(), String::new())
    } else {
        (main.url, main.title)
    };
    // HTTP authentication asks in a dialog of Chrome's own, over an error page.
    let password =
        main.facts.password || tab.failure.as_deref() == Some("net::ERR_INVALID_AUTH_CREDENTIALS");
    let (mut login, mut secrets) = (
        detect::signal(
            &url,
            Facts {
                password,
                ..main.facts
            },
        ),
        main.secrets,
    );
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

async fn describe_frame(
    browser: &Browser,
    target: &str,
    frame: &str,
) -> Option<(Option<Signal>, Vec<String>)> {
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
    let worlds = browser
        .observer
        .borrow()
        .tab(target)
        .map(|tab| tab.worlds.clone())
        .unwrap_or_default();
    let sessions: std::collections::HashSet<_> =
        worlds.into_values().map(|(session, _)| session).collect();
    let ask = async |session: &String| {
        let owner = browser
            .cdp
            .call(
                Some(session),
                "DOM.getFrameOwner",
                &json!({"frameId": frame}),
            )
            .await?;
        let node = browser
            .cdp
            .call(
                Some(session),
                "DOM.resolveNode",
                &json!({"backendNodeId": owner["backendNodeId"]}),
            )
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
    join_all(sessions.iter().map(ask))
        .await
        .into_iter()
        .flatten()
        .any(|shown| shown == true)
}
