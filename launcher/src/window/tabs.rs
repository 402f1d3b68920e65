//! Keeps the tab that is shown the one that is driven, without activating Chrome.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use aus_core::browser::launcher::report::TargetId;
use aus_core::browser::lifecycle::Ending;
use aus_core::os::budget::Budget;
use aus_core::os::platform::tab_sync::{self, Selection};
use aus_core::state::owner::AgentId;
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::browser::Browser;
use crate::cdp::SessionId;
use crate::process::extension::Extension;
use crate::process::wind_down;
use crate::state::State;

const EXTENSION: Extension = Extension {
    name: "tabs",
    manifest: include_str!("extension/manifest.json"),
    worker: include_str!("extension/worker.js"),
    function: "select",
};
const PATIENCE: Duration = Duration::from_secs(8);

#[derive(Default)]
pub struct Selector {
    /// The session on the extension's worker. It is loaded when a second tab first needs it.
    worker: Mutex<Option<SessionId>>,
    /// The tab that was last shown, with the count of tab changes at the time.
    shown: RefCell<Option<(TargetId, u64)>>,
}

/// Shows a tab, unless that has been done since a tab last opened or closed. One that closes meanwhile is no error.
pub async fn show_once(browser: &Browser, target: &TargetId) -> Result<()> {
    let wanted = Some((target.clone(), browser.state.borrow().tab_changes));
    if *browser.tabs.shown.borrow() == wanted {
        return Ok(());
    }
    let shown = show(browser, target).await;
    if browser.state.borrow().tab(target).is_some() {
        shown
    } else {
        Ok(())
    }
}

/// The person may turn to any tab.
pub fn forget_shown(browser: &Browser) {
    browser.tabs.shown.take();
}

pub async fn show(browser: &Browser, target: &TargetId) -> Result<()> {
    let changes = browser.state.borrow().tab_changes;
    select(browser, target).await?;
    browser.tabs.shown.replace(Some((target.clone(), changes)));
    Ok(())
}

async fn select(browser: &Browser, target: &TargetId) -> Result<()> {
    let (urls, index) = {
        let tabs = &browser.state.borrow().tabs;
        (
            tabs.iter().map(|tab| tab.url.clone()).collect::<Vec<_>>(),
            tabs.iter().position(|tab| tab.target == *target),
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
            None => EXTENSION.load(browser).await?,
        };
        browser
            .cdp
            .evaluate(&session, &format!("select({})", json!(target)))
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

/// The first navigation's invariant: no tab but the driven one and the popups of pages.
pub async fn close_strays(browser: &Browser) -> Result<()> {
    let strays = |state: &State| {
        let strays = state
            .own_tabs()
            .filter(|tab| Some(&tab.target) != state.driven.as_ref() && tab.opener.is_none());
        strays.map(|tab| tab.target.clone()).collect()
    };
    close(browser, strays)
        .await
        .context("The browser has tabs that are not this task's and that would not close.")
}

/// If they are the last, the browser closes in good order, which saves its cookies.
pub async fn close_those_of(browser: &Browser, agent: Option<&AgentId>) -> Result<()> {
    let theirs = |state: &State| -> Vec<_> {
        let theirs = state.tabs.iter().filter(|tab| tab.agent.as_ref() == agent);
        theirs.map(|tab| tab.target.clone()).collect()
    };
    let (count, all) = (
        theirs(&browser.state.borrow()).len(),
        browser.state.borrow().tabs.len(),
    );
    if count == all && all > 0 {
        wind_down::end_after_downloads(browser, Ending::Closed);
        return Ok(());
    }
    close(browser, theirs).await
}

async fn close(browser: &Browser, chosen: impl Fn(&State) -> Vec<TargetId>) -> Result<()> {
    for target in chosen(&browser.state.borrow()) {
        browser
            .cdp
            .send(None, "Target.closeTarget", &json!({"targetId": target}));
    }
    let have_closed = browser
        .comes_true(PATIENCE, |state| chosen(state).is_empty())
        .await;
    ensure!(have_closed, "A tab would not close.");
    Ok(())
}

pub async fn await_closed(browser: &Browser, target: &TargetId) -> Result<()> {
    close(browser, |state| {
        state
            .tab(target)
            .map(|tab| tab.target.clone())
            .into_iter()
            .collect()
    })
    .await
}
