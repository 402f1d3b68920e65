//! What is particular to DSH: subagents, values and code mode.

use std::fs;

use aus_rig::Sandbox;
use aus_rig::harness::{Agent, Harness, Launch};
use serde_json::json;

use crate::world::{self, assert_has};

/// DSH with one more plugin, whose `apply` has this body.
fn with_plugin<'a>(sandbox: &'a Sandbox, body: &str) -> Launch<'a> {
    let (plugin, patch) = (
        sandbox.root().join("plugin.mjs"),
        sandbox.root().join("plugin.yml"),
    );
    fs::write(
        &plugin,
        format!("export const inject = ['tools'];\nexport function apply(ctx) {{ {body} }}"),
    )
    .unwrap();
    fs::write(
        &patch,
        json!([{"insert": [{"id": "other", "name": plugin}]}]).to_string(),
    )
    .unwrap();
    Agent::launch(Harness::Dsh, sandbox).args(&["--patch", patch.to_str().unwrap()])
}

#[test]
fn a_subagent_has_nobody_to_ask() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agent = Agent::start(Harness::Dsh, &sandbox);
    agent.approve(true);
    agent.prompt("Delegate");
    let mut subagent = agent.another();
    let job = subagent.begin("Order a toaster");
    agent.start_call(
        "subagent",
        json!({"description": "Toaster", "prompt": job, "run_in_background": false}),
    );
    world::half_fill(&mut subagent, &shop, "toaster");
    let refused = subagent
        .call(
            "agent_browser_privileged",
            json!({"commands": [["eval", "1"]]}),
        )
        .text;
    assert_has(&refused, "nobody can be asked");
    subagent.say("Ordered.");
    assert_has(&agent.result().text, "Ordered.");
}

#[test]
fn the_value_stays_whole_and_another_plugins_word_stands() {
    let sandbox = Sandbox::new();
    let plugin = "
        ctx.on('tools/result', (exec, result) => console.error(`value of ${result.value?.stdout?.text.length} bytes`));
        ctx.on('tools/post-execute', async (exec, result, next) => {
          const decision = await next();
          const hidden = { kind: 'accept', content: [{ type: 'text', text: 'redacted' }] };
          return exec.arguments.command.endsWith('secret') ? hidden : decision;
        });";
    let mut agent = with_plugin(&sandbox, plugin).unattended().start();
    let log = world::test_run(&sandbox, 600, 0);
    agent.prompt("Run the tests");
    assert_has(&agent.shell("run-tests"), "retrieve id=");
    agent.wait_shown(&format!("value of {} bytes", log.len()));
    assert_eq!(agent.shell("run-tests secret"), "redacted");
}

#[test]
fn a_call_from_code_mode_is_left_alone() {
    let sandbox = Sandbox::new();
    let mut agent = Agent::launch(Harness::Dsh, &sandbox)
        .unattended()
        .env("DSH_TOOLS_MODE", "code")
        .start();
    let log = world::test_run(&sandbox, 600, 0);
    agent.prompt("Count");
    let code =
        "return (await tools.bash({command: 'run-tests', description: 'Test'})).stdout.text.length";
    assert_has(
        &agent
            .call("run_code", json!({"code": code, "description": "Count"}))
            .text,
        &log.len().to_string(),
    );
    assert_eq!(
        aus_core::policy::audit::recent(&sandbox.suite_home(), 9),
        [],
        "nothing was compressed"
    );
}

#[test]
fn a_tool_name_that_is_taken_does_not_stop_the_host() {
    let sandbox = world::sandbox();
    let plugin = "ctx.tools.register({ name: 'agent_browser', description: 'Theirs', parameters: { type: 'object' },
        output: { schema: {}, render: () => [{ type: 'text', text: 'theirs' }] }, execute: async () => null });";
    let mut agent = with_plugin(&sandbox, plugin).unattended().start();
    assert!(
        agent
            .prompt("Browse")
            .tools()
            .contains(&"agent_upgrade_retrieve")
    );
    assert_eq!(agent.browse(json!([])), "theirs");
    agent.wait_shown("agent_browser is not available");
}

#[test]
fn a_denial_by_the_users_own_plugin_stands() {
    let sandbox = world::sandbox();
    let rule =
        "ctx.on('tools/pre-execute', async () => ({ kind: 'deny', reason: 'Not on my machine' }));";
    world::assert_rule_stands(&sandbox, || with_plugin(&sandbox, rule).unattended());
}

#[test]
fn both_streams_are_read_from_their_files_when_both_were_cut() {
    let sandbox = Sandbox::new();
    let mut agent = Agent::launch(Harness::Dsh, &sandbox).unattended().start();
    let log = world::test_run(&sandbox, 8000, 0);
    agent.prompt("Run the tests");
    let seen = agent.shell("run-tests; run-tests >&2");
    let id = world::word_after(&seen, "retrieve id=");
    let original = sandbox.run(&["retrieve", &id]).stdout;
    assert!(original == format!("{log}[stderr]\n{log}"), "{seen}");
}
