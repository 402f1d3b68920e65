//! Who approves a privileged call in Claude Code, where a classifier might, or where no hook runs.

use aus_core::os::files;
use aus_rig::Sandbox;
use aus_rig::harness::{Agent, Harness};
use serde_json::json;

use crate::world;

const TOOL: &str = "mcp__plugin_aus_suite__agent_browser_privileged";

/// Has the model send a script, and returns whether it ran and how often the person was asked.
fn evaluate(agent: &mut Agent, answer: bool) -> (bool, usize) {
    let before = agent.asked().len();
    agent.approve(answer);
    let told = agent.call(TOOL, json!({"commands": [["eval", "'ran ' + 6 * 7"]]}));
    (told.text.contains("ran 42"), agent.asked().len() - before)
}

fn browsing(sandbox: &Sandbox, arguments: &[&str]) -> Agent {
    let shop = world::shop();
    let mut agent = Agent::launch(Harness::Claude, sandbox)
        .args(arguments)
        .start();
    agent.prompt("Run a script");
    agent.browse(json!([["open", shop.url("/")]]));
    agent
}

#[test]
fn in_auto_mode_the_person_is_asked() {
    let sandbox = world::sandbox();
    let mut agent = browsing(&sandbox, &["--permission-mode", "auto"]);
    assert_eq!(evaluate(&mut agent, false), (false, 1));
    assert_eq!(evaluate(&mut agent, true), (true, 1));
    sandbox.policy(&json!({"approvals": {"browser": "allow"}}));
    assert_eq!(evaluate(&mut agent, false), (true, 0));
}

#[test]
fn in_auto_mode_the_persons_own_rule_allows_it() {
    let rule = json!({"permissions": {"allow": [TOOL]}}).to_string();
    for (arguments, file) in [
        (&["--allowedTools", &format!("Read,{TOOL}")][..], None),
        (&["--settings", &rule], None),
        (&[], Some("../my home/.claude/settings.json")),
        (&[], Some(".claude/settings.local.json")),
    ] {
        let sandbox = world::sandbox();
        if let Some(file) = file {
            let text = format!("\u{feff}{rule}\r\n");
            files::write_atomic(&sandbox.project().join(file), text.as_bytes()).unwrap();
        }
        let arguments = [arguments, &["--permission-mode", "auto"]].concat();
        let mut agent = browsing(&sandbox, &arguments);
        assert_eq!(
            evaluate(&mut agent, false),
            (true, 0),
            "{arguments:?} {file:?}"
        );
    }
}

#[test]
fn with_hooks_turned_off_the_server_asks() {
    let sandbox = world::sandbox();
    let settings = json!({"disableAllHooks": true, "permissions": {"allow": [TOOL]}});
    let mut agent = browsing(&sandbox, &["--settings", &settings.to_string()]);
    assert_eq!(evaluate(&mut agent, false), (false, 1));
    assert_eq!(evaluate(&mut agent, true), (true, 1));
}
