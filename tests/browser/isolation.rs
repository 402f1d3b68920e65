//! Nothing leads out of the task's browser, and nothing of the person's leads in.

use aus_core::os::budget::Budget;
use aus_core::os::command;
use aus_core::os::process::Process;
use aus_rig::{PATIENCE, Sandbox, tools};
use serde_json::json;

use crate::{Browser, has, lacks, on_both_versions};

#[test]
fn inherited_settings_and_credentials_reach_neither_program() {
    let sandbox = Sandbox::new()
        .with_browser()
        .env("ANTHROPIC_API_KEY", "sk-sentinel")
        .env("AGENT_BROWSER_USER_AGENT", "sentinel");
    let config = json!({"userAgent": "sentinel", "executablePath": "/bin/false"}).to_string();
    std::fs::write(sandbox.project().join("agent-browser.json"), &config).unwrap();
    aus_core::os::files::write_atomic(
        &sandbox.home().join(".agent-browser/config.json"),
        config.as_bytes(),
    )
    .unwrap();
    let mut b = Browser::with(sandbox);
    lacks(
        &b.show(
            "/",
            "<input><script>document.write(navigator.userAgent)</script>",
        ),
        "sentinel",
    );
    b.ok(json!([["fill", "input", "sentinel"]]));
    let (record, processes) = (b.record(), b.sandbox.processes());
    for part in [record.launcher, record.daemon, record.chrome] {
        assert!(processes.iter().any(|(process, _)| *process == part));
    }
    let holds_sentinel = |(process, line): &(Process, String)| {
        let environment =
            std::fs::read(format!("/proc/{}/environ", process.pid)).unwrap_or_default();
        format!("{line} {}", String::from_utf8_lossy(&environment)).contains("sentinel")
    };
    // The server was given the variables, so finding them there shows that the search works.
    let holders: Vec<_> = processes.into_iter().filter(holds_sentinel).collect();
    let pids: Vec<_> = holders.iter().map(|(process, _)| process.pid).collect();
    assert_eq!(pids, [b.mcp.pid()], "{holders:?}");
}

#[test]
fn a_session_outside_the_suite_is_left_alone() {
    let mut b = Browser::start();
    let personal = Sandbox::new()
        .env("AGENT_BROWSER_EXECUTABLE_PATH", tools::chromium())
        .env("AGENT_BROWSER_NO_VERSION_CHECK", "1");
    let run = |arguments: &[&str]| {
        command::run(
            personal.command(tools::agent_browser()).args(arguments),
            &Budget::of(PATIENCE),
        )
        .unwrap()
    };
    run(&["open", &b.site.page("/mine", "<input>").url("/mine")]);
    run(&["fill", "input", "half done"]);
    b.show("/", "ours");
    has(&b.error(json!([["close", "--all"]])), &["Nothing ran"]);
    b.ok(json!([["close"]]));
    has(&run(&["get", "value", "input"]), &["half done"]);
    run(&["close"]);
}

#[test]
fn the_relay_takes_one_client_that_is_no_web_page() {
    use tokio_tungstenite::tungstenite::{self, client::IntoClientRequest};
    let mut b = Browser::start();
    b.show("/", "first turn");
    let plan = b.record().plan;
    b.ok(json!([["close"]]));
    // Started early, the launcher listens and its daemon has yet to connect.
    let prompt = b.sandbox.root().join("plan.json");
    std::fs::write(&prompt, json!(plan).to_string() + "\n").unwrap();
    let (mut starter, stdin) = std::os::unix::net::UnixStream::pair().unwrap();
    let _launcher = crate::Running::start(
        b.sandbox
            .command(aus_rig::binary("aus-launcher"))
            .stdin(std::os::fd::OwnedFd::from(stdin)),
    );
    std::io::copy(&mut std::fs::File::open(prompt).unwrap(), &mut starter).unwrap();
    let daemon = aus_rig::eventually_some("the launcher runs", || crate::record(&b.sandbox)).daemon;
    let environment = std::fs::read_to_string(format!("/proc/{}/environ", daemon.pid)).unwrap();
    let address = environment
        .split('\0')
        .find_map(|pair| pair.strip_prefix("AGENT_BROWSER_CDP="))
        .unwrap();

    let mut from_page = address.into_client_request().unwrap();
    from_page
        .headers_mut()
        .insert("origin", b.site.url("").parse().unwrap());
    assert!(tungstenite::connect(from_page).is_err());
    assert!(tungstenite::connect(&address[..address.len() - 1]).is_err());
    b.show("/", "second turn");
    assert_eq!(b.record().daemon, daemon);
    assert!(tungstenite::connect(address).is_err());
}

#[test]
fn the_ordinary_tool_runs_no_script_and_reads_no_file() {
    on_both_versions(|b| {
        b.show(
            "/",
            "<input placeholder=\"it's\"><select><option>a</select>",
        );
        b.ok(json!([["find", "placeholder", "it's", "fill", "found"]]));
        for text in [
            "'+fetch(`/ran`)+'",
            "\"+fetch(`/ran`)+\"",
            "${fetch('/ran')}",
            "\\\"+fetch(`/ran`)//",
        ] {
            let xpath = format!("xpath={text}");
            let mut commands = vec![
                json!(["click", xpath]),
                json!(["get", "attr", "input", text]),
                json!(["select", "select", text]),
            ];
            commands.extend(
                [
                    "text",
                    "label",
                    "role",
                    "placeholder",
                    "alt",
                    "title",
                    "testid",
                    "first",
                ]
                .map(|by| json!(["find", by, text])),
            );
            commands.extend(
                ["text", "count", "box", "styles", "html"].map(|what| json!(["get", what, text])),
            );
            commands.extend(
                ["click", "frame", "scrollintoview", "screenshot"].map(|verb| json!([verb, text])),
            );
            commands.extend([
                json!(["snapshot", "-s", text]),
                json!(["scroll", "down", "-s", text]),
            ]);
            commands.extend([
                json!(["wait", text, "--timeout", "1"]),
                json!(["wait", "--text", text, "--timeout", "1"]),
            ]);
            for command in commands {
                b.call(json!([command]));
            }
        }
        // A script that does run is noticed, and after any that ran before it.
        b.privileged(json!([["eval", "fetch('/control')"]])).ok();
        b.site.wait_for("/control");
        assert!(b.site.requests_to("/ran").is_empty());

        let (index, private) = (
            b.sandbox.project().join("index.html"),
            b.sandbox.project().join("private.html"),
        );
        std::fs::write(&index, "approved <a href=private.html>next</a>").unwrap();
        std::fs::write(private, "confidential").unwrap();
        let url = format!("file://{}", index.display());
        for command in [
            json!(["open", url]),
            json!(["eval", "1"]),
            json!(["wait", "--fn", "true"]),
            json!(["cookies"]),
        ] {
            has(
                &b.error(json!([["open", b.site.url("/first")], command])),
                &["Nothing ran", "agent_browser_privileged"],
            );
        }
        assert!(b.site.requests_to("/first").is_empty());
        b.privileged(json!([["open", url]])).ok();
        has(&b.ok(json!([["get", "text"]])), &["approved"]);
        let followed = b.error(json!([["click", "a"], ["get", "text"]]));
        has(&followed, &["not approved"]);
        lacks(&followed, "confidential");
    });
}
