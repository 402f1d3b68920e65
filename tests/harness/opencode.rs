//! What is particular to OpenCode: it asks only where a rule says so, and takes every argument as required.

use aus_core::os::files;
use aus_rig::harness::{Agent, Harness};
use serde_json::json;

use crate::world::{self, assert_has};

#[test]
fn the_users_own_rules_hold_for_every_tool() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let rules = json!({"agent_browser": "ask", "agent_browser_privileged": "allow", "agent_browser_auth": "deny"});
    let config = sandbox.project().join("opencode.json");
    files::write_json(&config, &json!({"permission": rules})).unwrap();
    let mut agent = Agent::start(Harness::OpenCode, &sandbox);
    agent.approve(true);
    let request = agent.prompt("Run a script");
    assert!(!request.tools().contains(&"agent_browser_auth"));
    let tools = request.body["tools"].as_array().unwrap();
    let retrieve = tools
        .iter()
        .find(|it| it["function"]["name"] == "agent_upgrade_retrieve");
    assert_eq!(
        retrieve.unwrap()["function"]["parameters"]["required"],
        json!(["id"])
    );

    agent.browse(json!([["open", shop.url("/")]]));
    let script = json!({"commands": [["eval", "6 * 7"]]});
    assert_has(&agent.call("agent_browser_privileged", script).text, "42");
    assert_eq!(agent.asked(), [r#"agent_browser ["*"]"#]);
}

#[test]
fn the_person_is_shown_what_they_are_asked_about() {
    let sandbox = world::sandbox();
    let mut agent = Agent::start(Harness::OpenCode, &sandbox);
    agent.prompt("Run a script");
    let script = json!({"commands": [["eval", "6 * 7"]]});
    agent.call("agent_browser_privileged", script);
    agent.wait_shown(r#"["eval","6 * 7"]"#);
}
