//! Claude Code, over stream-json.

use std::process::Command;

use aus_core::os::ids;
use aus_shims::claude::TOOL_PREFIX;
use serde_json::{Value, json};

use super::{Driver, EVERYDAY, Host, Launch, word};
use crate::tools;

pub struct Claude;

impl Driver for Claude {
    fn program(&self) -> String {
        let architecture = tools::architecture("x64");
        format!("main/node_modules/@anthropic-ai/claude-code-linux-{architecture}/claude")
    }

    fn configure(&self, launch: &Launch, command: &mut Command, url: &str, session: &str) {
        command
            .env("ANTHROPIC_BASE_URL", url)
            .env("ANTHROPIC_API_KEY", "dummy")
            .env("CLAUDE_CODE_MAX_RETRIES", "0");
        if !launch.in_terminal {
            command
                .args(["-p", "--verbose", "--input-format", "stream-json"])
                .args(["--output-format", "stream-json"]);
            if launch.attended {
                command.args(["--permission-prompt-tool", "stdio"]);
            }
        }
        command
            .args(["--permission-mode", "default"])
            .args(["--allowedTools", "Bash", "Agent"])
            .args(EVERYDAY.map(|tool| self.tool(tool)));
        let option = match launch.resumed {
            Some(_) => "--resume",
            None => "--session-id",
        };
        command.args([option, session]);
        if launch.attached {
            command
                .arg("--plugin-dir")
                .arg(launch.adapter().join("aus"));
        }
        command.args(&launch.arguments);
    }

    fn stays_when_unattended(&self) -> bool {
        true
    }

    fn prompt(&self, host: &Host, _: &str, text: &str, _: bool) {
        host.write(&json!({"type": "user", "message": {"role": "user", "content": text}}));
    }

    fn interrupt(&self, host: &Host, _: &str) {
        let (id, request) = (ids::token().unwrap(), json!({"subtype": "interrupt"}));
        host.write(&json!({"type": "control_request", "request_id": id, "request": request}));
    }

    fn observe(&self, host: &Host, message: &Value) {
        let request = &message["request"];
        let response = if request["subtype"] == "can_use_tool" {
            let question = format!("{} {}", word(&request["tool_name"]), request["input"]);
            if host.ask(question) {
                json!({"behavior": "allow", "updatedInput": request["input"]})
            } else {
                json!({"behavior": "deny", "message": "The user declined."})
            }
        } else if request["subtype"] == "elicitation" {
            host.elicit(word(&request["message"]))
        } else {
            if message["type"] == "result" {
                host.end_turn("");
            } else if message["type"] == "system" && message["content"].is_string() {
                host.show(word(&message["content"]));
            }
            return;
        };
        let response = json!({"subtype": "success", "request_id": message["request_id"], "response": response});
        host.write(&json!({"type": "control_response", "response": response}));
    }

    fn tool(&self, name: &str) -> String {
        let name = name.replace("agent_browser_auth_open", "agent_upgrade_auth_open");
        format!("{TOOL_PREFIX}{name}")
    }

    fn shell(&self, command: &str) -> (&'static str, Value) {
        (
            "Bash",
            json!({"command": command, "description": "Run a command"}),
        )
    }
}
