//! A client of `aus serve`, on stdio.

use std::collections::HashMap;
use std::process::{Child, Command, ExitStatus, Stdio};

use aus_core::os::budget::Budget;
use aus_core::os::channel::Channel;
use aus_core::os::process::Process;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::{PATIENCE, Sandbox};

/// The result of a tool call.
#[derive(Debug)]
pub struct Reply {
    pub text: String,
    /// Each image's MIME type and bytes.
    pub images: Vec<(String, Vec<u8>)>,
    pub is_error: bool,
}

impl Reply {
    /// The text of a call that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(!self.is_error, "the call failed: {}", self.text);
        self.text
    }

    /// The text of a call that must have failed.
    #[track_caller]
    pub fn error(self) -> String {
        assert!(self.is_error, "the call succeeded: {}", self.text);
        self.text
    }
}

pub struct Mcp {
    child: Child,
    channel: Option<Channel>,
    last_id: u64,
    responses: HashMap<u64, Value>,
    /// The result of `initialize`.
    pub server: Value,
    /// What the server sent of its own accord, in order: notifications and requests.
    pub received: Vec<Value>,
    /// The result with which the server's requests are answered; with `None` they are left waiting.
    pub answer: Option<Value>,
}

impl Mcp {
    /// `aus serve`, for any MCP client.
    pub fn start(sandbox: &Sandbox) -> Self {
        Self::spawn(&mut sandbox.aus(&["serve"]))
    }

    /// Starts a server and shakes hands with it, as a client whose person approves whatever they are asked.
    pub fn spawn(command: &mut Command) -> Self {
        let mut mcp = Self::spawn_with(command, &json!({"elicitation": {}}));
        mcp.answer = Some(json!({"action": "accept", "content": {}}));
        mcp
    }

    /// Starts a server and shakes hands with it, declaring these client capabilities.
    pub fn spawn_with(command: &mut Command, capabilities: &Value) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let channel = Channel::new(
            child.stdout.take().unwrap().into(),
            child.stdin.take().unwrap().into(),
        )
        .unwrap();
        let mut mcp = Self {
            child,
            channel: Some(channel),
            last_id: 0,
            responses: HashMap::new(),
            server: Value::Null,
            received: Vec::new(),
            answer: None,
        };
        let client = json!({"name": "aus-rig", "version": "0"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client});
        mcp.server = mcp.request("initialize", &hello)["result"].take();
        mcp.notify("notifications/initialized", &json!({}));
        mcp
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn process(&self) -> Process {
        Process::of(self.pid()).expect("the server runs")
    }

    /// The tools on offer.
    pub fn list(&mut self) -> Vec<Value> {
        serde_json::from_value(self.request("tools/list", &json!({}))["result"]["tools"].take())
            .unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.send(tool, arguments);
        self.wait(id)
    }

    /// Starts a call and returns its id.
    pub fn send(&mut self, tool: &str, arguments: Value) -> u64 {
        let mut params = json!({"name": tool});
        params["arguments"] = arguments;
        self.send_request("tools/call", &params)
    }

    /// Waits for the result of a call.
    #[track_caller]
    pub fn wait(&mut self, id: u64) -> Reply {
        let response = self.response(id);
        let Some(blocks) = response["result"]["content"].as_array() else {
            panic!("not a tool result: {response}")
        };
        let image = |block: &Value| {
            Some((
                block["mimeType"].as_str()?.to_owned(),
                BASE64_STANDARD.decode(block["data"].as_str()?).unwrap(),
            ))
        };
        Reply {
            text: blocks
                .iter()
                .filter_map(|block| block["text"].as_str())
                .collect::<Vec<_>>()
                .join("\n"),
            images: blocks.iter().filter_map(image).collect(),
            is_error: response["result"]["isError"] == true,
        }
    }

    pub fn cancel(&mut self, id: u64) {
        self.notify("notifications/cancelled", &json!({"requestId": id}));
    }

    /// Any request; returns the whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: &Value) -> Value {
        let id = self.send_request(method, params);
        self.response(id)
    }

    pub fn send_request(&mut self, method: &str, params: &Value) -> u64 {
        self.last_id += 1;
        self.write(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        );
        self.last_id
    }

    pub fn notify(&mut self, method: &str, params: &Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    pub fn write(&mut self, message: &Value) {
        self.channel
            .as_mut()
            .expect("stdin is open")
            .send(message, &Budget::of(PATIENCE))
            .unwrap();
    }

    /// Waits for the whole response to a request.
    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        let budget = Budget::of(PATIENCE);
        loop {
            if let Some(response) = self.responses.remove(&id) {
                return response;
            }
            let message: Value = self
                .channel
                .as_mut()
                .expect("stdin is open")
                .receive(&budget)
                .expect("a response");
            if let (None, Some(id)) = (message.get("method"), message["id"].as_u64()) {
                self.responses.insert(id, message);
                continue;
            }
            if let (Some(_), Some(id), Some(result)) =
                (message.get("method"), message.get("id"), &self.answer)
            {
                self.write(&json!({"jsonrpc": "2.0", "id": id, "result": result}));
            }
            self.received.push(message);
        }
    }

    /// Hangs up, as a harness does when it exits or disables the server.
    pub fn close_stdin(&mut self) {
        self.channel = None;
    }

    pub fn wait_exit(&mut self) -> ExitStatus {
        if let Some(process) = Process::of(self.pid()) {
            process
                .wait_exit(&Budget::of(PATIENCE))
                .expect("the server exits");
        }
        self.child.wait().unwrap()
    }

    /// Sends SIGKILL to the server alone.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        self.kill();
    }
}
