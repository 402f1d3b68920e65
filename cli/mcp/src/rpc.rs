//! JSON-RPC, one message a line.

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

/// The longest message that is read. No model writes a tool call of a tenth of this.
const MAX_LINE: u64 = 8 << 20;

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
    #[error(
        "The message is not one JSON-RPC request, notification or response. Batches are not served."
    )]
    NotRpc,
    #[error("Method not found.")]
    UnknownMethod,
    #[error("{0}")]
    BadParams(String),
    #[error("{0}")]
    Busy(String),
    #[error("Unsupported protocol version.")]
    Revision {
        requested: Value,
        supported: &'static [&'static str],
    },
}

impl Failure {
    /// The `error` member of a response.
    pub fn to_json(&self) -> Value {
        let code = match self {
            Self::NotJson(_) => -32700,
            Self::TooLong | Self::NotRpc => -32600,
            Self::UnknownMethod => -32601,
            Self::BadParams(_) => -32602,
            Self::Busy(_) => -32603,
            Self::Revision { .. } => -32022,
        };
        let mut error = json!({"code": code, "message": self.to_string()});
        if let Self::Revision {
            requested,
            supported,
        } = self
        {
            error["data"] = json!({"requested": requested, "supported": supported});
        }
        error
    }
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
