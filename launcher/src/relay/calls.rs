//! The daemon's calls on their way to Chrome: most pass, some are answered here, and input goes only where it is meant.

use std::time::Duration;

use aus_core::browser::launcher::report::TargetId;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::keys;
use crate::browser::Browser;
use crate::cdp::SessionId;
use crate::state::Tab;
use crate::window::tabs;

type OwnAnswer = Result<Value, &'static str>;

#[derive(Deserialize, Serialize)]
pub struct Call {
    id: u64,
    method: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    params: Value,
    #[serde(rename = "sessionId", skip_serializing_if = "Option::is_none")]
    session: Option<SessionId>,
}

pub async fn forward(browser: &Browser, mut call: Call) {
    tracing::debug!("daemon: {}", call.method);
    let answer = own_answer(browser, &mut call).await;
    let mut relay = browser.relay.borrow_mut();
    if let Some(answer) = answer {
        relay.answer(call.id, answer);
    } else if let Ok(message) = serde_json::to_vec(&call) {
        // Chrome holds a lone mouse move until its next frame, but hands it over at once when a press follows.
        let is_move = call.params["type"] == "mouseMoved";
        if is_move && std::mem::take(&mut browser.state.borrow_mut().action.press_follows) {
            relay.answer(call.id, Ok(json!({})));
        } else {
            relay.outstanding.insert(call.id, call.session);
        }
        browser.cdp.write(message);
    }
}

/// The launcher's own answer to a call, or `None` to send it on, perhaps changed.
async fn own_answer(browser: &Browser, call: &mut Call) -> Option<OwnAnswer> {
    let changes = aus_runtime_patch::changes();
    let is_quiet = browser.plan().prevent_focus;
    let named = call.params["targetId"]
        .as_str()
        .map(|id| TargetId(id.to_owned()));
    let target = named.or_else(|| {
        Some(
            browser
                .state
                .borrow()
                .tab_of(call.session.as_ref()?)?
                .target
                .clone(),
        )
    });
    match call.method.as_str() {
        // The daemon's test of the connection, before each action; and what the launcher has done already.
        // Nodes can be had without the last, which makes Chrome keep and report them for every page.
        "Browser.getVersion"
        | "Page.enable"
        | "Runtime.enable"
        | "Network.enable"
        | "Network.disable"
        | "Target.setAutoAttach"
        | "Runtime.runIfWaitingForDebugger"
        | "DOM.enable" => return Some(Ok(json!({}))),
        "WebMCP.enable" => return Some(Err("not offered")),
        // It asks these after each navigation, where they would wait behind the page's own scripts.
        "Runtime.evaluate" if call.params["expression"] == "location.href" => {
            return known_text(browser, &target?, |tab| &tab.url);
        }
        "Runtime.evaluate" if call.params["expression"] == "document.title" => {
            return known_text(browser, &target?, |tab| &tab.title);
        }
        "Target.attachToTarget" => return Some(share_session(browser, &target?).await),
        "Page.handleJavaScriptDialog" => {
            let state = browser.state.borrow();
            let Some((tab, _)) = state.dialog() else {
                return Some(Err("no dialog is open"));
            };
            call.session = Some(tab.session.clone());
            return None;
        }
        method if method.starts_with("Input.") || method == "Page.navigate" => {
            if let Err(why) = direct_at_driven_tab(browser, call) {
                return Some(Err(why));
            }
        }
        // Which tab is shown is for core to say.
        method if is_quiet && changes.select_in_place.answers(method) => {
            return Some(Ok(json!({})));
        }
        method if is_quiet && method == changes.background_target.method => {
            call.params
                .as_object_mut()?
                .extend(changes.background_target.params.clone());
        }
        // Chrome draws only the tab that is shown, and the person may have switched to another.
        "Page.captureScreenshot" => drop(tabs::show(browser, &target?).await),
        _ => {}
    }
    let session = call.session.as_ref()?;
    if browser.relay.borrow().aborted {
        return Some(Err("aborted"));
    }
    browser.state.borrow().blocked(session).map(Err)
}

fn known_text(browser: &Browser, target: &TargetId, text: fn(&Tab) -> &str) -> Option<OwnAnswer> {
    browser.with_tab(target, |tab| {
        Ok(json!({"result": {"type": "string", "value": text(tab)}}))
    })
}

/// The daemon turns to a popup as soon as one opens, even between two keys. Its input must not follow.
fn direct_at_driven_tab(browser: &Browser, call: &mut Call) -> Result<(), &'static str> {
    let state = browser.state.borrow();
    let tab = state.driven_tab().ok_or("the tab has closed")?;
    if state
        .action
        .document
        .is_some_and(|document| document != tab.document)
    {
        return Err("the page has changed");
    }
    call.session = Some(tab.session.clone());
    if call.method == "Input.dispatchKeyEvent" {
        keys::add_missing_code(&mut call.params);
        keys::drop_native_code(&mut call.params);
        if cfg!(target_os = "macos") {
            keys::name_editing_command(&mut call.params);
        }
    }
    Ok(())
}

/// The daemon gets the session that the launcher has on a tab, so that Chrome reports everything once.
async fn share_session(browser: &Browser, target: &TargetId) -> OwnAnswer {
    let deadline = Instant::now() + Duration::from_secs(1);
    let session = browser
        .until(deadline, |state| Some(state.tab(target)?.session.clone()))
        .await;
    session
        .map(|session| json!({"sessionId": session}))
        .ok_or("No target with given id found")
}
