//! The launcher's end of Chrome's debugging pipe, and its own calls over it.

pub mod events;
pub mod runtime;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::PipeWriter;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use regex::bytes::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, oneshot};

use self::runtime::Evaluated;

/// Our calls are numbered from here, far above the daemon's.
pub const FIRST_ID: u64 = 1 << 30;

/// Chrome's name for a connection to one tab, or to one frame that has a process of its own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionId(String);

pub struct Cdp {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    next_id: Cell<u64>,
    waiting: RefCell<HashMap<u64, oneshot::Sender<Vec<u8>>>>,
}

impl Cdp {
    pub fn new(to_chrome: PipeWriter) -> Result<Self> {
        let mut pipe = pipe::Sender::from_owned_fd(to_chrome.into())?;
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        tokio::task::spawn_local(async move {
            while let Some(message) = queue.recv().await
                && pipe.write_all(&message).await.is_ok()
            {}
        });
        Ok(Self {
            outgoing,
            next_id: Cell::new(FIRST_ID),
            waiting: RefCell::default(),
        })
    }

    pub fn write(&self, mut message: Vec<u8>) {
        message.push(0);
        let _ = self.outgoing.send(message);
    }

    /// Sends a command whose answer does not matter, and returns its number.
    pub fn send(&self, session: Option<&SessionId>, method: &str, params: &Value) -> u64 {
        tracing::debug!("launcher: {method}");
        let id = self.next_id.replace(self.next_id.get() + 1);
        let mut message = json!({"id": id, "method": method, "params": params});
        if let Some(session) = session {
            message["sessionId"] = json!(session);
        }
        self.write(message.to_string().into_bytes());
        id
    }

    /// Sends a command at once; the future is its answer. The caller sets the deadline.
    pub fn call_for<T: DeserializeOwned>(
        &self,
        session: Option<&SessionId>,
        method: &str,
        params: &Value,
    ) -> impl Future<Output = Result<T>> + use<T> {
        #[derive(Deserialize)]
        struct Response<T> {
            result: Option<T>,
            #[serde(default)]
            error: Value,
        }
        let (sender, answer) = oneshot::channel();
        let id = self.send(session, method, params);
        let mut waiting = self.waiting.borrow_mut();
        waiting.retain(|_, sender| !sender.is_closed());
        waiting.insert(id, sender);
        async {
            let Response { result, error } = from_json(&answer.await.context("Chrome has gone")?)?;
            result.ok_or_else(|| anyhow!("Chrome answered: {}", error["message"]))
        }
    }

    pub fn call(
        &self,
        session: Option<&SessionId>,
        method: &str,
        params: &Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        self.call_for(session, method, params)
    }

    /// Calls a method that runs JavaScript. The inner error is what the script threw.
    pub fn run(
        &self,
        session: &SessionId,
        method: &str,
        mut params: Value,
    ) -> impl Future<Output = Result<Result<Value, String>>> + use<> {
        params["returnByValue"] = true.into();
        params["awaitPromise"] = true.into();
        let answer = self.call_for::<Evaluated>(Some(session), method, &params);
        async { Ok(answer.await?.into_value()) }
    }

    /// The value of an expression of our own, which must not throw.
    pub async fn evaluate(&self, session: &SessionId, expression: &str) -> Result<Value> {
        let answer = self
            .run(
                session,
                "Runtime.evaluate",
                json!({"expression": expression}),
            )
            .await?;
        answer.map_err(|thrown| anyhow!("a script failed: {thrown}"))
    }

    /// Hands Chrome's answer to the call that waits for it.
    pub fn answered(&self, id: u64, message: Vec<u8>) {
        if let Some(sender) = self.waiting.borrow_mut().remove(&id) {
            let _ = sender.send(message);
        }
    }
}

/// A page's text may hold half of a surrogate pair. Chrome passes that on, and it is no valid JSON string in Rust.
pub fn from_json<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        let (first, second) = (r"\\ud[89ab][0-9a-f]{2}", r"\\ud[c-f][0-9a-f]{2}");
        Regex::new(&format!(r"(?i-u)\\\\|{first}{second}|({first}|{second})"))
            .expect("the pattern is valid")
    });
    if memchr::memmem::find(json, br"\ud").is_none() {
        return serde_json::from_slice(json);
    }
    let mended = |escape: &Captures| escape.get(1).map_or(&escape[0], |_| br"\ufffd").to_vec();
    serde_json::from_slice(&ESCAPES.replace_all(json, mended))
}

#[cfg(test)]
mod tests {
    #[test]
    fn half_a_pair_is_replaced_and_a_whole_one_is_kept() {
        let text: String = super::from_json(br#""\ud83e\udd80 \ud83e \\ud83e""#).unwrap();
        assert_eq!(text, "🦀 \u{fffd} \\ud83e");
    }
}
