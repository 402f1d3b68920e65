//! The part of MCP that the server speaks: JSON-RPC, one message a line.

use std::path::PathBuf;

use aus_core::tools::{Reply, Spec};
use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

/// The longest message that is read. No model writes a tool call of a tenth of this.
const MAX_LINE: u64 = 8 << 20;
/// The revisions of MCP that are served, newest first. They do not differ in what is used here.
const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

#[derive(Debug)]
pub enum Message {
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
    Response {
        id: Value,
        result: Value,
    },
    Invalid {
        id: Value,
        failure: Failure,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("The message is not JSON: {0}.")]
    NotJson(serde_json::Error),
    #[error("The message is longer than {} MB.", MAX_LINE >> 20)]
    TooLong,
    #[error("The message is not one JSON-RPC request, notification or response.")]
    NotRpc,
    #[error("Method not found.")]
    UnknownMethod,
    #[error("{0}")]
    BadParams(String),
    #[error("{0}")]
    Busy(String),
}

impl Failure {
    pub fn code(&self) -> i32 {
        match self {
            Self::NotJson(_) => -32700,
            Self::TooLong | Self::NotRpc => -32600,
            Self::UnknownMethod => -32601,
            Self::BadParams(_) => -32602,
            Self::Busy(_) => -32603,
        }
    }
}

#[derive(Debug, Deserialize)]
pub struct ToolCall {
    pub name: String,
    pub arguments: Option<Value>,
    #[serde(rename = "_meta")]
    pub meta: Option<Meta>,
}

#[derive(Debug, Deserialize)]
pub struct Meta {
    #[serde(rename = "aus/caller")]
    pub caller: Option<aus_shims::adapter::Caller>,
    #[serde(rename = "aus/project")]
    pub project: Option<PathBuf>,
}

/// The next message; `None` at the end of the input.
pub async fn read(input: &mut (impl AsyncBufRead + Unpin)) -> Option<Message> {
    let mut too_long = false;
    loop {
        let mut line = Vec::new();
        let length = (&mut *input)
            .take(MAX_LINE)
            .read_until(b'\n', &mut line)
            .await
            .ok()
            .filter(|&read| read > 0)?;
        if length as u64 == MAX_LINE && !line.ends_with(b"\n") {
            too_long = true;
        } else if too_long {
            return Some(Message::Invalid {
                id: Value::Null,
                failure: Failure::TooLong,
            });
        } else if !line.trim_ascii().is_empty() {
            return Some(parse(&line));
        }
    }
}

fn parse(line: &[u8]) -> Message {
    let mut message = match serde_json::from_slice(line) {
        Ok(Value::Object(message)) => message,
        Ok(_) => {
            return Message::Invalid {
                id: Value::Null,
                failure: Failure::NotRpc,
            };
        }
        Err(error) => {
            return Message::Invalid {
                id: id_of(line),
                failure: Failure::NotJson(error),
            };
        }
    };
    let params = message.remove("params").unwrap_or_default();
    match (message.remove("id"), message.remove("method")) {
        (Some(id), Some(Value::String(method))) => Message::Request { id, method, params },
        (None, Some(Value::String(method))) => Message::Notification { method, params },
        (Some(id), None) if message.contains_key("result") || message.contains_key("error") => {
            Message::Response {
                id,
                result: message.remove("result").unwrap_or_default(),
            }
        }
        (id, _) => Message::Invalid {
            id: id.unwrap_or_default(),
            failure: Failure::NotRpc,
        },
    }
}

/// The id of a request whose arguments cannot be read (too deep, or half a surrogate pair), so that it gets its answer.
fn id_of(line: &[u8]) -> Value {
    #[derive(Deserialize)]
    struct Envelope {
        id: Value,
    }
    serde_json::from_slice(line)
        .map(|Envelope { id }| id)
        .unwrap_or_default()
}

pub fn initialized(params: &Value) -> Value {
    let version = VERSIONS
        .into_iter()
        .find(|&known| params["protocolVersion"] == known)
        .unwrap_or(VERSIONS[0]);
    json!({
        "protocolVersion": version,
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "aus", "version": env!("CARGO_PKG_VERSION")},
    })
}

pub fn tool_list(specs: &[Spec]) -> Value {
    let tool = |spec: &Spec| {
        let mut tool =
            json!({"name": spec.name, "description": spec.description, "inputSchema": spec.schema});
        if spec.read_only {
            tool["annotations"] = json!({"readOnlyHint": true});
        }
        tool
    };
    json!({"tools": specs.iter().map(tool).collect::<Value>()})
}

/// A message for the client.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Outgoing {
    Json(Value),
    /// Kept as it is until it is written, so that a screenshot is encoded straight into the pipe.
    ToolResult {
        jsonrpc: &'static str,
        id: Value,
        #[serde(serialize_with = "tool_result")]
        result: Reply,
    },
}

/// A tool's result. It has no `structuredContent`, beside which Claude Code drops the text.
fn tool_result<S: Serializer>(reply: &Reply, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(
        tag = "type",
        rename_all = "lowercase",
        rename_all_fields = "camelCase"
    )]
    enum Block<'a> {
        Text {
            text: &'a str,
        },
        Image {
            mime_type: &'a str,
            #[serde(serialize_with = "encoded")]
            data: &'a [u8],
        },
    }
    let images = reply.images.iter().map(|image| Block::Image {
        mime_type: image.mime,
        data: &image.bytes,
    });
    let content: Vec<_> = std::iter::once(Block::Text { text: &reply.text })
        .chain(images)
        .collect();
    let mut result = serializer.serialize_map(Some(2))?;
    result.serialize_entry("isError", &reply.is_error)?;
    result.serialize_entry("content", &content)?;
    result.end()
}

fn encoded<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&Base64Display::new(bytes, &BASE64_STANDARD))
}
