//! Each real harness drives a real GTK app, and the app itself confirms it.

use aus_rig::harness::{Agent, Harness};
use aus_rig::{Mcp, eventually};
use serde_json::json;

use crate::session::{Session, index};
use crate::{act, read, request};

fn reads_types_and_clicks(harness: Harness) {
    let mut session = Session::start();
    session.open("notes", 400);
    let mut agent = Agent::start(harness, &session.sandbox);
    agent.prompt("Save a note");
    agent.approve(true);
    let state = agent.call(
        "agent_desktop_look",
        request("get_app_state", &json!({"app": "notes"})),
    );
    assert!(
        state.text.contains("Tree sentinel 7f3a") && state.images == 1,
        "{state:?}"
    );
    let save = json!({"app": "notes", "element_index": index(&state.text, "Save")});

    agent.approve(false);
    let asked = agent.asked().len();
    agent.call("agent_desktop_act", request("click", &save));
    agent.approve(true);
    let typed = agent.call(
        "agent_desktop_act",
        request("type_text", &json!({"app": "notes", "text": "buy milk"})),
    );
    assert!(typed.text.contains("Value: buy milk"), "{typed:?}");
    agent.call("agent_desktop_act", request("click", &save));
    session.wait_for("notes", "saved buy milk");
    assert_eq!(session.notes("notes"), ["active True", "saved buy milk"]);
    assert_eq!(agent.asked().len(), asked + 3);

    let mut other = Mcp::start(&session.sandbox);
    read(&mut other, "notes").ok();
    let refusal = act(&mut other, "click", &save).error();
    assert!(
        refusal.contains(&format!("controlled by {}-", harness.name())),
        "{refusal}"
    );
    agent.finish();
    eventually("the turn's end frees the desktop", || {
        !act(&mut other, "click", &save).is_error
    });
    drop(other);
    agent.quit();
    session.sandbox.wait_none_with("open-computer-use");
}

#[test]
fn claude_code() {
    reads_types_and_clicks(Harness::Claude);
}

#[test]
fn pi() {
    reads_types_and_clicks(Harness::Pi);
}

#[test]
fn dsh() {
    reads_types_and_clicks(Harness::Dsh);
}

#[test]
fn opencode() {
    reads_types_and_clicks(Harness::OpenCode);
}

#[test]
fn codex() {
    reads_types_and_clicks(Harness::Codex);
}
