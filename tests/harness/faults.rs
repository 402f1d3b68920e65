//! A suite that is missing or broken never stops a harness from starting, working or exiting.

use std::fs;

use aus_rig::Sandbox;
use aus_rig::harness::{Agent, Harness, attach};
use aus_shims::bundle::BINARIES;

use crate::world;

in_every_harness!(the_harness_works_without_the_suite);
in_harnesses!([claude, pi, dsh, opencode]: a_small_result_starts_no_process);

/// Lays the adapters out with a shell script in place of every binary, or with no binaries.
fn attach_stand_in(sandbox: &Sandbox, script: Option<&str>) {
    attach(sandbox);
    let bin = sandbox.suite_home().path().join("bin");
    fs::remove_file(&bin).unwrap();
    if let Some(script) = script {
        let stand_in = sandbox.script("stand-in", &format!("#!/bin/sh\n{script}\n"));
        fs::create_dir(&bin).unwrap();
        for name in BINARIES {
            std::os::unix::fs::symlink(&stand_in, bin.join(name)).unwrap();
        }
    }
}

fn the_harness_works_without_the_suite(harness: Harness) {
    for stand_in in [
        None,
        Some("kill -KILL $$"),
        Some("echo '{\"result\": {\"tools\": 7'"),
    ] {
        let sandbox = Sandbox::new();
        attach_stand_in(&sandbox, stand_in);
        let log = world::test_run(&sandbox, 280, 0);
        let mut agent = Agent::launch(harness, &sandbox).unattended().start();
        agent.prompt("Run the tests");
        world::assert_has(&agent.shell("run-tests"), log.trim_end());
        agent.finish();
        assert!(agent.quit().success(), "{stand_in:?}");
        sandbox.wait_no_processes();
    }
}

fn a_small_result_starts_no_process(harness: Harness) {
    let sandbox = Sandbox::new();
    let trace = sandbox.root().join("trace");
    attach_stand_in(
        &sandbox,
        Some(&format!("echo \"${{0##*/}}\" >> '{}'", trace.display())),
    );
    let runs = || {
        let trace = fs::read_to_string(&trace).unwrap();
        trace
            .lines()
            .filter(|name| {
                ["-post-tool-use", "-tool-result", "-execute"]
                    .iter()
                    .any(|it| name.ends_with(it))
            })
            .count()
    };
    world::test_run(&sandbox, 600, 0);
    let mut agent = Agent::launch(harness, &sandbox).unattended().start();
    agent.prompt("Work");
    if harness == Harness::Claude {
        // Its hooks are chosen by the tool's name, not by the result's size.
        agent.call("Read", serde_json::json!({"file_path": trace}));
    } else {
        agent.shell("echo small");
    }
    assert_eq!(runs(), 0);
    agent.shell("run-tests");
    assert_eq!(runs(), 1);
}
