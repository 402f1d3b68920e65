//! The control socket: core's requests, each answered from what the launcher sees.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use aus_core::browser::wire::{Ending, Intent, Numbered, Request};
use aus_focus::Guard;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::task::{spawn_blocking, spawn_local};
use tokio::time::timeout;

use crate::observer::Stage;
use crate::vet::{self, Vetting};
use crate::{Browser, settle, sight, tabs, viewport};

pub async fn listen(
    browser: &'static Browser,
    socket: std::os::unix::net::UnixListener,
) -> Result<()> {
    socket.set_nonblocking(true)?;
    let socket = UnixListener::from_std(socket)?;
    loop {
        spawn_local(serve(browser, socket.accept().await?.0));
    }
}

async fn serve(browser: &'static Browser, stream: UnixStream) {
    let (reader, mut writer) = stream.into_split();
    let mut lines = BufReader::new(reader).lines();
    let mut holds = false;
    let mut next = lines.next_line().await;
    while let Ok(Some(line)) = next
        && let Ok(Numbered(number, request)) = serde_json::from_str::<Numbered<Request>>(&line)
    {
        holds |= matches!(request, Request::Hold);
        if holds {
            browser.last_used.set(Instant::now());
            browser.in_call.set(!matches!(request, Request::Rest));
        }
        next = tokio::select! {
            biased;
            answer = answer(browser, request) => {
                let line = json!(Numbered(number, answer.map_err(|error| format!("{error:#}")))).to_string() + "\n";
                let _ = writer.write_all(line.as_bytes()).await;
                lines.next_line().await
            }
            line = lines.next_line() => line,
        };
    }
    if holds {
        browser.end(Ending::Closed);
    }
}

async fn answer(browser: &'static Browser, request: Request) -> Result<Value> {
    let chrome = browser.record.chrome.pid;
    Ok(match request {
        Request::Hold => json!(hold(browser).await?),
        Request::Arm(intent) => json!(arm(browser, intent)),
        Request::Settle { millis, patient } => {
            let sight = settle::settle(browser, Duration::from_millis(millis), patient).await;
            intercept_file_choosers(browser, false);
            if let Some(guard) = browser.guard.take() {
                spawn_blocking(move || guard.restore(chrome)).await??;
            }
            json!(sight)
        }
        Request::Look => {
            // A step that was cut short never settled.
            browser.relay.borrow_mut().aborted = false;
            browser.relay.borrow_mut().vetting = Vetting::default();
            let (sight, version) = tokio::join!(
                sight::report(browser, None),
                browser.cdp.call(None, "Browser.getVersion", &json!({}))
            );
            version.map(|_| json!(sight))?
        }
        Request::AwaitDownload(millis) => {
            json!(settle::await_download(browser, Duration::from_millis(millis)).await)
        }
        Request::Peek(target) => {
            let target = {
                let observer = browser.observer.borrow();
                target
                    .and_then(|target| observer.tab(&target))
                    .or(observer.driven_tab())
                    .map(|tab| tab.target.clone())
            };
            json!(
                sight::describe(browser, &target.unwrap_or_default(), None)
                    .await
                    .map(|(page, _)| page)
            )
        }
        Request::Rest => Value::Null,
        Request::GuardRef(by_ref) => {
            let vetting = std::mem::replace(
                &mut browser.relay.borrow_mut().vetting,
                Vetting::of(Intent {
                    by_ref,
                    ..Intent::default()
                }),
            );
            json!(vet::conclude(browser, vetting, false).await)
        }
        Request::Abort { keep_navigation } => json!(abort(browser, keep_navigation).await?),
        Request::Select(target) => json!(tabs::select(browser, target).await?),
        Request::Tidy => {
            tabs::close_strays(browser).await?;
            json!(viewport::fit(browser).await?)
        }
        Request::Handoff => json!(viewport::stop_emulating(browser)),
        Request::Requests { clear } => json!(browser.observer.borrow_mut().network.lines(clear)),
        Request::Activate => json!(spawn_blocking(move || aus_focus::activate(chrome)).await??),
        Request::Frontmost => {
            json!(
                browser
                    .plan()
                    .visible
                    .then(aus_focus::frontmost_pid)
                    .flatten()
                    .map(|pid| pid == chrome)
            )
        }
    })
}

async fn hold(browser: &Browser) -> Result<()> {
    browser.held.set(true);
    let _ = std::fs::remove_file(&browser.paths.ending);
    let _ = std::fs::remove_file(&browser.paths.last_words);
    arm(browser, Intent::default());
    browser
        .ready
        .subscribe()
        .wait_for(|ready| matches!(ready, Some(Ok(()))))
        .await?;
    Ok(())
}

fn arm(browser: &Browser, intent: Intent) {
    // A guard that is still there was made at launch, before the window took the keyboard.
    if browser.plan().visible && !browser.plan().prevent_focus {
        browser
            .guard
            .set(browser.guard.take().or_else(|| Some(Guard::capture())));
    }
    browser.observer.borrow_mut().arm();
    intercept_file_choosers(
        browser,
        !matches!(intent.action.as_deref(), Some("fill" | "select")),
    );
    let mut relay = browser.relay.borrow_mut();
    (relay.aborted, relay.vetting) = (false, Vetting::of(intent));
}

/// The system's file dialog would take the keyboard and block the page. Between actions it is the person's to open.
fn intercept_file_choosers(browser: &Browser, enabled: bool) {
    let driven = browser
        .observer
        .borrow()
        .driven_tab()
        .map(|tab| tab.session.clone())
        .filter(|_| enabled);
    for (session, enabled) in [
        (browser.intercepting.replace(driven.clone()), false),
        (driven, true),
    ] {
        if let Some(session) = session {
            browser.cdp.send(
                Some(&session),
                "Page.setInterceptFileChooserDialog",
                &json!({"enabled": enabled}),
            );
        }
    }
}

async fn abort(browser: &Browser, keep_navigation: bool) -> Result<bool> {
    const MOMENT: Duration = Duration::from_millis(1500);
    {
        let mut relay = browser.relay.borrow_mut();
        relay.aborted = true;
        relay.release("aborted", |_| true);
    }
    browser.changed.notify_waiters();
    intercept_file_choosers(browser, false);
    let driven = browser
        .observer
        .borrow()
        .driven_tab()
        .map(|tab| (tab.session.clone(), tab.stage));
    let (session, stage) = driven.context("The browser has no tab.")?;
    if keep_navigation && stage == Stage::Started {
        return Ok(true);
    }
    let call = |method, params| timeout(MOMENT, browser.cdp.call(Some(&session), method, &params));
    // A timer, because a page that hangs anew in each of its own would answer anything quicker.
    let answers = async || {
        let turn = json!({"expression": "new Promise(done => setTimeout(done, 50))", "awaitPromise": true});
        browser.observer.borrow().dialog().is_some() || call("Runtime.evaluate", turn).await.is_ok()
    };
    let _ = call("Page.stopLoading", json!({})).await;
    if !answers().await {
        let _ = call("Runtime.terminateExecution", json!({})).await;
        if !answers().await {
            // Only a new renderer will do, and the next navigation brings one.
            browser.cdp.send(Some(&session), "Page.crash", &json!({}));
            let crashed = || {
                browser
                    .observer
                    .borrow()
                    .tab_of(&session)
                    .is_none_or(|tab| tab.crashed)
                    .then_some(())
            };
            sight::until(browser, tokio::time::Instant::now() + MOMENT, crashed)
                .await
                .context("The page cannot be stopped.")?;
        }
    }
    Ok(false)
}
