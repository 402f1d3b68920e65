//! Carries messages between the daemon's WebSocket and Chrome's pipe. It keeps the browser quiet and unblocked.

mod calls;
mod keys;
pub mod socket;

use std::collections::HashMap;
use std::io::PipeReader;
use std::time::Duration;

use aus_core::browser::lifecycle::{Ending, switches};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::mpsc;
use tokio::task::spawn_local;

use crate::browser::Browser;
use crate::cdp::events::Event;
use crate::cdp::{self, SessionId};
use crate::state::RelayTask;
use crate::{domains, scripts};

#[derive(Default)]
pub struct Relay {
    to_daemon: Option<mpsc::UnboundedSender<Vec<u8>>>,
    /// The daemon's calls that Chrome has yet to answer, each with its session.
    outstanding: HashMap<u64, Option<SessionId>>,
    /// After an abort the daemon's calls to pages fail, so that the rest of its action does not run.
    pub aborted: bool,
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

    /// Fails the daemon's waiting calls on each session that `why_stuck` has a reason for. The daemon runs one action
    /// at a time, so a call that a page will never answer would hold up every later one.
    pub fn release(&mut self, why_stuck: impl Fn(&SessionId) -> Option<&'static str>) {
        let stuck = self
            .outstanding
            .iter()
            .filter_map(|(id, session)| Some((*id, why_stuck(session.as_ref()?)?)));
        for (id, why) in stuck.collect::<Vec<_>>() {
            self.outstanding.remove(&id);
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
            let message = std::mem::take(&mut message);
            match number_of_answer(&message) {
                Some(id) => route_answer(browser, id, message),
                None => route_event(browser, message),
            }
        }
    }
    if browser.ready.borrow().is_none() {
        let _ = tokio::time::timeout(Duration::from_secs(2), complaints).await;
        let why = switches::explain_exit(&browser.plan().chrome, &browser.last_words.text());
        browser.ready.send_replace(Some(Err(why)));
    }
    browser.end(Ending::Crashed);
}

/// An answer starts with its number, so even one of many megabytes is passed on unread.
fn number_of_answer(message: &[u8]) -> Option<u64> {
    let digits = message
        .strip_prefix(b"{\"id\":")?
        .iter()
        .take_while(|byte| byte.is_ascii_digit());
    Some(digits.fold(0, |id, digit| id * 10 + u64::from(digit - b'0')))
}

fn route_answer(browser: &Browser, id: u64, message: Vec<u8>) {
    let mut relay = browser.relay.borrow_mut();
    if id >= cdp::FIRST_ID {
        browser.cdp.answered(id, message);
    } else if relay.outstanding.remove(&id).is_some() {
        relay.pass(message);
    }
}

fn route_event(browser: &Browser, message: Vec<u8>) {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        method: String,
        #[serde(borrow)]
        params: Option<&'a RawValue>,
        #[serde(rename = "sessionId")]
        session: Option<SessionId>,
    }
    let Ok(Envelope {
        method,
        params,
        session,
    }) = serde_json::from_slice(&message)
    else {
        return;
    };
    tracing::debug!("chrome: {method}");
    browser.focus.see_event(&method);
    domains::see(browser, &method, session.as_ref());
    let event = params.and_then(|params| Event::parse(&method, params));
    let effect = event.and_then(|event| browser.state.borrow_mut().see(event, session.as_ref()));
    let mut relay = browser.relay.borrow_mut();
    let is_worker = matches!(effect, Some(RelayTask::Attached { is_page: false, .. }));
    if concerns_daemon(&method, session.as_ref()) && !is_worker {
        relay.pass(message);
    }
    match effect {
        Some(RelayTask::Attached { session, is_page }) => {
            if is_page {
                domains::start_in(browser, &session);
            }
            scripts::start_in(&browser.cdp, &session, is_page);
        }
        Some(RelayTask::Blocked) => {
            relay.release(|session| browser.state.borrow().blocked(session));
        }
        Some(RelayTask::LastTabClosed) => browser.end(Ending::WindowClosed),
        None => {}
    }
    browser.changed.notify_waiters();
}

/// The launcher keeps the logs, follows dialogs and attaches to tabs, so the daemon needs to hear of none of those.
fn concerns_daemon(method: &str, session: Option<&SessionId>) -> bool {
    const OURS: [&str; 6] = [
        "Network.",
        "Log.",
        "Runtime.bindingCalled",
        "Runtime.consoleAPICalled",
        "Runtime.exception",
        "Page.javascriptDialog",
    ];
    let is_new_tab = method == "Target.attachedToTarget" && session.is_none();
    !is_new_tab && !OURS.iter().any(|start| method.starts_with(start))
}
