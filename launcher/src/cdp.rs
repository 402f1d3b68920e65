//! The launcher's end of Chrome's debugging pipe, and its own calls over it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::PipeWriter;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, oneshot};

/// Our calls are numbered from here, far above the daemon's.
pub const FIRST_ID: u64 = 1 << 30;

type CallResult = Result<Value, String>;

pub struct Cdp {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    next_id: Cell<u64>,
    waiting: RefCell<HashMap<u64, oneshot::Sender<CallResult>>>,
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
    pub fn send(&self, session: Option<&str>, method: &str, params: &Value) -> u64 {
        tracing::debug!("launcher: {method}");
        let id = self.next_id.replace(self.next_id.get() + 1);
        let mut message = json!({"id": id, "method": method, "params": params});
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        self.write(message.to_string().into_bytes());
        id
    }

    /// Sends a command at once; the future is its answer. The caller sets the deadline.
    pub fn call(
        &self,
        session: Option<&str>,
        method: &str,
        params: &Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let (sender, answer) = oneshot::channel();
        let id = self.send(session, method, params);
        let mut waiting = self.waiting.borrow_mut();
        waiting.retain(|_, sender| !sender.is_closed());
        waiting.insert(id, sender);
        async {
            answer
                .await
                .context("Chrome has gone")?
                .map_err(|why| anyhow!("Chrome answered: {why}"))
        }
    }

    /// Calls a method that runs JavaScript, for its value.
    pub fn run(
        &self,
        session: &str,
        method: &str,
        mut params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        params["returnByValue"] = true.into();
        params["awaitPromise"] = true.into();
        let answer = self.call(Some(session), method, &params);
        async {
            let mut answer = answer.await?;
            match answer.get("exceptionDetails") {
                Some(thrown) => Err(anyhow!(
                    "a script failed: {}",
                    thrown["exception"]["description"]
                )),
                None => Ok(answer["result"]["value"].take()),
            }
        }
    }

    /// Hands Chrome's answer to the call that waits for it.
    pub fn answered(&self, id: u64, message: &[u8]) {
        #[derive(Deserialize)]
        struct Response {
            result: Option<Value>,
            #[serde(default)]
            error: Value,
        }
        let Some(sender) = self.waiting.borrow_mut().remove(&id) else {
            return;
        };
        let response =
            serde_json::from_slice::<Response>(message).map_err(|error| error.to_string());
        let _ = sender
            .send(response.and_then(|it| it.result.ok_or_else(|| it.error["message"].to_string())));
    }
}
