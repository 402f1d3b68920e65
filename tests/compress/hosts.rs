//! What the real Claude Code's model receives.

use aus_rig::Sandbox;
use aus_rig::harness::{Agent, Harness};
use serde_json::json;

use crate::{ERROR, id_in, lines, log, served, stats};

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
fn a_preview_is_replaced_only_by_what_is_smaller_or_shows_what_it_hides() {
    let routine = lines(0..2000, served);
    let errors = lines(0..60, |n| format!("{ERROR} on volume {n}"));
    let notes = lines(0..60, |n| {
        format!("{} {}", served(n), "and more ".repeat(n + 1))
    });
    let flood = lines(0..700, |n| format!("{ERROR} on volume {n}"));
    let [errors, notes, flood] = [errors, notes, flood].map(|end| routine.clone() + &end);
    let sandbox = printing(&[
        ("routine", &routine),
        ("errors", &errors),
        ("notes", &notes),
        ("flood", &flood),
    ]);
    let mut claude = Agent::start(Harness::Claude, &sandbox);
    claude.prompt("run them all");

    let smaller = claude.shell("routine");
    assert!(smaller.contains(&served(1999)), "{smaller}");
    assert_eq!(sandbox.run(&["retrieve", id_in(&smaller)]).stdout, routine);
    assert!(
        stats(&sandbox)["bytes_before"].as_u64().unwrap() <= 2500,
        "savings count against the preview"
    );

    assert!(claude.shell("errors").contains("on volume 59"));
    for larger in ["notes", "flood"] {
        let preview = claude.shell(larger);
        assert!(
            preview.contains("<persisted-output>") && !preview.contains("retrieve id="),
            "{preview}"
        );
    }
    claude.finish();
}
