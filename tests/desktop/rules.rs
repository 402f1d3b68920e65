//! Classes, the one controller, the guards and paging.

use aus_core::policy::audit;
use aus_core::state::owner;
use aus_core::{browser, desktop};
use aus_rig::{Mcp, Site, eventually};
use serde_json::json;

use crate::scripted::{self, reader, received, set, setting};
use crate::{act, look, read};

const TURN_ENDED: &str = "notifications/turn-ended";

#[test]
fn the_two_tools_are_small_and_start_nothing() {
    let sandbox = scripted::sandbox();
    let mut mcp = Mcp::start(&sandbox);
    let mut tools = mcp.list();
    tools.retain(|tool| tool["name"].as_str().unwrap().starts_with("agent_desktop"));
    let size = json!(tools).to_string().len();
    assert!(tools.len() == 2 && size < 950, "{size}");
    assert!(sandbox.processes_with("sidecar.py").is_empty());
}

#[test]
fn only_looking_passes_through_the_look_tool_whatever_the_sidecar_claims() {
    let sandbox = scripted::sandbox();
    let mut mcp = reader(&sandbox);
    for (tool, arguments) in [
        ("set_value", setting("x")),
        ("read_clipboard", json!({})),
        ("added_next_year", json!({})),
    ] {
        assert!(
            look(&mut mcp, tool, &arguments)
                .error()
                .contains("Use agent_desktop_act")
        );
        assert_eq!(received(&sandbox, tool), 0);
        act(&mut mcp, tool, &arguments).ok();
    }
    let global = json!({"app": "notes", "element_index": "3", "click_method": "global"});
    assert!(act(&mut mcp, "click", &global).error().contains("forbids"));
    assert!(act(&mut mcp, "js", &json!({})).error().contains("forbids"));
    assert!(!look(&mut mcp, "help", &json!({})).ok().contains("js("));
    assert!(
        act(&mut mcp, "click", &json!({"app": "notes", "index": 3}))
            .error()
            .contains("no argument index")
    );
    assert_eq!(received(&sandbox, "click") + received(&sandbox, "js"), 0);
    assert!(
        sandbox
            .files_containing("added_next_year")
            .iter()
            .all(|path| path.ends_with("sidecar.log"))
    );
}

#[test]
fn a_denied_action_does_not_run_and_is_logged_as_denied() {
    let sandbox = scripted::sandbox();
    sandbox.policy(&json!({"approvals": {"desktop": "deny"}}));
    assert!(
        set(&mut reader(&sandbox), "x")
            .error()
            .starts_with("Denied")
    );
    assert_eq!(received(&sandbox, "set_value"), 0);
    let log = audit::recent(&sandbox.suite_home(), 10);
    assert!(
        log.iter()
            .any(|line| line.verb == "set_value" && line.decision == audit::Decision::Denied)
    );
}

