//! An MCP client for a server on a child's stdio: the handshake, the list of tools, and calls.

use std::process::Child;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::os::budget::Budget;
use crate::os::channel::{self, Channel};

/// How many lines that are not the answer may come before it.
const MAX_STRAY_LINES: usize = 256;

/// A tool that a server offers.
#[derive(Debug, Deserialize)]
pub struct Tool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default, rename = "inputSchema")]
    pub schema: Value,
}

impl Tool {
    pub fn takes(&self, argument: &str) -> bool {
        self.schema["properties"].get(argument).is_some()
    }
}

#[derive(Debug)]
pub struct ToolResult {
    pub text: String,
    pub image: Option<Vec<u8>>,
    pub is_error: bool,
}

/// Dropping it closes the server's input, which asks the server to exit.
#[derive(Debug)]
pub struct Client {
    channel: Channel,
    last_id: u64,
    pub server_version: String,
    pub tools: Vec<Tool>,
}

impl Client {
    /// Takes the child's piped stdin and stdout, greets it and lists its tools.
    pub fn connect(server: &mut Child, budget: &Budget) -> Result<Self> {
        #[derive(Deserialize)]
        struct Listed {
            tools: Vec<Tool>,
        }
        let pipes = server.stdout.take().zip(server.stdin.take());
        let (input, output) = pipes.context("the server has no pipes")?;
        let mut client = Self {
            channel: Channel::new(input.into(), output.into())?,
            last_id: 0,
            server_version: String::new(),
            tools: Vec::new(),
        };
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "aus", "version": env!("CARGO_PKG_VERSION")},
        });
        let welcome: Value = client
            .request("initialize", &hello, budget)?
            .map_err(anyhow::Error::msg)?;
        let version = welcome["serverInfo"]["version"].as_str();
        client.server_version = version.unwrap_or_default().into();
        client.notify("notifications/initialized", budget)?;
        let listed: Listed = client
            .request("tools/list", &json!({}), budget)?
            .map_err(anyhow::Error::msg)?;
        client.tools = listed.tools;
        Ok(client)
    }

    /// After an `Err` the server's state is unknown, and the client must be dropped.
    pub fn call(
        &mut self,
        tool: &str,
        arguments: &Map<String, Value>,
        budget: &Budget,
    ) -> Result<ToolResult> {
        #[derive(Deserialize)]
        struct Block {
            text: Option<String>,
            data: Option<String>,
        }
        #[derive(Deserialize)]
        struct Called {
            content: Vec<Block>,
            #[serde(default, rename = "isError")]
            is_error: bool,
        }
        let params = json!({"name": tool, "arguments": arguments});
        let Called { content, is_error } = match self.request("tools/call", &params, budget)? {
            Ok(called) => called,
            Err(text) => {
                return Ok(ToolResult {
                    text,
                    image: None,
                    is_error: true,
                });
            }
        };
        let texts: Vec<_> = content.iter().filter_map(|it| it.text.as_deref()).collect();
        let image = content
            .iter()
            .find_map(|block| BASE64_STANDARD.decode(block.data.as_ref()?).ok());
        Ok(ToolResult {
            text: texts.join("\n"),
            image,
            is_error,
        })
    }

    pub fn notify(&mut self, method: &str, budget: &Budget) -> Result<()> {
        let message = json!({"jsonrpc": "2.0", "method": method});
        Ok(self.channel.send(&message, budget)?)
    }

    /// The result, or the message of the server's own refusal.
    fn request<T: DeserializeOwned>(
        &mut self,
        method: &str,
        params: &Value,
        budget: &Budget,
    ) -> Result<Result<T, String>> {
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.channel.send(&request, budget)?;
        for _ in 0..=MAX_STRAY_LINES {
            let mut message: Value = match self.channel.receive(budget) {
                Err(channel::Error::Json(_)) => continue,
                received => received?,
            };
            if message["id"] != self.last_id || message.get("method").is_some() {
                continue;
            }
            if let Some(refusal) = message["error"]["message"].as_str() {
                return Ok(Err(refusal.to_owned()));
            }
            // The parser's own message would quote the result, which no guard has seen yet.
            return serde_json::from_value(message["result"].take())
                .ok()
                .map(Ok)
                .context("its answer was not MCP");
        }
        bail!("it sent over {MAX_STRAY_LINES} lines that were not an answer")
    }
}
