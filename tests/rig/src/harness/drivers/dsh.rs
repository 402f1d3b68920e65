//! DSH, through the API of `dsh web` or in its profile `headless`.

use std::net::TcpStream;
use std::process::Command;
use std::sync::Arc;
use std::{fs, thread};

use aus_core::os::ids;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite;

use super::{Driver, Host, Launch, word};

pub struct Dsh;

fn request(host: &Host, method: &str, payload: &Value) {
    let id = ids::token().unwrap();
    let body = json!({"type": "client-request", "rpcId": id, "method": method, "payload": payload});
    let reply = host.post(&format!("api/{method}"), &body);
    assert_eq!(reply["result"]["ok"], true, "{method}: {reply}");
}

impl Driver for Dsh {
    fn program(&self) -> String {
        "dsh/node_modules/.bin/dsh".into()
    }

    fn needs_node(&self) -> bool {
        true
    }

    fn configure(&self, launch: &Launch, command: &mut Command, url: &str, session: &str) {
        let models = json!([{"id": "deepseek-v4-flash", "inputModalities": launch.modalities()}]);
        let mut rows = vec![json!({"id": "llm-deepseek", "config": {"models": models}})];
        if launch.attached {
            rows.push(
                json!({"insert": [{"id": "aus", "name": launch.adapter().join("index.js")}]}),
            );
        }
        let patch = launch.sandbox.root().join(format!("{session}.yml"));
        fs::write(&patch, Value::from(rows).to_string()).unwrap();
        let profile = if launch.attended { "web" } else { "headless" };
        command
            .env("DEEPSEEK_BASE_URL", url)
            .env("DEEPSEEK_API_KEY", "dummy")
            .env("DSH_TELEMETRY_DISABLED", "1")
            .args(["--profile", profile, "--patch"])
            .arg(patch)
            .args(&launch.arguments);
        if launch.attended {
            command.args(["--no-open", "--host", "127.0.0.1", "--port", "0"]);
        }
    }

    fn connect(&self, host: &Arc<Host>) {
        let address = host.address();
        for feed in ["mux", "host"] {
            let stream = TcpStream::connect(address).unwrap();
            let (mut events, _) =
                tungstenite::client(format!("ws://{address}/api/events.{feed}"), stream).unwrap();
            let host = host.clone();
            thread::spawn(move || {
                while let Ok(frame) = events.read() {
                    host.observe(frame.to_text().unwrap_or_default());
                }
            });
        }
    }

    fn open(&self, host: &Host, session: String, is_resumed: bool) -> String {
        if !is_resumed {
            request(
                host,
                "session.create",
                &json!({"sessionId": session, "cwd": host.project}),
            );
        }
        session
    }

    fn prompt(&self, host: &Host, session: &str, text: &str, steer: bool) {
        let mode = if steer { "steer" } else { "queue" };
        let content = json!([{"type": "text", "text": text}]);
        request(
            host,
            "session.prompt",
            &json!({"sessionId": session, "mode": mode, "content": content}),
        );
    }

    fn interrupt(&self, host: &Host, session: &str) {
        request(host, "session.cancel", &json!({"sessionId": session}));
    }

    fn observe(&self, host: &Host, message: &Value) {
        let frame = &message["payload"];
        let event = &frame["event"];
        if frame["type"] == "host/session-status" && frame["running"] == false {
            host.end_turn(word(&frame["sessionId"]));
        } else if event["type"] == "user/message" && event["data"]["source"]["form"] == "notice" {
            host.show(&format!(
                "notice: {}",
                word(&event["data"]["content"][0]["text"])
            ));
        } else if frame["type"] == "approval/requested" {
            let allowed = host.ask(format!(
                "{} {}",
                word(&frame["toolName"]),
                word(&frame["reason"])
            ));
            let outcome = if allowed { "allowed-once" } else { "rejected" };
            let value = json!({"sessionId": frame["sessionId"], "approvalId": frame["approvalId"], "outcome": outcome});
            let result = json!({"ok": true, "value": value});
            host.post(
                "api/respond",
                &json!({"type": "client-response", "rpcId": message["rpcId"], "result": result}),
            );
        }
    }

    fn shell(&self, command: &str) -> (&'static str, Value) {
        (
            "bash",
            json!({"command": command, "description": "Run a command"}),
        )
    }
}
