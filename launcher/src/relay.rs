//! Carries messages between the daemon's WebSocket and Chrome's pipe, and filters them on the way.

use std::collections::HashMap;
use std::io::PipeReader;
use std::time::Duration;

use aus_core::browser::switches;
use aus_core::browser::wire::Ending;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::mpsc;
use tokio::task::spawn_local;

use crate::observer::Effect;
use crate::{Browser, cdp, page, rewrite, tabs, vet};

#[derive(Default)]
pub struct Relay {
    pub to_daemon: Option<mpsc::UnboundedSender<Vec<u8>>>,
    /// The daemon's calls that Chrome has yet to answer, each with its session.
    outstanding: HashMap<u64, Option<String>>,
    /// The call whose answer is an accessibility tree.
    tree_call: Option<u64>,
    /// After an abort the daemon's calls to pages fail, so that the rest of its action does not run.
    pub aborted: bool,
    pub vetting: vet::Vetting,
}

impl Relay {
    fn pass(&self, message: Vec<u8>) {
        if let Some(daemon) = &self.to_daemon {
            let _ = daemon.send(message);
        }
    }

    fn answer(&self, id: u64, answer: Result<Value, &str>) {
        let message = match answer {
            Ok(result) => json!({"id": id, "result": result}),
            Err(why) => json!({"id": id, "error": {"code": -32000, "message": why}}),
        };
        self.pass(message.to_string().into_bytes());
    }

    /// Fails the daemon's waiting calls on the sessions that `stuck` picks. It runs one action at a time, so a call
    /// that a page will never answer would hold up every later one.
    pub fn release(&mut self, why: &str, stuck: impl Fn(&str) -> bool) {
        let calls = self
            .outstanding
            .extract_if(|_, session| session.as_deref().is_some_and(&stuck));
        for (id, _) in calls.collect::<Vec<_>>() {
            self.answer(id, Err(why));
        }
    }
}

pub async fn from_chrome(browser: &'static Browser, messages: PipeReader, stderr: PipeReader) {
    let complaints = spawn_local(browser.last_words.listen(stderr));
    if let Ok(pipe) = pipe::Receiver::from_owned_fd(messages.into()) {
        let mut pipe = BufReader::with_capacity(64 << 10, pipe);
        let mut message = Vec::new();
        while pipe.read_until(0, &mut message).await.is_ok() && message.pop() == Some(0) {
            route(browser, std::mem::take(&mut message));
        }
    }
    if browser.ready.borrow().is_none() {
        let _ = tokio::time::timeout(Duration::from_secs(2), complaints).await;
        browser.ready.send_replace(Some(Err(switches::explain_exit(
            &browser.plan().chrome,
            &browser.last_words.text(),
        ))));
    }
    browser.end(Ending::Crashed);
}

fn route(browser: &Browser, message: Vec<u8>) {
    #[derive(Deserialize)]
    struct Event<'a> {
        method: &'a str,
        params: &'a RawValue,
        #[serde(rename = "sessionId")]
        session: Option<&'a str>,
    }
    // An answer starts with its number, so even one of many megabytes is passed on unread.
    let digits = message
        .strip_prefix(b"{\"id\":")
        .map(|rest| rest.iter().take_while(|byte| byte.is_ascii_digit()));
    if let Some(id) =
        digits.map(|digits| digits.fold(0, |id, digit| id * 10 + u64::from(digit - b'0')))
    {
        let mut relay = browser.relay.borrow_mut();
        if id >= cdp::FIRST_ID {
            browser.cdp.answered(id, &message);
        } else if relay.outstanding.remove(&id).is_some() {
            relay.pass(if relay.tree_call == Some(id) {
                rewrite::without_name_sources(message)
            } else {
                message
            });
        }
        return;
    }
    let Ok(Event {
        method,
        params,
        session,
    }) = serde_json::from_slice(&message)
    else {
        return;
    };
    tracing::debug!("chrome: {method}");
    let effect = browser
        .observer
        .borrow_mut()
        .see(method, params.get(), session);
    // The launcher keeps the network log and attaches to tabs, so the daemon needs to hear of neither.
    let is_ours = method.starts_with("Network.")
        || method == "Runtime.bindingCalled"
        || (method == "Target.attachedToTarget" && session.is_none());
    let mut relay = browser.relay.borrow_mut();
    if !is_ours {
        relay.pass(message);
    }
    match effect {
        Some(Effect::Attached { session, kind }) => page::prepare(&browser.cdp, &session, kind),
        Some(Effect::Blocked(why)) => {
            relay.release(why, |session| {
                browser.observer.borrow().blocked(session).is_some()
            });
        }
        Some(Effect::LastTabClosed) => browser.end(Ending::WindowClosed),
        None => {}
    }
    browser.changed.notify_waiters();
}

