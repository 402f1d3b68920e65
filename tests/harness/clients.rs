//! Any MCP client: the revisions that are served, approval, progress and the client's time limit.

use aus_core::os::budget::Budget;
use aus_core::os::command;
use aus_core::policy::audit::{self, Outcome};
use aus_rig::{Mcp, PATIENCE, Sandbox, tools};
use serde_json::{Value, json};

use crate::world::{self, assert_has};

const PRIVILEGED: &str = "agent_browser_privileged";
const STATELESS: &str = "2026-07-28";

fn script(text: &str) -> Value {
    json!({"name": PRIVILEGED, "arguments": {"commands": [["eval", text]]}})
}

/// What `sdk_client.cjs` saw.
fn with_sdk(sandbox: &Sandbox, mut job: Value) -> Value {
    job["server"] = json!(aus_rig::binary("aus"));
    let mut node = sandbox.command(tools::node());
    node.env("NODE_PATH", tools::path("clients/node_modules"))
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/harness/sdk_client.cjs"
        ))
        .arg(job.to_string());
    serde_json::from_str(&command::run(&mut node, &Budget::of(PATIENCE)).unwrap()).unwrap()
}

fn evaluations(sandbox: &Sandbox) -> Vec<Outcome> {
    let lines = audit::recent(&sandbox.suite_home(), 99).into_iter();
    lines
        .filter(|it| it.verb == "eval")
        .map(|it| it.outcome)
        .collect()
}

/// The request with the `_meta` of a stateless client that can ask.
fn stateless(mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
    });
    params
}

#[test]
fn a_privileged_call_runs_only_on_the_persons_yes_in_either_era() {
    let shop = world::shop();
    let open =
        json!({"name": "agent_browser", "arguments": {"commands": [["open", shop.url("/")]]}});
    for mode in [json!("legacy"), json!({"pin": STATELESS})] {
        for (answer, told, outcome) in [
            (Some("accept"), "ran 42", Outcome::Done),
            (Some("decline"), "the user declined", Outcome::Denied),
            (Some("cancel"), "approvals.browser in", Outcome::Denied),
            (None, "approvals.browser in", Outcome::Denied),
        ] {
            let sandbox = world::sandbox();
            let mut calls = vec![script("'ran ' + 6 * 7")];
            if outcome == Outcome::Done {
                calls.insert(0, open.clone());
            }
            let seen = with_sdk(
                &sandbox,
                json!({"mode": mode, "answer": answer, "calls": calls}),
            );
            assert_has(&seen["texts"].to_string(), told);
            assert_has(&seen["tools"].to_string(), PRIVILEGED);
            let asked = seen["asked"].as_array().unwrap();
            assert_eq!(asked.len(), usize::from(answer.is_some()), "{mode} {seen}");
            assert!(asked.iter().all(|it| it.to_string().contains("6 * 7")));
            assert_eq!(evaluations(&sandbox), [outcome], "{mode} {answer:?}");
        }
    }
}

#[test]
fn the_policy_speaks_before_a_client_is_asked() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    let mut serve = sandbox.aus(&["serve"]);
    let mut mcp = Mcp::spawn_with(serve.stderr(std::process::Stdio::null()), &json!({}));
    let script = json!({"commands": [["open", shop.url("/")], ["eval", "6 * 7"]]});
    assert_has(
        &mcp.call("agent_browser", script.clone()).error(),
        PRIVILEGED,
    );
    assert_has(&mcp.call(PRIVILEGED, script.clone()).error(), "\"allow\"");
    assert!(shop.requests_to("/").is_empty());
    sandbox.policy(&json!({"approvals": {"browser": "allow"}}));
    assert_has(&mcp.call(PRIVILEGED, script.clone()).ok(), "42");
    sandbox.policy(&json!({"approvals": {"browser": "no"}}));
    let mut refusal = || mcp.call(PRIVILEGED, script.clone()).error();
    assert_has(&refusal(), "line 1: approvals.browser");
    assert!(!refusal().contains("line 1"), "a mistake is told once");
}

