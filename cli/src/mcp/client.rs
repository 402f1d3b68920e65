//! The way back to the client: replies, and the approval question that the Pi and DSH adapters put to the person.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use aus_core::os::budget::Cancel;
use aus_core::policy::approval::{Approver, Consent};
use aus_core::tools::Reply;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::wire::{Failure, Outgoing};

#[derive(Clone)]
pub struct Client {
    outbox: UnboundedSender<Outgoing>,
    /// The open questions. Each has the id of the call that asks it.
    questions: Arc<Mutex<HashMap<Value, mpsc::Sender<Consent>>>>,
}

impl Client {
    /// The client, and the messages for it, which end when its last clone is dropped.
    pub fn new() -> (Self, UnboundedReceiver<Outgoing>) {
        let (outbox, messages) = unbounded_channel();
        (
            Self {
                outbox,
                questions: Arc::default(),
            },
            messages,
        )
    }

    pub fn reply(&self, id: &Value, result: Result<Value, Failure>) {
        let mut message = json!({"jsonrpc": "2.0", "id": id});
        match result {
            Ok(result) => message["result"] = result,
            Err(failure) => {
                message["error"] = json!({"code": failure.code(), "message": failure.to_string()});
            }
        }
        self.send(message);
    }

    pub fn tool_result(&self, id: &Value, result: Reply) {
        let _ = self.outbox.send(Outgoing::ToolResult {
            jsonrpc: "2.0",
            id: id.clone(),
            result,
        });
    }

    /// Ends the call's open question, if it has one. Anything but a known answer is a no.
    pub fn answered(&self, call: &Value, result: Value) {
        if let Some(asker) = self.questions().remove(call) {
            let _ = asker.send(serde_json::from_value(result).unwrap_or(Consent::No));
        }
    }

    fn send(&self, message: Value) {
        let _ = self.outbox.send(Outgoing::Json(message));
    }

    fn questions(&self) -> MutexGuard<'_, HashMap<Value, mpsc::Sender<Consent>>> {
        self.questions
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// Asks through the adapter, and waits for as long as the person takes or until the call is cancelled.
pub struct AskAdapter<'a> {
    pub client: &'a Client,
    pub call: &'a Value,
    pub cancel: &'a Cancel,
}

impl Approver for AskAdapter<'_> {
    fn ask(&self, question: &str) -> Consent {
        let (asker, answer) = mpsc::channel();
        self.client.questions().insert(self.call.clone(), asker);
        // A cancellation from now on ends the question; an earlier one found none to end.
        if self.cancel.is_cancelled() {
            self.client.answered(self.call, Value::Null);
        } else {
            let params = json!({"question": question});
            self.client.send(json!({"jsonrpc": "2.0", "id": self.call, "method": "aus/approve", "params": params}));
        }
        answer.recv().unwrap_or(Consent::No)
    }
}