/// One call of the daemon's.
#[derive(Deserialize, serde::Serialize)]
pub struct Call {
    id: u64,
    pub method: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub params: Value,
    #[serde(rename = "sessionId", skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
}

pub async fn forward(browser: &'static Browser, mut call: Call) {
    tracing::debug!("daemon: {}", call.method);
    let answer = intercept(browser, &mut call).await;
    let mut relay = browser.relay.borrow_mut();
    if let Some(answer) = answer {
        relay.answer(call.id, answer);
    } else if let Ok(message) = serde_json::to_vec(&call) {
        // Chrome holds a lone mouse move until its next frame, but hands it over at once when a press follows.
        if call.params["type"] == "mouseMoved" && relay.vetting.is_click() {
            relay.answer(call.id, Ok(json!({})));
        } else {
            relay.tree_call = (call.method == "Accessibility.getFullAXTree")
                .then_some(call.id)
                .or(relay.tree_call);
            relay.outstanding.insert(call.id, call.session);
        }
        browser.cdp.write(message);
    }
}

/// The launcher's own answer to a call, or `None` to send it on, perhaps changed.
async fn intercept(
    browser: &'static Browser,
    call: &mut Call,
) -> Option<Result<Value, &'static str>> {
    let changes = aus_runtime_patch::changes();
    let quiet = browser.plan().prevent_focus;
    let named = call.params["targetId"].as_str().map(str::to_owned);
    let target = named.or_else(|| {
        Some(
            browser
                .observer
                .borrow()
                .tab_of(call.session.as_deref()?)?
                .target
                .clone(),
        )
    });
    match call.method.as_str() {
        // The daemon's test of the connection, before each action; and what the launcher has done already.
        // Trees and nodes can be had without the last two, which make Chrome keep and report them for every page.
        "Browser.getVersion"
        | "Page.enable"
        | "Runtime.enable"
        | "Network.enable"
        | "Network.disable"
        | "Target.setAutoAttach"
        | "Runtime.runIfWaitingForDebugger"
        | "Accessibility.enable"
        | "DOM.enable" => return Some(Ok(json!({}))),

        "Input.dispatchKeyEvent" if cfg!(target_os = "macos") => {
            rewrite::name_editing_command(&mut call.params);
        }
        "WebMCP.enable" => return Some(Err("not offered")),
        "Target.attachToTarget" => return Some(share_session(browser, &target?).await),
        "Page.handleJavaScriptDialog" => {
            call.session = browser
                .observer
                .borrow()
                .dialog_session()
                .map(str::to_owned)
                .or(call.session.take());
            return None;
        }
        method if quiet && changes.select_in_place.answers(method) => {
            tabs::show_for_daemon(browser, &target?).await;
            return Some(Ok(json!({})));
        }
        method if quiet && method == changes.background_target.method => {
            call.params
                .as_object_mut()?
                .extend(changes.background_target.params.clone());
        }
        // Chrome draws only the tab that is shown, and the person may have switched to another.
        "Page.captureScreenshot" => drop(tabs::show(browser, &target?).await),
        _ => {}
    }
    let session = call.session.as_deref()?;
    if !vet::admits(browser, call).await {
        return Some(Err("refused"));
    }
    if browser.relay.borrow().aborted {
        return Some(Err("aborted"));
    }
    browser.observer.borrow().blocked(session).map(Err)
}

/// The daemon gets the session that the launcher has on a tab, so that Chrome reports everything once.
async fn share_session(browser: &Browser, target: &str) -> Result<Value, &'static str> {
    let session = || Some(browser.observer.borrow().tab(target)?.session.clone());
    let found = crate::sight::until(
        browser,
        tokio::time::Instant::now() + Duration::from_secs(1),
        session,
    )
    .await;
    found
        .map(|session| json!({"sessionId": session}))
        .ok_or("No target with given id found")
}
