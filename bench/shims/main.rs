//! What the suite adds to a harness's events. Run `tests/isolate cargo bench --bench shims`.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use aus_core::os::budget::Budget;
use aus_core::os::command;
use aus_rig::harness::attach;
use aus_rig::{Mcp, PATIENCE, Sandbox, binary, tools};
use serde_json::{Value, json};

const RUNS: usize = 300;

fn main() {
    let sandbox = Sandbox::new().with_browser().headless();
    attach(&sandbox);
    let bare = bare_program(&sandbox);
    println!("| Event | Median of {RUNS} | Bare Rust process | Ratio |\n|---|---|---|---|");
    let row = |label: &str, shim: &str, expected: &str, event: &dyn Fn(usize) -> Value| {
        // In turns, so that the machine's load weighs on both alike.
        let pair = |run| {
            let input = sandbox.root().join("event");
            fs::write(&input, event(run).to_string()).unwrap();
            (
                time(&sandbox, &binary(shim), &input, expected),
                time(&sandbox, &bare, &input, ""),
            )
        };
        let (ours, floor): (Vec<_>, Vec<_>) = (0..RUNS).map(pair).unzip();
        let (ours, floor) = (median(ours), median(floor));
        println!(
            "| `{shim}`, {label} | {ours:.2} ms | {floor:.2} ms | {:.2} |",
            ours / floor
        );
    };
    let claude = |text: &str| json!({"tool_name": "Bash", "tool_input": {"command": "make test"}, "tool_response": {"stdout": text}});
    let adapter = |harness: &str, text: &str| {
        let result = json!({"tool": "bash", "input": {"command": "make test"}, "content": [{"type": "text", "text": text}]});
        json!({"harness": harness, "caller": {"session": "s"}, "result": result})
    };
    row(
        "startup",
        "aus-claude-session-start",
        "",
        &|_| json!({"session_id": "s", "source": "startup"}),
    );
    row(
        "idle",
        "aus-claude-user-prompt-submit",
        "",
        &|_| json!({"prompt": "hello"}),
    );
    row("small result", "aus-claude-post-tool-use", "", &|_| {
        claude("ok")
    });
    row(
        "idle",
        "aus-claude-stop",
        "",
        &|_| json!({"background_tasks": []}),
    );
    row("idle", "aus-pi-before-agent-start", "threshold", &|_| {
        adapter("pi", "")
    });
    row("idle", "aus-turn-end", "person", &|_| adapter("pi", ""));
    row(
        "30 KB log",
        "aus-claude-post-tool-use",
        "retrieve id=",
        &|run| claude(&log("claude", run)),
    );
    row(
        "small error",
        "aus-claude-failure",
        "",
        &|_| json!({"hook_event_name": "PostToolUseFailure", "error": "Exit code 1\nno"}),
    );
    row("30 KB log", "aus-pi-tool-result", "retrieve id=", &|run| {
        adapter("pi", &log("pi", run))
    });
    row("30 KB log", "aus-dsh-execute", "retrieve id=", &|run| {
        adapter("dsh", &log("dsh", run))
    });

    let mut node = sandbox.command(tools::node());
    node.arg(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/bench/shims/adapters.mjs"
    ))
    .arg(sandbox.suite_home().path().join("hooks"));
    println!(
        "\n{}",
        command::run(node.arg(log("adapters", 0)), &Budget::of(PATIENCE)).unwrap()
    );

    let mut server = Mcp::start(&sandbox);
    server
        .call(
            "agent_browser",
            json!({"commands": [["open", "about:blank"], ["snapshot"]]}),
        )
        .ok();
    let launcher = sandbox.processes_with("aus-launcher")[0];
    println!("| With a page open | Resident memory |\n|---|---|");
    println!(
        "| `aus serve` | {:.1} MB |\n| `aus-launcher` | {:.1} MB |",
        resident(server.pid()),
        resident(launcher.pid)
    );
}

/// An empty `main`, built as the shims are.
fn bare_program(sandbox: &Sandbox) -> PathBuf {
    let (source, program) = (sandbox.root().join("bare.rs"), sandbox.root().join("bare"));
    fs::write(&source, "fn main() {}").unwrap();
    let mut rustc = Command::new("rustc");
    rustc
        .args(["-O", "-Clto=fat", "-Cstrip=symbols", "-o"])
        .args([&program, &source]);
    command::run(&mut rustc, &Budget::of(PATIENCE)).unwrap();
    program
}

/// A test log that differs from run to run, so that each one is stored anew.
fn log(name: &str, run: usize) -> String {
    let mut log = format!("running suite {name} {run}\n");
    for number in 0..830 {
        writeln!(log, "test orders::case_number_{number:03} ... ok").unwrap();
    }
    log + "test cart::totals ... FAILED\nsrc/cart.rs:88:9: expected 3, found 2\ntest result: FAILED. 830 passed; 1 failed\n"
}

/// From the start of a process to its end.
fn time(sandbox: &Sandbox, program: &Path, input: &Path, expected: &str) -> Duration {
    let mut command = sandbox.command(program);
    command.stdin(File::open(input).unwrap());
    let start = Instant::now();
    let output = command.output().unwrap();
    let elapsed = start.elapsed();
    assert!(
        output.stderr.is_empty() && String::from_utf8_lossy(&output.stdout).contains(expected),
        "{output:?}"
    );
    elapsed
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

fn resident(pid: u32) -> f64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status
        .split_once("VmRSS:")
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap()
        .parse::<f64>()
        .unwrap()
        / 1024.0
}
