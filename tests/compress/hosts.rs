//! What the model receives in the real harnesses.

use aus_rig::Sandbox;
use aus_rig::harness::{self, Agent, Harness};
use serde_json::json;

use crate::{ERROR, id_in, lines, log, prose, served, stats};

/// A sandbox in which each named program prints its text.
fn printing(programs: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new().with_programs(&["bash", "cat"]);
    for (name, text) in programs {
        std::fs::write(sandbox.project().join(format!("{name}.log")), text).unwrap();
        sandbox.script(name, &format!("#!/bin/sh\nexec cat {name}.log\n"));
    }
    sandbox
}

#[test]
fn the_model_gets_a_shortened_log_and_retrieves_a_dropped_line() {
    let sandbox = printing(&[("serve", &log(400))]);
    let mut claude = Agent::start(Harness::Claude, &sandbox);
    claude.prompt("run the service");
    let shortened = claude.shell("serve");
    assert!(
        shortened.contains(ERROR) && !shortened.contains(&served(77)) && shortened.len() < 1000,
        "{shortened}"
    );
    let found = claude.call(
        "agent_upgrade_retrieve",
        json!({"id": id_in(&shortened), "grep": "order 77 "}),
    );
    assert!(
        found.text.starts_with(&format!("78:{}", served(77))),
        "{}",
        found.text
    );
    assert!(
        claude
            .shell("cd . && cat serve.log")
            .contains(log(400).trim_end())
    );
    claude.finish();
}

#[test]
fn what_a_host_would_cut_is_ranked_and_reaches_the_model_uncut() {
    let text = format!("{}{ERROR}\n{}the end\n", prose(0..3000), prose(3000..6000));
    for harness in harness::ALL {
        let sandbox = printing(&[("build", &text)]);
        let mut agent = Agent::start(harness, &sandbox);
        agent.prompt("build it");
        for command in ["build", "build >&2"] {
            let seen = agent.shell(command);
            assert!(
                seen.starts_with("[Shortened by aus") && seen.len() > 25_000,
                "{harness:?}: {seen:.600}"
            );
            assert!(
                seen.contains(ERROR) && seen.contains("the end") && !seen.contains("truncated")
            );
            assert!(
                sandbox
                    .run(&["retrieve", id_in(&seen)])
                    .stdout
                    .contains(&text)
            );
        }
        assert!(!agent.shell("cat build.log").contains("retrieve id="));
        agent.finish();
    }
}

#[test]
fn savings_count_against_the_preview_that_the_model_would_have_had() {
    let sandbox = printing(&[("serve", &lines(0..2000, served))]);
    let mut claude = Agent::start(Harness::Claude, &sandbox);
    claude.prompt("run the service");
    assert!(claude.shell("serve").contains(&served(1999)));
    assert_eq!(stats(&sandbox)["bytes_before"], 2000);
    claude.finish();
}
