//! Verifies the viewport after the first navigation, and corrects it where the window's frame was not as expected.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use aus_core::browser::lifecycle::switches::{self, Window};
use aus_core::os::files;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use crate::browser::Browser;
use crate::page::BUSY;

pub async fn fit(browser: &Browser) -> Result<()> {
    let policy = &browser.plan().policy;
    let wanted = (policy.viewport_width, policy.viewport_height);
    // The first tab's, because a popup is as large as its page likes.
    let tab = browser
        .state
        .borrow()
        .tabs
        .first()
        .map(|tab| (tab.target.clone(), tab.session.clone()));
    let (target, session) = tab.context("The browser has no tab.")?;
    let measure = async || {
        let size = browser.unless_stuck(
            &session,
            browser.cdp.evaluate(&session, "[innerWidth,innerHeight]"),
        );
        let size = timeout(BUSY, size).await.ok()??.ok()?;
        serde_json::from_value::<(u32, u32)>(size).ok()
    };
    let becomes_wanted = async |time| {
        let deadline = Instant::now() + time;
        while measure().await.is_some_and(|size| size != wanted) {
            if Instant::now() > deadline {
                return false;
            }
            sleep(Duration::from_millis(5)).await;
        }
        true
    };
    let Some(found) = measure().await.filter(|size| *size != wanted) else {
        return Ok(());
    };

    let window = browser
        .cdp
        .call(
            None,
            "Browser.getWindowForTarget",
            &json!({"targetId": target}),
        )
        .await?;
    let side = |name: &str| {
        window["bounds"][name]
            .as_u64()
            .and_then(|side| u32::try_from(side).ok())
            .unwrap_or_default()
    };
    let frame = (
        side("width").saturating_sub(found.0),
        side("height").saturating_sub(found.1),
    );
    let launched = Window::of(browser.plan());
    if (launched.width, launched.height) != (wanted.0 + frame.0, wanted.1 + frame.1) {
        files::write_json(&switches::frame_file(browser.plan()), &frame)?;
        let bounds = json!({"width": wanted.0 + frame.0, "height": wanted.1 + frame.1});
        browser
            .cdp
            .call(
                None,
                "Browser.setWindowBounds",
                &json!({"windowId": window["windowId"], "bounds": bounds}),
            )
            .await?;
        if becomes_wanted(Duration::from_secs(1)).await {
            return Ok(());
        }
    }
    // A small screen or a tiling window manager has the last word on the window, but not on the viewport.
    let metrics =
        json!({"width": wanted.0, "height": wanted.1, "deviceScaleFactor": 0, "mobile": false});
    browser
        .cdp
        .call(
            Some(&session),
            "Emulation.setDeviceMetricsOverride",
            &metrics,
        )
        .await?;
    browser.emulated.set(true);
    ensure!(
        becomes_wanted(BUSY).await,
        "The viewport is {}x{} and cannot be made {}x{}. Run `aus doctor`.",
        found.0,
        found.1,
        wanted.0,
        wanted.1
    );
    Ok(())
}

/// A person must see the whole page, so for them the viewport is the window's again.
pub fn stop_emulating(browser: &Browser) {
    if browser.emulated.take()
        && let Some(tab) = browser.state.borrow().tabs.first()
    {
        browser.cdp.send(
            Some(&tab.session),
            "Emulation.clearDeviceMetricsOverride",
            &json!({}),
        );
    }
}

pub async fn emulate_touch(browser: &Browser, enabled: bool) -> Result<()> {
    let session = browser.with_driven_tab(|tab| tab.session.clone())?;
    let params = json!({"enabled": enabled, "maxTouchPoints": 5});
    browser
        .cdp
        .call(
            Some(&session),
            "Emulation.setTouchEmulationEnabled",
            &params,
        )
        .await
        .map(drop)
}
