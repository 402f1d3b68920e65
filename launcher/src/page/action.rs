//! The beginning of an action, what became of its press, and its end by force.

use std::time::Duration;

use anyhow::{Result, ensure};
use aus_core::browser::launcher::protocol::ActionKind;
use aus_core::browser::launcher::report::FrameId;
use aus_core::browser::page::Ref;
use aus_core::browser::page::facts::Press;
use futures_util::future::join_all;
use serde_json::json;
use tokio::time::timeout;

use super::model::{Blocked, OwnQuery, PageModel};
use super::{FRAME_BUSY, files};
use crate::browser::Browser;
use crate::state::{ActionState, Stage, State};

/// How long after its answer to the press a page may take to say where it landed.
const PRESS_REPORT: Duration = Duration::from_secs(1);

/// Returns false if the document that the action is for has gone.
pub async fn arm(browser: &Browser, action: ActionKind) -> Result<bool> {
    browser.relay.borrow_mut().aborted = false;
    files::intercept_choosers(browser);
    match action {
        ActionKind::Resume => browser.state.borrow_mut().awaited.resume(),
        ActionKind::Browser => browser.state.borrow_mut().arm(ActionState::default()),
        ActionKind::Input {
            document,
            element,
            watch,
        } => {
            if browser.with_driven_tab(|tab| tab.document).ok() != Some(document) {
                return Ok(false);
            }
            let model = PageModel::of_driven_tab(browser)?;
            // A ref that is no good is refused by the first question about it.
            let frame = element.and_then(|element| model.frame_of(element).ok());
            let action = ActionState {
                document: Some(document),
                frame: frame.clone(),
                ..ActionState::default()
            };
            browser.state.borrow_mut().arm(action);
            begin_in_frames(&model, frame.as_ref().zip(element), watch).await?;
        }
    }
    Ok(true)
}

async fn begin_in_frames(
    model: &PageModel<'_>,
    target: Option<(&FrameId, Ref)>,
    watch: Option<u64>,
) -> Result<()> {
    let begin = async |frame: &FrameId| {
        let target = target
            .filter(|(home, _)| *home == frame)
            .map(|(_, element)| element);
        let query = OwnQuery::Begin { watch, target };
        model.with_model(frame, |it| it.is_acting = true);
        if target.is_some() {
            model.with_model(frame, |it| it.begin = Some(json!(query)));
        } else {
            model.ask_plainly::<()>(frame, &query).await?;
        }
        model.with_model(frame, |it| it.watch = watch);
        anyhow::Ok(())
    };
    let main = model.main_frame();
    let inside = model.frames_inside(&main);
    let inside = join_all(inside.iter().map(|frame| timeout(FRAME_BUSY, begin(frame))));
    match tokio::join!(begin(&main), inside).0 {
        Err(error) if !error.is::<Blocked>() => Err(error),
        _ => Ok(()),
    }
}

/// Ends the action in each frame that no look has reached since, such as the opener of a popup, so that the page takes
/// the person's input for theirs. One that a dialog holds up goes on when that is answered.
pub fn end_everywhere(browser: &Browser) {
    let tabs: Vec<_> = {
        let state = browser.state.borrow();
        let tabs = state.own_tabs().filter(|_| state.dialog().is_none());
        tabs.map(|tab| tab.target.clone()).collect()
    };
    for tab in tabs {
        let model = PageModel::of(browser, tab);
        let main = model.main_frame();
        for frame in model.frames_inside(&main).iter().chain([&main]) {
            if model.with_model(frame, |it| std::mem::take(&mut it.is_acting)) == Some(true) {
                model.tell(frame, &OwnQuery::End);
            }
        }
    }
}

pub async fn pressed(browser: &Browser) -> Option<Press> {
    let is_known = |state: &State| {
        let has_left = state.driven_tab().map(|tab| tab.document) != state.action.document;
        state.action.press.is_some() || state.dialog().is_some() || has_left
    };
    browser.comes_true(PRESS_REPORT, is_known).await;
    browser.state.borrow().action.press
}

/// Returns whether a navigation was left to go on.
pub async fn abort(browser: &Browser, keep_navigation: bool) -> Result<bool> {
    const MOMENT: Duration = Duration::from_millis(1500);
    browser.relay.borrow_mut().aborted = true;
    browser.relay.borrow_mut().release(|_| Some("aborted"));
    browser.changed.notify_waiters();
    let (session, stage) = browser.with_driven_tab(|tab| (tab.session.clone(), tab.stage))?;
    if keep_navigation && stage == Stage::Started {
        return Ok(true);
    }
    let call = |method, params| timeout(MOMENT, browser.cdp.call(Some(&session), method, &params));
    // A timer, because a page that hangs anew in each of its own would answer anything quicker.
    let answers = async || {
        let turn = json!({"expression": "new Promise(done => setTimeout(done, 50))", "awaitPromise": true});
        let has_dialog = browser.state.borrow().dialog().is_some();
        has_dialog || call("Runtime.evaluate", turn).await.is_ok()
    };
    let _ = call("Page.stopLoading", json!({})).await;
    if answers().await {
        return Ok(false);
    }
    let _ = call("Runtime.terminateExecution", json!({})).await;
    if !answers().await {
        // Only a new renderer will do, and the next navigation brings one.
        browser.cdp.send(Some(&session), "Page.crash", &json!({}));
        let has_crashed = |state: &State| state.tab_of(&session).is_none_or(|tab| tab.crashed);
        ensure!(
            browser.comes_true(MOMENT, has_crashed).await,
            "The page cannot be stopped."
        );
    }
    Ok(false)
}
