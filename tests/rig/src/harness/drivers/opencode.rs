//! OpenCode, through the API of `opencode serve` or as `opencode run`.

use std::io::{BufRead, BufReader};
use std::process::Command;
use std::sync::Arc;
use std::thread;

use aus_core::os::files;
use serde_json::{Value, json};

use super::{Driver, Host, Launch, word};
use crate::tools;

pub struct OpenCode;

impl Driver for OpenCode {
    fn program(&self) -> String {
        let architecture = tools::architecture("x64");
        format!("clients/node_modules/opencode-linux-{architecture}/bin/opencode")
    }

    fn configure(&self, launch: &Launch, command: &mut Command, url: &str, _: &str) {
        let model = json!({"modalities": {"input": launch.modalities(), "output": ["text"]}});
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": url, "apiKey": "dummy"},
            "models": {"m": model},
        });
        let mut config = json!({"model": "mock/m", "provider": {"mock": provider}});
        if launch.attached {
            config["plugin"] = json!([launch.adapter().join("index.js")]);
        }
        // With these it believes that it has the package which it would try to download at each start.
        let folder = launch.sandbox.home().join(".config/opencode");
        let lock = json!({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}});
        files::private_dir(&folder.join("node_modules")).unwrap();
        files::write_json(&folder.join("package-lock.json"), &lock).unwrap();
        command
            .env("OPENCODE_CONFIG_CONTENT", config.to_string())
            .env("OPENCODE_DISABLE_MODELS_FETCH", "1")
            .env("OPENCODE_DISABLE_AUTOUPDATE", "1")
            .env("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1")
            .env("npm_config_offline", "true")
            .args(if launch.attended {
                &["serve", "--hostname", "127.0.0.1", "--port", "0"][..]
            } else {
                &["run"]
            })
            .args(&launch.arguments);
    }

    fn connect(&self, host: &Arc<Host>) {
        let events = ureq::get(format!("http://{}/event", host.address()));
        let events = events.config().proxy(None).build().call().unwrap();
        let host = host.clone();
        thread::spawn(move || {
            let lines = BufReader::new(events.into_body().into_reader()).lines();
            for line in lines.map_while(Result::ok) {
                host.observe(line.trim_start_matches("data: "));
            }
        });
    }

    fn open(&self, host: &Host, session: String, is_resumed: bool) -> String {
        if is_resumed {
            return session;
        }
        word(&host.post("session", &json!({"title": "Test"}))["id"]).to_owned()
    }

    fn prompt(&self, host: &Host, session: &str, text: &str, _: bool) {
        let prompt = json!({"parts": [{"type": "text", "text": text}]});
        host.post(&format!("session/{session}/prompt_async"), &prompt);
    }

    fn interrupt(&self, host: &Host, session: &str) {
        host.post(&format!("session/{session}/abort"), &json!({}));
    }

    fn observe(&self, host: &Host, message: &Value) {
        let event = &message["properties"];
        if message["type"] == "session.idle" {
            host.end_turn(word(&event["sessionID"]));
        } else if message["type"] == "tui.toast.show" {
            host.show(word(&event["message"]));
        } else if message["type"] == "permission.asked" {
            let allowed = host.ask(format!(
                "{} {}",
                word(&event["permission"]),
                event["patterns"]
            ));
            let reply = json!({"reply": if allowed { "once" } else { "reject" }});
            host.post(&format!("permission/{}/reply", word(&event["id"])), &reply);
        }
    }

    fn shell(&self, command: &str) -> (&'static str, Value) {
        (
            "bash",
            json!({"command": command, "description": "Run a command"}),
        )
    }
}
