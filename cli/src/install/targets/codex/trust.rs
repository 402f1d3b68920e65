//! Asks Codex whether the person has trusted our hooks. The suite never does that for them.

use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use aus_core::os::budget::Budget;
use aus_core::os::channel::Channel;
use aus_core::os::process::Process;
use aus_shims::bundle::CODEX_PLUGIN;
use serde_json::{Value, json};

use crate::install::VERSION;

/// Whether every hook of the plugin is trusted and enabled.
pub fn hooks_run(codex: &mut Command) -> Result<bool> {
    let mut server = codex
        .arg("app-server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let listed = list_hooks(&mut server);
    if let Some(process) = Process::of(server.id()) {
        process.end(std::time::Duration::from_secs(2));
    }
    server.wait()?;
    let listed = listed.context("Codex did not list its hooks")?;
    let hooks = listed["data"][0]["hooks"].as_array().into_iter().flatten();
    let ours: Vec<_> = hooks.filter(|it| it["pluginId"] == CODEX_PLUGIN).collect();
    let runs = |hook: &&Value| {
        hook["enabled"] == true
            && matches!(hook["trustStatus"].as_str(), Some("trusted" | "managed"))
    };
    Ok(!ours.is_empty() && ours.iter().all(runs))
}

fn list_hooks(server: &mut Child) -> Result<Value> {
    let (stdout, stdin) = server
        .stdout
        .take()
        .zip(server.stdin.take())
        .context("no pipes")?;
    let (mut channel, budget) = (
        Channel::new(stdout.into(), stdin.into())?,
        Budget::seconds(60),
    );
    let mut request = |method: &str, params: Value| -> Result<Value> {
        channel.send(
            &json!({"id": method, "method": method, "params": params}),
            &budget,
        )?;
        loop {
            let mut message: Value = channel.receive(&budget)?;
            if message["id"] == method {
                let result = message.get_mut("result").map(Value::take);
                return result.with_context(|| message["error"].to_string());
            }
        }
    };
    request(
        "initialize",
        json!({"clientInfo": {"name": "aus", "version": VERSION}}),
    )?;
    request("hooks/list", json!({}))
}
