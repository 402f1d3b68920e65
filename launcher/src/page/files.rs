//! Gives a page files, without the system's dialog.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use aus_core::browser::launcher::protocol::Delivery;
use aus_core::browser::launcher::report::News;
use aus_core::browser::page::Ref;
use serde_json::json;
use tokio::time::Instant;

use super::model::PageModel;
use crate::browser::Browser;
use crate::state::Chooser;

/// How long after a click a page may take to open its chooser.
const OPENING: Duration = Duration::from_secs(2);

/// The system's dialog would take the keyboard and block the page. Between calls it is the person's to open.
pub fn intercept_choosers(browser: &Browser) {
    let state = browser.state.borrow();
    let mut intercepting = browser.intercepting.borrow_mut();
    for session in state.driven.iter().flat_map(|tab| state.sessions_of(tab)) {
        if !intercepting.contains(session) {
            browser.cdp.send(
                Some(session),
                "Page.setInterceptFileChooserDialog",
                &json!({"enabled": true}),
            );
            intercepting.push(session.clone());
        }
    }
}

pub fn release_choosers(browser: &Browser) {
    for session in browser.intercepting.take() {
        browser.cdp.send(
            Some(&session),
            "Page.setInterceptFileChooserDialog",
            &json!({"enabled": false}),
        );
    }
}

pub async fn give(browser: &Browser, field: Option<Ref>, files: &[PathBuf]) -> Result<Delivery> {
    let (session, params) = if let Some(field) = field {
        let (context, handle) = PageModel::of_driven_tab(browser)?.handle_of(field).await?;
        (context.session, json!({"files": files, "objectId": handle}))
    } else {
        let chooser = browser
            .until(Instant::now() + OPENING, |state| {
                state.action.chooser.clone()
            })
            .await;
        browser
            .state
            .borrow_mut()
            .news
            .retain(|(_, news)| *news != News::FileChooser);
        match chooser {
            Some(Chooser {
                multiple: false, ..
            }) if files.len() > 1 => return Ok(Delivery::TakesOneFile),
            Some(Chooser {
                session,
                node: Some(node),
                ..
            }) => (session, json!({"files": files, "backendNodeId": node})),
            _ => return Ok(Delivery::NoChooser),
        }
    };
    // The page may answer its files with a dialog.
    let given = browser
        .cdp
        .call(Some(&session), "DOM.setFileInputFiles", &params);
    browser.unless_stuck(&session, given).await.transpose()?;
    Ok(Delivery::Delivered)
}
