//! What is particular to Claude Code: its windows, its commands, its subagents and its hooks' limits.

use aus_core::os::process::Signal;
use aus_rig::harness::{Agent, Harness, attach};
use aus_rig::{Sandbox, eventually_some, tools};
use serde_json::json;

use crate::world::{self, assert_has};

#[test]
fn two_windows_in_one_folder_never_disturb_each_other() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let [mut a, mut b] = [(); 2].map(|()| Agent::start(Harness::Claude, &sandbox));
    b.prompt("Fill in the form");
    world::half_fill(&mut b, &shop, "half a kettle");
    let kept = world::the_browser(&sandbox);

    a.prompt("Browse too");
    world::half_fill(&mut a, &shop, "a toaster");
    a.finish();
    a.clear();
    a.prompt("And again");
    world::half_fill(&mut a, &shop, "a blender");
    a.finish();
    a.quit();

    world::assert_holds(&mut b, "half a kettle");
    assert_eq!(world::the_browser(&sandbox), kept);
}

#[test]
fn compact_keeps_the_task_and_clear_ends_even_a_named_one() {
    let (sandbox, shop) = (world::sandbox().env("AUS_TASK_ID", "ticket"), world::shop());
    let mut agent = Agent::start(Harness::Claude, &sandbox);
    agent.prompt("Sign in");
    world::remember(&mut agent, &shop);
    agent.finish();
    agent.command("/compact");
    assert!(
        !agent.prompt("Go on").text().contains("Sign in"),
        "the conversation was compacted"
    );
    assert!(world::is_known(&mut agent, &shop));
    agent.finish();
    agent.clear();
    agent.prompt("Something else");
    assert!(!world::is_known(&mut agent, &shop));
}

#[test]
fn the_browser_stays_while_a_subagent_is_running() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agent = Agent::start(Harness::Claude, &sandbox);
    agent.prompt("Delegate");
    let mut subagent = agent.another();
    let job = subagent.begin("Fill in the form");
    agent.call(
        "Agent",
        json!({"description": "Form", "prompt": job, "run_in_background": true}),
    );
    world::half_fill(&mut subagent, &shop, "kettle");
    agent.finish();
    world::assert_holds(&mut subagent, "kettle");

    agent.prompt("How is it going?");
    agent.fail();
    // Claude Code does not wait for the hook of a failed turn.
    sandbox.wait_none_with("aus-claude-stop");
    world::assert_holds(&mut subagent, "kettle");

    subagent.say("Filled.");
    assert_has(&agent.hear().news(), "<task-notification>");
    agent.fail();
    world::wait_no_browser(&sandbox);
}

#[test]
fn cleanup_finishes_when_the_session_end_hook_is_killed() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    attach(&sandbox);
    // A hook that hangs, so that it is certain to be killed before it has done anything.
    let hooks = sandbox
        .suite_home()
        .path()
        .join("hooks/claude/aus/hooks/hooks.json");
    let stuck = sandbox.script("stuck-hook", "#!/bin/sh\nexec /bin/sleep 654\n");
    let real = sandbox
        .suite_home()
        .path()
        .join("bin/aus-claude-session-end");
    let text = std::fs::read_to_string(&hooks)
        .unwrap()
        .replace(real.to_str().unwrap(), stuck.to_str().unwrap());
    std::fs::write(hooks, text).unwrap();

    let mut agent = Agent::launch(Harness::Claude, &sandbox)
        .env("CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS", "60000")
        .start();
    agent.prompt("Browse");
    world::half_fill(&mut agent, &shop, "kettle");
    agent.process().signal(Signal::SIGTERM);
    eventually_some("the hook runs", || {
        sandbox.processes_with("sleep 654").pop()
    })
    .signal(Signal::SIGKILL);
    sandbox.wait_no_processes();
}

#[test]
fn hooks_need_no_node_and_no_variable_to_find_a_chosen_home() {
    let mut sandbox = Sandbox::new();
    let home = sandbox.home().join("it's \"my\" $suite");
    sandbox.set_env("AGENT_UPGRADE_HOME", &home);
    aus_rig::harness::put_on_path(Harness::Claude, &sandbox);
    let installed = sandbox.run(&["install", "--yes", "--no-runtimes", "--capability", "loop"]);
    assert!(installed.status.success(), "{installed:?}");
    sandbox.unset_env("AGENT_UPGRADE_HOME");
    assert!(!sandbox.bin().join("node").exists());

    let mut agent = Agent::launch(Harness::Claude, &sandbox)
        .as_installed()
        .start();
    world::test_run(&sandbox, 600, 0);
    agent.prompt("Run the tests");
    let id = world::word_after(&agent.shell("run-tests"), "retrieve id=");
    assert_has(
        &agent
            .call(
                "agent_upgrade_retrieve",
                json!({"id": id, "grep": "case_00123"}),
            )
            .text,
        "case_00123 ... ok",
    );
    agent.finish();
    assert_eq!(
        aus_core::state::owner::records(&aus_core::state::home::Home::at(&home)).count(),
        1
    );
    assert!(agent.quit().success());
    assert_eq!(agent.shown(), "");
    assert!(
        !sandbox.suite_home().path().exists(),
        "nothing fell back to the default home"
    );
}

#[test]
fn another_servers_long_result_is_compressed_at_every_size() {
    let sandbox = Sandbox::new();
    let script = "
        const tools = [{ name: 'logs', inputSchema: { type: 'object' } }];
        require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
          const { id, method, params } = JSON.parse(line);
          const result = {
            initialize: () => ({ ...params, capabilities: { tools: {} }, serverInfo: { name: 'ci', version: '1' } }),
            'tools/list': () => ({ tools }),
            'tools/call': () => ({ content: [{ type: 'text', text: require('fs').readFileSync('ci.log', 'utf8') }] }),
          }[method]?.();
          const error = result ? undefined : { code: -32601, message: method };
          if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result, error }));
        });";
    let servers = json!({"mcpServers": {"ci": {"command": tools::node(), "args": ["-e", script], "alwaysLoad": true}}});
    let mut agent = Agent::launch(Harness::Claude, &sandbox)
        .args(&["--mcp-config", &servers.to_string()])
        .start();
    agent.approve(true);
    agent.prompt("Why did it fail?");
    // Claude Code passes the first on, previews the second, and shows even a hook only a notice of the third.
    for tests in [600, 2000, 8000] {
        std::fs::write(
            sandbox.project().join("ci.log"),
            world::test_run(&sandbox, tests, 0),
        )
        .unwrap();
        let seen = agent.call("mcp__ci__logs", json!({})).text;
        assert!(
            seen.len() < 2000 && seen.contains("retrieve id=") && seen.contains(world::FAILURE),
            "{seen:.3000}"
        );
    }
}

#[test]
fn a_deny_rule_in_the_users_settings_stands() {
    let sandbox = world::sandbox();
    let rules = json!({"permissions": {"deny": ["Bash(echo *)", "mcp__plugin_aus_suite__agent_browser_privileged"]}});
    let launch =
        || Agent::launch(Harness::Claude, &sandbox).args(&["--settings", &rules.to_string()]);
    world::assert_rule_stands(&sandbox, launch);
}
