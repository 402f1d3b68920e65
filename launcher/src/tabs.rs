//! Keeps the tab that is shown the one that is driven, without activating Chrome.

use std::cell::Cell;
use std::time::Duration;

use anyhow::{Context, Result};
use aus_core::browser::lifecycle;
use aus_core::os::budget::Budget;
use aus_core::os::files;
use aus_core::os::platform::tab_sync::{self, Selection};
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};

use crate::{Browser, sight};

const WORKER: &str = "aus-select.js";
const PATIENCE: Duration = Duration::from_secs(8);

#[derive(Default)]
pub struct Selector {
    /// The session on the extension's worker. It is loaded when a second tab first needs it.
    worker: Mutex<Option<String>>,
    /// The tab that the daemon has just had shown, which core asks for next.
    just_shown: Cell<Option<String>>,
}

pub async fn show_for_daemon(browser: &Browser, target: &str) {
    let shown = show(browser, target)
        .await
        .inspect_err(|error| tracing::warn!("{error}"));
    browser
        .tabs
        .just_shown
        .set(shown.ok().map(|()| target.to_owned()));
}

/// Makes a tab the driven one, if it is still open.
pub async fn select(browser: &Browser, target: String) -> Result<()> {
    if browser.observer.borrow().tab(&target).is_none() {
        return Ok(());
    }
    browser.observer.borrow_mut().driven = Some(target.clone());
    if browser
        .tabs
        .just_shown
        .take()
        .is_some_and(|shown| shown == target)
    {
        return Ok(());
    }
    let shown = show(browser, &target).await;
    if browser.observer.borrow().tab(&target).is_some() {
        shown
    } else {
        Ok(())
    }
}

pub async fn show(browser: &Browser, target: &str) -> Result<()> {
    let (urls, index) = {
        let tabs = &browser.observer.borrow().tabs;
        (
            tabs.iter().map(|tab| tab.url.clone()).collect::<Vec<_>>(),
            tabs.iter().position(|tab| tab.target == target),
        )
    };
    let Some(index) = index.filter(|_| urls.len() > 1) else {
        return Ok(());
    };
    if cfg!(target_os = "macos") && browser.plan().visible {
        let pid = browser.record.chrome.pid;
        let scripted = tokio::task::spawn_blocking(move || {
            tab_sync::select(pid, &urls, index, &Budget::seconds(3))
        });
        if let Ok(Ok(Selection::Selected)) = scripted.await {
            return Ok(());
        }
    }
    let by_extension = async {
        let mut worker = browser.tabs.worker.lock().await;
        let session = match worker.take() {
            Some(session) => session,
            None => load_extension(browser).await?,
        };
        browser
            .cdp
            .run(
                &session,
                "Runtime.evaluate",
                json!({"expression": format!("select({})", json!(target))}),
            )
            .await?;
        *worker = Some(session);
        anyhow::Ok(())
    };
    timeout(PATIENCE, by_extension)
        .await
        .map_err(Into::into)
        .flatten()
        .context("The tab could not be shown")
}

/// Returns a session on the worker, which also keeps Chrome from stopping it.
async fn load_extension(browser: &Browser) -> Result<String> {
    let folder = lifecycle::scratch(&browser.plan().home, &browser.plan().owner).join("extension");
    files::write_atomic(
        &folder.join("manifest.json"),
        include_bytes!("extension/manifest.json"),
    )?;
    files::write_atomic(
        &folder.join(WORKER),
        include_bytes!("extension/aus-select.js"),
    )?;
    let loaded = browser
        .cdp
        .call(None, "Extensions.loadUnpacked", &json!({"path": folder}))
        .await?;
    let url = format!(
        "chrome-extension://{}/{WORKER}",
        loaded["id"].as_str().unwrap_or_default()
    );
    let mut session = None;
    loop {
        if session.is_none() {
            let targets = browser
                .cdp
                .call(
                    None,
                    "Target.getTargets",
                    &json!({"filter": [{"type": "service_worker"}]}),
                )
                .await?;
            if let Some(worker) = targets["targetInfos"]
                .as_array()
                .into_iter()
                .flatten()
                .find(|info| info["url"] == url)
            {
                let attach = json!({"targetId": worker["targetId"], "flatten": true});
                session = browser
                    .cdp
                    .call(None, "Target.attachToTarget", &attach)
                    .await?["sessionId"]
                    .as_str()
                    .map(str::to_owned);
            }
        }
        // No event says that a worker's script has run.
        if let Some(session) = &session
            && browser
                .cdp
                .run(
                    session,
                    "Runtime.evaluate",
                    json!({"expression": "typeof select"}),
                )
                .await?
                == "function"
        {
            return Ok(session.clone());
        }
        sleep(Duration::from_millis(3)).await;
    }
}

/// The first navigation's invariant: no tab but the driven one and the popups of pages.
pub async fn close_strays(browser: &Browser) -> Result<()> {
    let strays = || {
        let observer = browser.observer.borrow();
        let driven = observer.driven_tab().map(|tab| &tab.target);
        let strays = observer
            .tabs
            .iter()
            .filter(|tab| Some(&tab.target) != driven && !tab.has_opener);
        strays.map(|tab| tab.target.clone()).collect::<Vec<_>>()
    };
    for stray in strays() {
        browser
            .cdp
            .send(None, "Target.closeTarget", &json!({"targetId": stray}));
    }
    let closed = sight::until(browser, Instant::now() + PATIENCE, || {
        strays().is_empty().then_some(())
    })
    .await;
    closed.context("The browser has tabs that are not this task's and that would not close.")
}
