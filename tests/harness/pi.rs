//! What is particular to Pi: the other members of a result, code mode, and a host that changes its task.

use aus_rig::Sandbox;
use aus_rig::harness::{Agent, Harness, Launch};
use serde_json::{Value, json};

use crate::world::{self, assert_has};

/// Pi with one more extension, whose factory has this body.
fn with_extension<'a>(sandbox: &'a Sandbox, body: &str) -> Launch<'a> {
    let path = sandbox.root().join("extension.js");
    std::fs::write(&path, format!("export default function (pi) {{ {body} }}")).unwrap();
    Agent::launch(Harness::Pi, sandbox).args(&["-e", path.to_str().unwrap()])
}

#[test]
fn only_the_content_of_a_result_changes() {
    let sandbox = Sandbox::new();
    let mut agent = Agent::start(Harness::Pi, &sandbox);
    let log = world::test_run(&sandbox, 3000, 3);
    agent.prompt("Run the tests");
    agent.shell("run-tests");
    agent.finish();
    let events = agent.output();
    let mut events = events
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let end = events
        .find(|event| event["type"] == "tool_execution_end")
        .unwrap();
    assert_has(
        end["result"]["content"][0]["text"].as_str().unwrap(),
        "retrieve id=",
    );
    assert_eq!(end["isError"], true);
    assert_eq!(end["result"]["structuredContent"]["exit_code"], 3);
    assert_eq!(
        std::fs::read_to_string(end["result"]["details"]["fullOutputPath"].as_str().unwrap())
            .unwrap(),
        log
    );
}

#[test]
fn a_call_from_code_mode_is_left_alone() {
    let sandbox = Sandbox::new();
    let mut agent = Agent::launch(Harness::Pi, &sandbox)
        .args(&["--tools", "bash,codemode"])
        .start();
    let log = world::test_run(&sandbox, 600, 0);
    agent.prompt("Count");
    let code = "return (await tools.bash({command: 'run-tests'})).output.length";
    assert_has(
        &agent.call("codemode", json!({"code": code})).text,
        &log.len().to_string(),
    );
    assert_eq!(
        aus_core::policy::audit::recent(&sandbox.suite_home(), 9),
        [],
        "nothing was compressed"
    );
}

#[test]
fn a_host_that_changes_the_task_id_gets_another_profile() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let host = "pi.on('input', ({ text }) => { process.env.AUS_TASK_ID = text.split(' ')[0]; });";
    let mut agent = with_extension(&sandbox, host).start();
    for (task, known) in [("first", false), ("second", false), ("first", true)] {
        agent.prompt(task);
        assert_eq!(world::is_known(&mut agent, &shop), known, "{task}");
        world::remember(&mut agent, &shop);
        agent.finish();
    }
}

#[test]
fn listing_models_starts_nothing_that_lasts() {
    let sandbox = world::sandbox();
    let mut agent = Agent::launch(Harness::Pi, &sandbox)
        .args(&["--list-models"])
        .start();
    agent.wait_turn_end();
    assert!(agent.wait_exit().success());
    sandbox.wait_no_processes();
}

#[test]
fn a_block_by_the_users_own_extension_stands() {
    let sandbox = world::sandbox();
    let rule = "pi.on('tool_call', () => ({ block: true, reason: 'Not on my machine' }));";
    world::assert_rule_stands(&sandbox, || with_extension(&sandbox, rule));
}
