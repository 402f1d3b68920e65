//! Each feature through each real harness, from the model's tool call to its receipt of the result, and through the
//! command line. Run `tests/isolate cargo bench --bench features`.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

use std::time::Instant;

use aus_rig::harness::{self, ALL, Agent};
use aus_rig::{Display, Mcp, Sandbox, Site};
use serde_json::json;

const RUNS: usize = 15;

fn median(mut work: impl FnMut() -> String, expected: &str) -> f64 {
    let one_run = |_| {
        let began = Instant::now();
        let output = work();
        assert!(output.contains(expected), "{output}");
        began.elapsed()
    };
    let mut times: Vec<_> = (0..RUNS).map(one_run).collect();
    times.sort();
    times[RUNS / 2].as_secs_f64() * 1000.0
}

fn main() {
    let (display, site) = (Display::start(), Site::start());
    site.page(
        "/form",
        "<form action=/done><input id=a><input id=b><input id=c><button>Send</button></form>",
    );
    site.page("/done", "Recorded").page(
        "/table",
        &format!(
            "<table>{}",
            "<tr><td>Order<td><button>Ship</button>".repeat(500)
        ),
    );
    let sandbox = Sandbox::new()
        .with_browser()
        .with_programs(&["sh", "bash"])
        .on(&display);
    let log = format!(
        "{}test cart::totals ... FAILED\n",
        "test orders::one_of_many_cases ... ok\n".repeat(750)
    );
    sandbox.script("run-tests", &format!("#!/bin/sh\nprintf %s '{log}'\n"));
    let form = json!([
        ["open", site.url("/form")],
        ["fill", "#a", "1"],
        ["fill", "#b", "2"],
        ["fill", "#c", "3"],
        ["click", "button"],
        ["get", "text"]
    ]);

    println!(
        "| Median of {RUNS}, ms | `help` | Form job in one call | Screenshot | Shell, small | Shell, 29 KB compressed | Retrieve |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let mut id = String::new();
    for harness in ALL {
        let mut agent = Agent::start(harness, &sandbox);
        agent.prompt("Work");
        agent
            .shell("run-tests")
            .split("retrieve id=")
            .nth(1)
            .unwrap()[..12]
            .clone_into(&mut id);
        let help = median(|| agent.browse(json!([["help"]])), "snapshot");
        let job = median(|| agent.browse(form.clone()), "Recorded");
        let small = median(|| agent.shell("echo small"), "small");
        let large = median(|| agent.shell("run-tests"), "retrieve id=");
        let retrieve = median(
            || {
                agent
                    .call(
                        "agent_upgrade_retrieve",
                        json!({"id": id, "grep": "FAILED"}),
                    )
                    .text
            },
            "totals",
        );
        // Last, because the harness sends every image again with each later request.
        let shot = median(|| agent.browse(json!([["screenshot"]])), "Saved");
        println!(
            "| {} | {help:.0} | {job:.0} | {shot:.0} | {small:.0} | {large:.0} | {retrieve:.0} |",
            harness.name()
        );
        agent.finish();
        agent.quit();
    }

    without_a_harness(&sandbox, &site, &id);
}

/// Times the server and the command line. `id` names a stored original.
fn without_a_harness(sandbox: &Sandbox, site: &Site, id: &str) {
    println!("\n| Median of {RUNS} | ms |\n|---|--:|");
    let mut mcp = Mcp::start(sandbox);
    for path in ["/form", "/table"] {
        mcp.call(
            "agent_browser",
            json!({"commands": [["open", site.url(path)]]}),
        )
        .ok();
        let look = median(
            || {
                mcp.call("agent_browser", json!({"commands": [["get", "url"]]}))
                    .ok()
            },
            path,
        );
        println!(
            "| A whole call that only looks at `{path}`, the login detector included | {look:.1} |"
        );
    }
    drop(mcp);
    for harness in ALL {
        harness::put_on_path(harness, sandbox);
    }
    let url = site.url("/done");
    for (arguments, expected) in [
        (&["browse", &url][..], "Recorded"),
        (&["scan"], ""),
        (&["status"], ""),
        (&["stats"], ""),
        (&["retrieve", id], "FAILED"),
    ] {
        println!(
            "| `aus {}` | {:.1} |",
            arguments[0],
            median(|| sandbox.run(arguments).stdout, expected)
        );
    }
}