#[test]
fn an_answer_counts_once_and_only_for_the_call_that_asked() {
    let sandbox = world::sandbox();
    let mut mcp = Mcp::start(&sandbox);
    let mut call = |text: &str, state: &Value| {
        let mut params = stateless(script(text));
        params["requestState"] = state.clone();
        params["inputResponses"] = json!({"approval": {"action": "accept"}});
        mcp.request("tools/call", &params)["result"].take()
    };
    let mut state = json!("made up");
    for text in ["1", "2", "1"] {
        let mut result = call(text, &state);
        assert_eq!(result["resultType"], "input_required", "{result}");
        state = result["requestState"].take();
    }
    assert_eq!(evaluations(&sandbox), []);
    assert_eq!(call("1", &state)["resultType"], "complete");
    assert_eq!(call("1", &state)["resultType"], "input_required");
    assert_eq!(evaluations(&sandbox).len(), 1);
}

#[test]
fn a_cancelled_call_takes_its_question_down_and_frees_the_browser() {
    let sandbox = world::sandbox();
    let mut mcp = Mcp::start(&sandbox);
    mcp.answer = None;
    let id = mcp.send_request("tools/call", &script("1"));
    aus_rig::eventually("the question comes", || {
        mcp.request("ping", &json!({}));
        !mcp.received.is_empty()
    });
    mcp.cancel(id);
    mcp.call("agent_browser", json!({"commands": [["help"]]}))
        .ok();
    let [question, withdrawn] = &mcp.received[..] else {
        panic!("{:?}", mcp.received)
    };
    assert_eq!(withdrawn["method"], "notifications/cancelled");
    assert_eq!(withdrawn["params"]["requestId"], question["id"]);
    assert_eq!(evaluations(&sandbox), [Outcome::Denied]);
}

#[test]
fn only_revisions_that_are_served_are_offered() {
    let sandbox = Sandbox::new();
    let mut mcp = Mcp::start(&sandbox);
    for (asked, agreed) in [
        ("2024-11-05", "2024-11-05"),
        ("2025-03-26", "2024-11-05"),
        ("2025-06-18", "2025-06-18"),
        ("2025-11-25", "2025-11-25"),
        (STATELESS, "2025-11-25"),
        ("", "2025-11-25"),
    ] {
        let reply = mcp.request("initialize", &json!({"protocolVersion": asked}));
        assert_eq!(reply["result"]["protocolVersion"], agreed);
    }
    let served = json!([STATELESS, "2025-11-25", "2025-06-18", "2024-11-05"]);
    let discovered = mcp.request("server/discover", &stateless(json!({})));
    assert_eq!(discovered["result"]["supportedVersions"], served);
    let unknown = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}});
    let error = mcp.request("tools/list", &unknown)["error"].take();
    assert_eq!(error["code"], -32022);
    assert_eq!(
        error["data"],
        json!({"requested": "2099-01-01", "supported": served})
    );
}

/// The client gives up on a call after its default of 60 s, progress or not, and then this fails.
#[test]
fn slow_and_queued_calls_are_answered_before_the_client_gives_up() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    sandbox.policy(&json!({"browser": {"step_seconds": 900, "settle_seconds": 900}}));
    let hang =
        json!({"name": "agent_browser", "arguments": {"commands": [["open", shop.url("/hang")]]}});
    let seen = with_sdk(&sandbox, json!({"mode": "legacy", "calls": [hang, hang]}));
    assert_has(seen["texts"][1].as_str().unwrap(), "Nothing ran");
    assert_eq!(shop.requests_to("/hang").len(), 1);
    let progress: Vec<u64> = serde_json::from_value(seen["progress"].clone()).unwrap();
    assert!(
        progress.len() > 1 && progress.is_sorted_by(|a, b| a < b),
        "{seen}"
    );
}

#[test]
fn a_client_that_removed_the_display_is_told_what_to_pass() {
    let (sandbox, shop) = (Sandbox::new().with_browser(), world::shop());
    let open = json!({"commands": [["open", shop.url("/")]]});
    let told = Mcp::start(&sandbox).call("agent_browser", open).error();
    for part in [
        "may have removed",
        "DISPLAY and XAUTHORITY",
        "AUS_BROWSER_VISIBLE=0",
    ] {
        assert_has(&told, part);
    }
}
