//! Open Computer Use as a child process, and the little of MCP that it needs.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::os::budget::Budget;
use crate::os::channel::{self, Channel};
use crate::os::process::Process;
use crate::os::{command, env};

/// How many lines that are not the answer may come before it.
const MAX_STRAY_LINES: usize = 256;
/// How long a sidecar has to put windows back and exit.
const GRACE: Duration = Duration::from_millis(250);

#[derive(Debug, Deserialize)]
pub struct Tool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default, rename = "inputSchema")]
    pub schema: Value,
}

/// What a tool gave back.
#[derive(Debug)]
pub struct ToolResult {
    pub text: String,
    pub screenshot: Option<Vec<u8>>,
    pub is_error: bool,
}

#[derive(Debug)]
pub struct Sidecar {
    // Dropped in this order: the end of its input asks the sidecar to exit, and then the group is ended.
    channel: Channel,
    group: Group,
    last_id: u64,
    pub version: String,
    pub tools: Vec<Tool>,
}

/// The sidecar with the environment that it needs, and without the switch that lets it move the real pointer.
pub fn command(program: &Path) -> Command {
    let mut command = command::clean(program, &["AT_SPI_BUS_ADDRESS"]);
    command.env("OPEN_COMPUTER_USE_ALLOW_GLOBAL_POINTER_FALLBACKS", "0");
    if cfg!(target_os = "linux") {
        // It runs the first `python3` it finds, and only the system's has the accessibility bindings.
        command.env(
            "PATH",
            format!(
                "/usr/bin:{}",
                env::text("PATH").as_deref().unwrap_or("/bin")
            ),
        );
    }
    command
}

impl Sidecar {
    pub fn start(program: &Path, budget: &Budget) -> Result<Self> {
        #[derive(Deserialize)]
        struct Listed {
            tools: Vec<Tool>,
        }
        let mut command = command(program);
        // Its stderr would land in a harness's log, and may quote a window.
        command
            .arg("mcp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut group = Group(command::detach(&mut command)?);
        let (input, output) = group
            .0
            .stdout
            .take()
            .zip(group.0.stdin.take())
            .context("the sidecar has no pipes")?;
        let channel = Channel::new(input.into(), output.into())?;
        let mut sidecar = Self {
            channel,
            group,
            last_id: 0,
            version: String::new(),
            tools: Vec::new(),
        };
        let client = json!({"name": "aus", "version": env!("CARGO_PKG_VERSION")});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let welcome = sidecar
            .request::<Value>("initialize", &hello, budget)?
            .map_err(anyhow::Error::msg)?;
        sidecar.version = welcome["serverInfo"]["version"]
            .as_str()
            .unwrap_or_default()
            .into();
        sidecar.notify("notifications/initialized", budget)?;
        sidecar.tools = sidecar
            .request::<Listed>("tools/list", &json!({}), budget)?
            .map_err(anyhow::Error::msg)?
            .tools;
        Ok(sidecar)
    }

    /// `None` once it has ended.
    pub fn process(&self) -> Option<Process> {
        Process::of(self.group.0.id())
    }

    /// After an `Err` the sidecar's state is unknown, and it must be dropped.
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
        Ok(
            match self.request::<Called>(
                "tools/call",
                &json!({"name": tool, "arguments": arguments}),
                budget,
            )? {
                Ok(Called { content, is_error }) => ToolResult {
                    text: content
                        .iter()
                        .filter_map(|block| block.text.as_deref())
                        .collect::<Vec<_>>()
                        .join("\n"),
                    screenshot: content
                        .iter()
                        .find_map(|block| BASE64_STANDARD.decode(block.data.as_ref()?).ok()),
                    is_error,
                },
                Err(text) => ToolResult {
                    text,
                    screenshot: None,
                    is_error: true,
                },
            },
        )
    }

    pub fn notify(&mut self, method: &str, budget: &Budget) -> Result<()> {
        Ok(self
            .channel
            .send(&json!({"jsonrpc": "2.0", "method": method}), budget)?)
    }

    /// The result, or the message of the sidecar's own refusal.
    fn request<T: DeserializeOwned>(
        &mut self,
        method: &str,
        params: &Value,
        budget: &Budget,
    ) -> Result<Result<T, String>> {
        self.last_id += 1;
        self.channel.send(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
            budget,
        )?;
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

/// The sidecar and the helpers that it starts.
#[derive(Debug)]
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(process) = Process::of(self.0.id()) {
            let _ = process.wait_exit(&Budget::of(GRACE));
        }
        // Until the child is reaped, its PID cannot name another group.
        kill_group(self.0.id());
        let _ = self.0.wait();
    }
}

pub fn kill_group(leader: u32) {
    if let Ok(leader @ 2..) = i32::try_from(leader) {
        let _ = killpg(Pid::from_raw(leader), Signal::SIGKILL);
    }
}
