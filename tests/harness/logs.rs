//! One long log through each harness: the model gets a short one, and can have the rest.

use aus_rig::Sandbox;
use aus_rig::harness::{Agent, Harness};
use serde_json::json;

use crate::world::{self, FAILURE, assert_has, word_after};

in_harnesses!([claude, pi, dsh, opencode]: a_long_log_reaches_the_model_short_and_whole);
in_every_harness!(a_unicode_line_separator_is_only_text);

/// OpenCode stops reading when a command exits, and so can lose the end of a large burst by itself.
fn stay_until_saved(sandbox: &Sandbox) {
    let script = std::fs::read_to_string(sandbox.bin().join("run-tests")).unwrap();
    let saved = r#"/bin/grep -rqs 'test result' "$HOME/.local/share/opencode/tool-output""#;
    let wait = format!("\nuntil {saved}; do /bin/sleep 0.05; done\nexit");
    sandbox.script("run-tests", &script.replace("\nexit", &wait));
}

fn a_long_log_reaches_the_model_short_and_whole(harness: Harness) {
    let sandbox = Sandbox::new().with_programs(&["cat"]);
    let mut agent = Agent::start(harness, &sandbox);
    agent.prompt("Run the tests");
    // A failure takes another way in Claude Code, which `tests/compress/failed.rs` follows.
    let code = u8::from(harness != Harness::Claude) * 3;
    // Every harness passes on the first, and cuts the second before any hook, which loses the failure.
    for tests in [600, 8000] {
        let log = world::test_run(&sandbox, tests, code);
        if harness == Harness::OpenCode && tests == 8000 {
            stay_until_saved(&sandbox);
        }
        let seen = agent.shell("run-tests");
        assert!(
            seen.len() < 2000,
            "{} of {} bytes: {seen:.3000}",
            seen.len(),
            log.len()
        );
        assert_has(&seen, FAILURE);
        assert_has(&seen, &format!("{tests} passed; 1 failed"));
        // OpenCode never tells the model an exit code.
        assert!(
            code == 0
                || harness == Harness::OpenCode
                || seen.contains("code 3")
                || seen.contains("code: 3"),
            "{seen}"
        );

        let (id, dropped) = (
            word_after(&seen, "retrieve id="),
            "test orders::case_00123 ... ok",
        );
        assert!(!seen.contains(dropped));
        assert_has(
            &agent
                .call(
                    "agent_upgrade_retrieve",
                    json!({"id": id, "grep": "case_00123"}),
                )
                .text,
            dropped,
        );
        assert_has(&sandbox.run(&["retrieve", &id]).stdout, log.trim_end());
    }

    let log = world::test_run(&sandbox, 600, 0);
    std::fs::write(sandbox.project().join("saved.log"), &log).unwrap();
    assert_eq!(
        agent.shell("cat saved.log").trim_end(),
        log.trim_end(),
        "a file that is read stays exact"
    );
    agent.finish();

    sandbox.policy(&json!({"loop": {"threshold_bytes": 1500}}));
    world::test_run(&sandbox, 150, 0);
    agent.prompt("Again, under my own threshold");
    assert_has(&agent.shell("run-tests"), "retrieve id=");
}

fn a_unicode_line_separator_is_only_text(harness: Harness) {
    let sandbox = Sandbox::new();
    let line = "one\u{2028}two\u{2029}three";
    let log = world::test_run(&sandbox, 600, 0) + line;
    let mut compress = assert_cmd::Command::from_std(sandbox.aus(&["compress"]));
    let shortened = String::from_utf8(compress.write_stdin(log).output().unwrap().stdout).unwrap();
    let mut agent = Agent::start(harness, &sandbox);
    agent.prompt("Find it");
    let wanted = json!({"id": word_after(&shortened, "retrieve id="), "grep": "three"});
    assert_has(&agent.call("agent_upgrade_retrieve", wanted).text, line);
}
