//! Codex, through the app server that its windows share or as `codex exec`.

use std::fmt::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

use aus_core::os::budget::Budget;
use aus_core::os::{command, files, ids};
use aus_shims::bundle::CODEX_PLUGIN;
use aus_shims::codex::SERVER;
use serde_json::{Value, json};

use super::{Driver, EVERYDAY, Harness, Host, Launch, word};
use crate::harness::put_on_path;
use crate::{PATIENCE, Sandbox, tools};

pub struct Codex;

fn codex(sandbox: &Sandbox) -> Command {
    sandbox.command(put_on_path(Harness::Codex, sandbox))
}

/// Does what the person does where Codex says "Hooks need review".
pub fn trust_hooks(sandbox: &Sandbox) {
    let host = Host::new(Harness::Codex, sandbox.project());
    host.spawn(codex(sandbox).arg("app-server").stdin(Stdio::piped()));
    Codex.connect(&host);
    let listed = request(&host, "hooks/list", &json!({}));
    let trusted = |hook: &Value| {
        let (line, content) = word(&hook["currentHash"]).split_once('/').unwrap();
        let trust = json!({"trusted_hash": line, "trusted_content_hash": content});
        (word(&hook["key"]).to_owned(), trust)
    };
    let hooks = listed["data"][0]["hooks"].as_array().unwrap();
    let state: Value = hooks.iter().map(trusted).collect();
    let edit = json!({"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state});
    request(&host, "config/batchWrite", &json!({"edits": [edit]}));
    host.quit();
    host.wait_exit();
}

/// Adds the plugin, as one who has answered "always" for the everyday tools.
fn add_plugin(launch: &Launch) {
    let mut config = String::new();
    for tool in EVERYDAY {
        let table = format!("plugins.\"{CODEX_PLUGIN}\".mcp_servers.{SERVER}.tools.{tool}");
        writeln!(config, "[{table}]\napproval_mode = \"approve\"").unwrap();
    }
    let (path, market) = (
        launch.sandbox.home().join(".codex/config.toml"),
        launch.adapter(),
    );
    files::write_atomic(&path, config.as_bytes()).unwrap();
    for arguments in [
        &["marketplace", "add", market.to_str().unwrap()][..],
        &["add", CODEX_PLUGIN],
    ] {
        let mut codex = codex(launch.sandbox);
        command::run(codex.arg("plugin").args(arguments), &Budget::of(PATIENCE)).unwrap();
    }
    if launch.trusted {
        trust_hooks(launch.sandbox);
    }
}

fn request(host: &Host, method: &str, params: &Value) -> Value {
    let id = ids::token().unwrap();
    host.write(&json!({"id": id, "method": method, "params": params}));
    let mut reply = crate::eventually_some(method, || host.seen().kept.remove(&id));
    assert!(reply.get("error").is_none(), "{method}: {reply}");
    reply["result"].take()
}

impl Driver for Codex {
    fn program(&self) -> String {
        let (package, cpu) = (tools::architecture("x64"), std::env::consts::ARCH);
        format!(
            "clients/node_modules/@openai/codex-linux-{package}/vendor/{cpu}-unknown-linux-musl/bin/codex"
        )
    }

    fn configure(&self, launch: &Launch, command: &mut Command, url: &str, _: &str) {
        if launch.attached && !launch.sandbox.home().join(".codex/plugins").exists() {
            add_plugin(launch);
        }
        let provider = format!(
            "model_providers.mock={{name='mock',base_url='{url}',wire_api='responses',request_max_retries=0,stream_max_retries=0}}"
        );
        command.args(if launch.attended {
            &["app-server"][..]
        } else {
            &["exec", "--skip-git-repo-check"]
        });
        for setting in [
            &provider,
            "model_provider='mock'",
            "model='m'",
            "analytics.enabled=false",
        ] {
            command.args(["-c", setting]);
        }
        command.args(&launch.arguments);
    }

    fn connect(&self, host: &Arc<Host>) {
        request(
            host,
            "initialize",
            &json!({"clientInfo": {"name": "aus-rig", "version": "0"}}),
        );
        host.write(&json!({"method": "initialized"}));
    }

    fn open(&self, host: &Host, session: String, is_resumed: bool) -> String {
        let opened = if is_resumed {
            request(host, "thread/resume", &json!({"threadId": session}))
        } else {
            request(host, "thread/start", &json!({"cwd": host.project}))
        };
        word(&opened["thread"]["id"]).to_owned()
    }

    /// A turn that is running takes the words as steering.
    fn prompt(&self, host: &Host, session: &str, text: &str, _: bool) {
        let input = json!([{"type": "text", "text": text}]);
        request(
            host,
            "turn/start",
            &json!({"threadId": session, "input": input}),
        );
    }

    fn interrupt(&self, host: &Host, session: &str) {
        let turn = crate::eventually_some("a turn runs", || host.seen().kept.remove(session));
        request(
            host,
            "turn/interrupt",
            &json!({"threadId": session, "turnId": turn}),
        );
    }

    fn observe(&self, host: &Host, message: &Value) {
        let params = &message["params"];
        let thread = word(&params["threadId"]);
        match word(&message["method"]) {
            "" => host.keep(word(&message["id"]), message),
            "turn/started" => host.keep(thread, &params["turn"]["id"]),
            "turn/completed" => host.end_turn(thread),
            "hook/completed" => {
                let entries = params["run"]["entries"].as_array().into_iter().flatten();
                let for_person = entries.filter(|entry| entry["kind"] != "context");
                for_person.for_each(|entry| host.show(word(&entry["text"])));
            }
            "mcpServer/elicitation/request" => {
                host.write(
                    &json!({"id": message["id"], "result": host.elicit(word(&params["message"]))}),
                );
            }
            _ => {}
        }
    }

    fn tool(&self, name: &str) -> String {
        format!("mcp__{SERVER}/{name}")
    }

    fn shell(&self, command: &str) -> (&'static str, Value) {
        ("exec_command", json!({"cmd": command, "login": false}))
    }
}
