//! The way back to the client: replies, notifications, and the requests that a call waits on.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use aus_core::os::budget::Cancel;
use aus_core::tools::Reply;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::outgoing::{Outgoing, ToolResult};
use super::protocol::Peer;
use super::rpc::Failure;

#[derive(Clone)]
pub struct Client {
    outbox: UnboundedSender<Outgoing>,
    /// Our open requests. Each has the id of the call that makes it.
    requests: Arc<Mutex<HashMap<Value, mpsc::Sender<Value>>>>,
}

impl Client {
    /// The client, and the messages for it, which end when its last clone is dropped.
    pub fn new() -> (Self, UnboundedReceiver<Outgoing>) {
        let (outbox, messages) = unbounded_channel();
        let requests = Arc::default();
        (Self { outbox, requests }, messages)
    }

    pub fn reply(&self, id: &Value, result: Result<Value, Failure>) {
        self.send(match result {
            Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            Err(failure) => json!({"jsonrpc": "2.0", "id": id, "error": failure.to_json()}),
        });
    }

    pub fn tool_result(&self, id: Value, reply: Reply, peer: Peer) {
        let rest = peer.complete(json!({"isError": reply.is_error}));
        let _ = self.outbox.send(Outgoing::ToolResult {
            jsonrpc: "2.0",
            id,
            result: ToolResult { reply, rest },
        });
    }

    pub fn notify(&self, method: &str, params: &Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Makes a request for a call, and waits for as long as it takes. The result is null after an error or a cancellation.
    pub fn request(&self, call: &Value, cancel: &Cancel, method: &str, params: &Value) -> Value {
        let (asker, answer) = mpsc::channel();
        self.requests().insert(call.clone(), asker);
        // A cancellation from now on withdraws the request; an earlier one found none.
        if cancel.is_cancelled() {
            self.answered(call, Value::Null);
        } else {
            self.send(json!({"jsonrpc": "2.0", "id": call, "method": method, "params": params}));
        }
        answer.recv().unwrap_or_default()
    }

    pub fn answered(&self, call: &Value, result: Value) {
        if let Some(asker) = self.requests().remove(call) {
            let _ = asker.send(result);
        }
    }

    /// Ends the call's open request, if it has one, and tells the client to take its question down.
    pub fn withdraw(&self, call: &Value) {
        if self.requests().remove(call).is_some() {
            self.notify("notifications/cancelled", &json!({"requestId": call}));
        }
    }

    fn send(&self, message: Value) {
        let _ = self.outbox.send(Outgoing::Json(message));
    }

    fn requests(&self) -> MutexGuard<'_, HashMap<Value, mpsc::Sender<Value>>> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
