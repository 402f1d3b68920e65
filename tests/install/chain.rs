//! The provider chain, with a real pip install of Headroom between the real Claude Code and a mock gateway.

use aus_rig::harness::Harness;
use aus_rig::site::Response;
use aus_rig::{Site, tools};
use serde_json::{Value, json};

use crate::machine::{CLAUDE_SETTINGS, Machine, assert_has, succeed};

const INSTALL: &str = "install --yes --no-runtimes --capability loop";
const PROXY: &str = "--headroom-deployment-profile";

fn gateway() -> Site {
    let message = json!({ "id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [],
        "usage": { "input_tokens": 1, "output_tokens": 1 } });
    let events = [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "text", "text": "" } }),
        json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": "From the gateway" } }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "output_tokens": 1 } }),
        json!({ "type": "message_stop" }),
    ];
    let stream = events
        .map(|event| {
            format!(
                "event: {}\ndata: {event}\n\n",
                event["type"].as_str().unwrap()
            )
        })
        .concat();
    let site = Site::start();
    site.route("/v1/messages", move |_| {
        Response::new(200).set_body_raw(stream.clone(), "text/event-stream")
    });
    site
}

fn behind(url: &str) -> Machine {
    let mut machine = Machine::with(&[Harness::Claude]);
    machine.sandbox.set_env("ANTHROPIC_API_KEY", "dummy");
    machine.write(
        CLAUDE_SETTINGS,
        &format!("{{\n   \"env\": {{ \"ANTHROPIC_BASE_URL\": \"{url}\" }}\n}}"),
    );
    machine
}

#[track_caller]
fn assert_claude_answers(machine: &Machine) {
    assert_has(
        &succeed(
            machine
                .command(machine.bin().join("claude"))
                .args(["-p", "Hello"]),
        ),
        "From the gateway",
    );
}

#[test]
fn claude_reaches_its_gateway_with_the_proxy_stopped_and_after_uninstall() {
    let gateway = gateway();
    let mut machine = behind(&gateway.url(""));
    machine.serve_wheels();
    let settings = machine.read(CLAUDE_SETTINGS);
    machine.ok(INSTALL);
    assert_has(&machine.read(CLAUDE_SETTINGS), &gateway.url(""));

    machine.ok("install --yes --capability loop --provider-chain");
    assert!(!machine.read(CLAUDE_SETTINGS).contains(&gateway.url("")));
    assert_has(&machine.ok("install --yes"), "All is up to date.");
    let proxy = machine.processes_with(PROXY);
    assert!(
        !proxy.is_empty()
            && proxy
                .iter()
                .all(|it| it.end(std::time::Duration::from_secs(10)))
    );
    machine.wait_no_processes();
    assert_claude_answers(&machine);
    assert!(!machine.processes_with(PROXY).is_empty());
    let port = machine.ledger()["changes"][1]["target"]["port"].take();
    let mut stats = machine.command(tools::system("curl"));
    let stats = succeed(stats.arg(format!("http://127.0.0.1:{port}/stats")));
    let stats: Value = serde_json::from_str(&stats).unwrap();
    let forwarded = gateway.requests_to("/v1/messages").len();
    assert_eq!(stats["requests"]["total"], forwarded, "{stats:#}");

    machine.ok("uninstall --yes");
    machine.wait_no_processes();
    assert_eq!(machine.read(CLAUDE_SETTINGS), settings);
    assert!(!machine.read(".claude.json").contains("headroom"));
    assert!(!machine.home().join(".headroom").exists() && !machine.suite_home().path().exists());
    assert_claude_answers(&machine);
}

#[test]
fn a_failed_init_changes_nothing_and_a_url_with_a_password_is_not_recorded() {
    let mut machine = behind("http://127.0.0.1:4000");
    let failing = machine.script(
        "failing",
        "#!/bin/sh\n[ \"$1\" = --version ] && echo 0.42.0\n",
    );
    machine.sandbox.set_env("AUS_HEADROOM_PATH", failing);
    machine.ok(INSTALL);
    let settings = machine.read(CLAUDE_SETTINGS);
    assert_has(
        &machine.fails("install --yes --provider-chain"),
        "`headroom init claude` failed",
    );
    assert_eq!(machine.read(CLAUDE_SETTINGS), settings);
    let changes = machine.ledger()["changes"].take();
    assert!(
        changes
            .as_array()
            .unwrap()
            .iter()
            .all(|change: &Value| change["target"]["kind"] == "claude")
    );

    machine.write(
        CLAUDE_SETTINGS,
        &settings.replace("//127", "//me:hunter2@127"),
    );
    let said = machine.fails("install --yes --provider-chain");
    assert!(
        said.contains("credential") && !said.contains("hunter2"),
        "{said}"
    );
    machine.ok("uninstall --yes --provider-chain");
}
