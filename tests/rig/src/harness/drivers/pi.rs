//! Pi, in RPC mode or with `-p`.

use std::process::Command;

use aus_core::os::{files, ids};
use serde_json::{Value, json};

use super::{Driver, Host, Launch, word};

pub struct Pi;

impl Driver for Pi {
    fn program(&self) -> String {
        "main/node_modules/.bin/pi".into()
    }

    fn needs_node(&self) -> bool {
        true
    }

    fn configure(&self, launch: &Launch, command: &mut Command, url: &str, session: &str) {
        let home = launch.sandbox.home();
        let path = home.join(".pi/agent/models.json");
        let mut models: Value = files::read_json(&path).unwrap_or_default();
        let provider = format!("mock-{}", ids::digest(&[url.as_bytes()]));
        let model = json!({"id": "m", "input": launch.modalities()});
        models["providers"][&provider] = json!({"baseUrl": url, "api": "openai-completions", "apiKey": "dummy", "models": [model]});
        files::write_json(&path, &models).unwrap();
        command
            .env("PI_OFFLINE", "1")
            .args(["--provider", &provider, "--model", "m", "--session"])
            .arg(home.join(format!(".pi/{session}.jsonl")));
        if launch.attached {
            command.arg("-e").arg(launch.adapter());
        }
        command.args(&launch.arguments).args(if launch.attended {
            &["--mode", "rpc"][..]
        } else {
            &["-p"]
        });
    }

    fn prompt(&self, host: &Host, _: &str, text: &str, steer: bool) {
        let mut prompt = json!({"type": "prompt", "message": text});
        if steer {
            prompt["streamingBehavior"] = "steer".into();
        }
        host.write(&prompt);
    }

    fn interrupt(&self, host: &Host, _: &str) {
        host.write(&json!({"type": "abort"}));
    }

    fn observe(&self, host: &Host, message: &Value) {
        if message["type"] == "agent_settled" || message["command"] == "new_session" {
            host.end_turn("");
        } else if message["method"] == "notify" {
            host.show(word(&message["message"]));
        } else if message["type"] == "extension_error" {
            host.show(&message.to_string());
        } else if message["method"] == "confirm" {
            let question = format!("{} {}", word(&message["title"]), word(&message["message"]));
            host.write(&json!({"type": "extension_ui_response", "id": message["id"], "confirmed": host.ask(question)}));
        }
    }

    fn shell(&self, command: &str) -> (&'static str, Value) {
        ("bash", json!({"command": command}))
    }
}
