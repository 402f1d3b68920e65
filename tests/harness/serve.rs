//! `aus serve` as an MCP server: its protocol, its order of calls and its ways to end.

use std::io::{Seek, Write};
use std::process::Stdio;

use aus_core::os::budget::Budget;
use aus_core::os::command;
use aus_core::os::process::Signal;
use aus_rig::{Mcp, PATIENCE, Sandbox, eventually_some, tools};
use serde_json::{Value, json};

use crate::world::{self, assert_has};

/// Everything that the server answers to this input.
fn answers(sandbox: &Sandbox, input: &[u8]) -> Vec<Value> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).unwrap();
    file.rewind().unwrap();
    let stdout = command::run(sandbox.aus(&["serve"]).stdin(file), &Budget::of(PATIENCE)).unwrap();
    stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn bad_input_gets_an_error_and_the_server_goes_on() {
    let deep = format!(
        r#"{{"id":4,"method":"tools/call","params":{}{}}}"#,
        "[".repeat(9999),
        "]".repeat(9999)
    );
    let lines: [(&[u8], Value, i32); 9] = [
        (br#"{"id":1,"method":"prompts/list"}"#, 1.into(), -32601),
        (b"{not json", Value::Null, -32700),
        (b"\xff\xfe\0", Value::Null, -32700),
        (b"[]", Value::Null, -32600),
        (&vec![b'x'; 20 << 20], Value::Null, -32600),
        (
            br#"{"id":"two","method":"tools/call","params":{"name":"nothing"}}"#,
            "two".into(),
            -32602,
        ),
        (br#"{"id":3,"method":"tools/call"}"#, 3.into(), -32602),
        (deep.as_bytes(), 4.into(), -32700),
        (
            br#"{"id":5,"method":"tools/call","params":{"name":"\ud83d"}}"#,
            5.into(),
            -32700,
        ),
    ];
    let mut input: Vec<u8> = lines
        .iter()
        .flat_map(|(line, ..)| [line, &b"\r\n\n"[..]].concat())
        .collect();
    input.extend(br#"{"method":"notifications/cancelled"}"#);
    input.extend(b"\n{\"id\":6,\"method\":\"ping\"}");
    let mut answers = answers(&Sandbox::new(), &input);
    assert_eq!(
        answers.pop().unwrap(),
        json!({"jsonrpc": "2.0", "id": 6, "result": {}})
    );
    let errors: Vec<_> = answers
        .iter()
        .map(|it| (it["id"].clone(), it["error"]["code"].clone()))
        .collect();
    assert_eq!(errors, lines.map(|(_, id, code)| (id, code.into())));
}

#[test]
fn no_damage_to_a_request_ends_the_server() {
    let request =
        br#"{"id":1,"method":"tools/call","params":{"name":"agent_upgrade_retrieve","arguments":{"id":"0a"}}}"#;
    let (mut random, mut input) = (fastrand::Rng::with_seed(5), Vec::new());
    for _ in 0..2000 {
        let mut line = request.to_vec();
        for _ in 0..random.usize(1..4) {
            line[random.usize(..request.len())] = random.u8(..);
        }
        input.extend(line.into_iter().chain(*b"\n"));
    }
    input.extend(br#"{"id":"last","method":"ping"}"#);
    assert!(
        answers(&Sandbox::new(), &input)
            .iter()
            .any(|it| it["id"] == "last" && it["result"] == json!({}))
    );
}

#[test]
fn the_tools_follow_the_setup_and_cost_little_context() {
    let names = |tools: &[Value]| {
        tools
            .iter()
            .map(|tool| tool["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        names(&Mcp::start(&Sandbox::new()).list()),
        ["agent_upgrade_retrieve"]
    );
    let sandbox = world::sandbox().with_desktop();
    let tools = Mcp::spawn(&mut sandbox.aus(&["serve", "--harness", "claude"])).list();
    assert_eq!(tools.len(), 7, "{:?}", names(&tools));
    let bytes = Value::from(tools).to_string().len();
    assert!(bytes < 4500, "the schemas take {bytes} bytes");
}

#[test]
fn a_slow_call_holds_up_only_its_own_capability_until_it_is_cancelled() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    sandbox.policy(
        &json!({"browser": {"call_seconds": 900, "step_seconds": 900, "settle_seconds": 900}}),
    );
    let open = |path| json!({"commands": [["open", shop.url(path)]]});
    let mut mcp = Mcp::start(&sandbox);
    let [slow, dropped, queued] =
        ["/hang", "/remember", "/"].map(|path| mcp.send("agent_browser", open(path)));
    shop.wait_for("/hang");
    let other = mcp.request(
        "tools/call",
        &json!({"name": "agent_upgrade_retrieve", "arguments": {"id": "0"}}),
    );
    assert!(
        other["result"]["isError"] == true && other["result"].get("structuredContent").is_none(),
        "{other}"
    );
    assert!(shop.requests_to("/").is_empty());
    mcp.cancel(dropped);
    mcp.cancel(slow);
    assert_has(&mcp.wait(queued).ok(), "Shop");
    assert!(
        shop.requests_to("/remember").is_empty(),
        "a call cancelled in the queue never runs"
    );
}

#[test]
fn however_it_is_told_to_end_it_closes_the_browser_first() {
    let (sandbox, shop) = (world::sandbox(), world::shop());
    for signal in [
        None,
        Some(Signal::SIGINT),
        Some(Signal::SIGTERM),
        Some(Signal::SIGHUP),
    ] {
        let mut mcp = Mcp::start(&sandbox);
        mcp.call(
            "agent_browser",
            json!({"commands": [["open", shop.url("/")]]}),
        )
        .ok();
        let browser = world::the_browser(&sandbox);
        mcp.send(
            "agent_browser",
            json!({"commands": [["open", shop.url("/hang")]]}),
        );
        match signal {
            Some(signal) => assert!(mcp.process().signal(signal)),
            None => mcp.close_stdin(),
        }
        assert!(mcp.wait_exit().success(), "{signal:?}");
        assert!(!browser.is_alive(), "{signal:?}");
        sandbox.wait_no_processes();
    }
}

#[test]
fn it_ends_with_its_parent_though_stdin_stays_open() {
    let sandbox = Sandbox::new();
    let mut shell = sandbox.command(tools::system("sh"));
    shell
        .args(["-c", "\"$0\" serve --harness pi; true"])
        .arg(aus_rig::binary("aus"))
        .stderr(Stdio::null());
    let parent = Mcp::spawn(&mut shell);
    let server = eventually_some("it runs", || {
        sandbox
            .processes_with("serve")
            .into_iter()
            .find(|it| it.pid != parent.pid())
    });
    parent.process().signal(Signal::SIGKILL);
    world::wait_gone(server);
}