#[test]
fn the_sidecar_inherits_no_credential_and_no_global_pointer() {
    let sandbox = scripted::sandbox()
        .env("OPEN_COMPUTER_USE_ALLOW_GLOBAL_POINTER_FALLBACKS", "1")
        .env("API_KEY", "k");
    let seen = act(&mut Mcp::start(&sandbox), "added_next_year", &json!({})).ok();
    assert!(
        seen.contains(r#"POINTER_FALLBACKS": "0""#) && !seen.contains("API_KEY"),
        "{seen}"
    );
}

#[test]
fn each_sidecar_has_a_socket_namespace_of_its_own() {
    let sandbox = scripted::sandbox().env("OPEN_COMPUTER_USE_AGENT_SOCKET_NAMESPACE", "personal");
    let namespace = || {
        let seen = act(&mut Mcp::start(&sandbox), "added_next_year", &json!({})).ok();
        let seen: serde_json::Value = serde_json::from_str(&seen).unwrap();
        let namespace = seen["OPEN_COMPUTER_USE_AGENT_SOCKET_NAMESPACE"].as_str();
        namespace.unwrap().to_owned()
    };
    let (first, second) = (namespace(), namespace());
    assert!(first != second && first != "personal", "{first}");
}

#[test]
fn one_agent_controls_the_desktop_until_its_turn_ends_or_it_dies() {
    let sandbox = scripted::sandbox();
    let (mut first, mut second) = (reader(&sandbox), reader(&sandbox));
    set(&mut first, "x").ok();
    assert!(
        set(&mut second, "x")
            .error()
            .contains(&format!("(PID {})", first.pid()))
    );
    read(&mut second, "notes").ok();

    let home = sandbox.suite_home();
    let record = owner::records(&home)
        .find(|record| record.owner.process == first.process())
        .unwrap();
    desktop::turn_end(&home, &record.owner);
    eventually("the sidecar is told", || {
        received(&sandbox, TURN_ENDED) == 1
    });
    eventually("the second takes over", || !set(&mut second, "x").is_error);
    assert!(
        set(&mut first, "x")
            .error()
            .contains(&format!("(PID {})", second.pid()))
    );

    second.kill();
    set(&mut first, "x").ok();
    assert_eq!(received(&sandbox, "initialize"), 2);
}

#[test]
fn idling_ends_the_turn() {
    let sandbox = scripted::sandbox();
    sandbox.policy(&json!({"desktop": {"idle_seconds": 1}}));
    let mut idler = reader(&sandbox);
    set(&mut idler, "x").ok();
    eventually("the sidecar is told", || received(&sandbox, TURN_ENDED) > 0);
    let mut second = reader(&sandbox);
    eventually("the second takes over", || !set(&mut second, "x").is_error);
}

#[test]
fn the_app_that_hosts_the_agent_takes_no_input_whatever_its_name() {
    let sandbox = scripted::sandbox();
    let (mut mcp, editor) = (
        Mcp::start(&sandbox),
        format!("editor@{}", std::process::id()),
    );
    read(&mut mcp, &editor).ok();
    assert!(
        act(
            &mut mcp,
            "click",
            &json!({"app": editor, "element_index": "3"})
        )
        .error()
        .contains("hosts this agent")
    );
    assert!(
        read(&mut mcp, "Google Chrome for Testing")
            .error()
            .contains("own browser")
    );
    assert_eq!(
        (
            received(&sandbox, "click"),
            received(&sandbox, "get_app_state")
        ),
        (0, 1)
    );
}

#[test]
fn a_large_tree_is_paged_and_searched() {
    let sandbox = scripted::sandbox();
    let mut mcp = Mcp::start(&sandbox);
    let first = read(&mut mcp, "ledger").ok();
    assert!(
        first.len() < 12_200 && first.contains("[Page 1 of "),
        "{}",
        first.len()
    );
    let count: u32 = first
        .rsplit_once(" of ")
        .unwrap()
        .1
        .split('.')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    let mut state = |arguments| look(&mut mcp, "get_app_state", &arguments);
    assert!(
        state(json!({"app": "ledger", "page": count}))
            .ok()
            .contains("9000 push button Pay")
    );
    assert!(
        state(json!({"app": "ledger", "page": 999}))
            .error()
            .contains(&format!("1 to {count}"))
    );
    let found = state(json!({"app": "ledger", "grep": "order 2999."})).ok();
    assert!(
        found.contains("9000 push button Pay") && found.lines().count() == 6,
        "{found}"
    );
}

#[test]
fn another_agents_chrome_is_neither_listed_nor_read_nor_driven() {
    let (sandbox, site) = (scripted::sandbox().with_browser().headless(), Site::start());
    site.page("/", "<title>Bank</title>");
    let (mut browsing, mut mcp) = (Mcp::start(&sandbox), Mcp::start(&sandbox));
    browsing
        .call(
            "agent_browser",
            json!({"commands": [["open", site.url("/")]]}),
        )
        .ok();
    let home = sandbox.suite_home();
    let pid = owner::records(&home)
        .find_map(|record| browser::status(&home, &record.owner))
        .unwrap()
        .chrome_pid;
    let apps = format!(
        "Chromium -- Chromium [running, pid={pid}, window=Bank]\nnotes -- notes [running, pid=4000000]"
    );
    std::fs::write(sandbox.home().join("apps"), apps).unwrap();

    assert_eq!(
        look(&mut mcp, "list_apps", &json!({})).ok(),
        "notes -- notes [running, pid=4000000]"
    );
    let chrome = format!("Chromium@{pid}");
    let refusal = read(&mut mcp, &chrome).error();
    assert!(
        refusal.contains("own browser") && !refusal.contains("Pay"),
        "{refusal}"
    );
    act(
        &mut mcp,
        "click",
        &json!({"app": chrome, "element_index": "3"}),
    )
    .error();
    assert_eq!(received(&sandbox, "click"), 0);
}

#[test]
fn a_desktop_has_one_controller_across_suite_homes() {
    let (shared, other) = (aus_rig::Display::start(), aus_rig::Display::start());
    let sandboxes = [&shared, &shared, &other].map(|display| scripted::sandbox().on(display));
    let [mut first, mut second, mut apart] = sandboxes.each_ref().map(reader);
    set(&mut first, "mine").ok();
    assert!(
        set(&mut second, "mine too")
            .error()
            .contains("controlled by mcp-")
    );
    set(&mut apart, "elsewhere").ok();
}
