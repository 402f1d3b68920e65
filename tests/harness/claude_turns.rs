//! When a turn of Claude Code has really ended: Esc, subagents in the background, and teammates.

use aus_core::os::files;
use aus_rig::Sandbox;
use aus_rig::harness::{Agent, Harness, Launch};
use serde_json::json;

use crate::subagents::delegate;
use crate::world;

/// Claude Code's terminal interface, for someone who has used it in this folder before.
fn in_terminal(sandbox: &Sandbox) -> Launch<'_> {
    let project = sandbox.project().display().to_string();
    let state = json!({
        "hasCompletedOnboarding": true,
        "customApiKeyResponses": {"approved": ["dummy"]},
        "projects": {project: {"hasTrustDialogAccepted": true}},
    });
    files::write_json(&sandbox.home().join(".claude.json"), &state).unwrap();
    Agent::launch(Harness::Claude, sandbox).in_terminal()
}

#[test]
fn esc_closes_the_browser() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agent = in_terminal(&sandbox).start();
    agent.prompt("Browse");
    world::half_fill(&mut agent, &shop, "kettle");
    agent.press_escape();
    world::wait_no_browser(&sandbox);
}

#[test]
fn a_subagent_in_the_background_keeps_its_page_through_esc() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agent = in_terminal(&sandbox).start();
    agent.prompt("Delegate");
    world::remember(&mut agent, &shop);
    let mut subagent = delegate(Harness::Claude, &mut agent);
    world::half_fill(&mut subagent, &shop, "kettle");
    agent.press_escape();
    world::wait_main_agent_rests(&sandbox);
    world::assert_holds(&mut subagent, "kettle");
    subagent.say("Filled.");
    world::wait_no_browser(&sandbox);
}

#[test]
fn a_subagent_that_was_interrupted_keeps_nothing_open() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agent = Agent::start(Harness::Claude, &sandbox);
    agent.prompt("Delegate");
    let mut subagent = agent.another();
    let job = subagent.begin("Fill in the form");
    agent.start_call(
        "Agent",
        json!({"description": "Form", "prompt": job, "run_in_background": false}),
    );
    world::half_fill(&mut subagent, &shop, "kettle");
    agent.interrupt();
    world::wait_no_browser(&sandbox);
}

#[test]
fn the_browser_stays_while_a_teammate_works_and_not_while_it_idles() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut agent = in_terminal(&sandbox)
        .env("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
        .start();
    // A teammate gets the tools of the turn's start, and the first turn can begin before the server.
    agent.prompt("Browse");
    world::remember(&mut agent, &shop);
    agent.say("Done.");
    world::wait_no_browser(&sandbox);
    agent.type_prompt("Form a team");
    world::remember(&mut agent, &shop);
    let mut teammate = agent.another();
    let job = teammate.begin("Fill in the form");
    let spawned = agent.call(
        "Agent",
        json!({"description": "Form", "prompt": job, "name": "ada"}),
    );
    world::assert_has(&spawned.text, "ada");
    world::half_fill(&mut teammate, &shop, "kettle");
    agent.say("Ada is on it.");
    world::wait_main_agent_rests(&sandbox);
    world::assert_holds(&mut teammate, "kettle");
    teammate.say("Filled.");
    world::wait_no_browser(&sandbox);
}
