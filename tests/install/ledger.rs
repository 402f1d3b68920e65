//! `state.json`: its format, its bounds, its lock, and what happens when it is damaged.

use std::fs;

use aus_core::os::files::{self, Lock};
use aus_core::state::setup::{Capability, Setup};
use aus_rig::harness::Harness;
use serde_json::json;

use crate::machine::{CLAUDE_SETTINGS, Machine, PI_SETTINGS, assert_has};

const INSTALL: &str = "install --yes --no-runtimes --capability loop";

/// The fixture is never edited: every later release must still open it, and undo what it records.
#[test]
fn a_format_1_ledger_is_read_and_undone() {
    let machine = Machine::new();
    let fixture =
        include_str!("format-1.json").replace("/home/user", machine.home().to_str().unwrap());
    machine.write(".agent-upgrade-suite/state.json", &fixture);
    let routed = json!({
        "env": { "ANTHROPIC_BASE_URL": "http://127.0.0.1:18787", "ENABLE_TOOL_SEARCH": "true" },
        "enabledPlugins": { "aus@agent-upgrade-suite": true },
    });
    machine.write(CLAUDE_SETTINGS, &routed.to_string());
    machine.write(
        PI_SETTINGS,
        r#"{"packages":["../../.agent-upgrade-suite/hooks/pi"]}"#,
    );

    let setup = Setup::load(&machine.suite_home());
    assert!(setup.headless && setup.has(Capability::Desktop) && setup.chrome.is_some());
    assert_eq!(
        machine.json("scan")["installed"]["harnesses"],
        json!(["claude", "pi", "dsh"])
    );
    machine.ok("upgrade --dry-run");
    machine.ok("uninstall --yes");
    assert_eq!(
        machine.read(CLAUDE_SETTINGS),
        r#"{"env":{"ANTHROPIC_BASE_URL":"http://127.0.0.1:4000"}}"#
    );
    assert!(!machine.home().join(".pi").exists());
}

#[test]
fn a_damaged_ledger_is_set_aside_and_a_lost_one_strands_no_harness() {
    let machine = Machine::with(&[Harness::Dsh]);
    let (before, home) = (machine.tree(), machine.suite_home());
    machine.ok(INSTALL);
    let choices = machine.ledger()["entry"]["choices"].take();
    fs::write(home.ledger(), "{\"format\": 1, \"setu").unwrap();
    assert_has(&machine.fails("doctor"), "is damaged");
    machine.ok("install --yes");
    assert_eq!(machine.ledger()["entry"]["choices"], choices);
    let aside =
        files::entries(home.path()).find(|path| path.to_string_lossy().contains(".damaged-"));
    assert_eq!(
        fs::read_to_string(aside.unwrap()).unwrap(),
        "{\"format\": 1, \"setu"
    );

    for name in ["state.json", "state.spare.json"] {
        fs::remove_file(home.path().join(name)).unwrap();
    }
    machine.ok("uninstall --yes");
    machine.assert_unchanged(&before);
}

#[test]
fn a_newer_format_and_a_held_lock_are_refused() {
    let machine = Machine::new();
    machine.ok(INSTALL);
    let lock = Lock::try_take(&machine.suite_home().path().join("state.lock"))
        .unwrap()
        .unwrap();
    assert_has(
        &machine.fails("uninstall --yes"),
        "Another install is running",
    );
    drop(lock);

    fs::write(machine.suite_home().ledger(), r#"{"format": 3}"#).unwrap();
    let before = machine.tree();
    for words in [INSTALL, "upgrade --yes", "uninstall --yes"] {
        assert_has(&machine.fails(words), "has format 3");
    }
    machine.assert_unchanged(&before);
}

#[test]
fn the_chain_of_prior_entries_is_bounded() {
    let machine = Machine::new();
    for flag in ["--headless", "--visible"].repeat(7) {
        machine.ok(&format!("{INSTALL} {flag}"));
    }
    let ledger = machine.ledger();
    assert_eq!(ledger["prior"].as_array().unwrap().len(), 10);
    assert_eq!(
        (
            &ledger["setup"]["headless"],
            &ledger["prior"][0]["choices"]["headless"]
        ),
        (&json!(false), &json!(true))
    );
    assert!(fs::metadata(machine.suite_home().ledger()).unwrap().len() < 8000);
}
