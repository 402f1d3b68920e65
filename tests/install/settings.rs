//! Users' files are kept as they are, or refused by name with nothing changed.

use std::fs;
use std::os::unix::fs::symlink;

use aus_rig::harness::Harness;

use crate::machine::{
    CLAUDE_SETTINGS, DSH_SETTINGS, Machine, PI_SETTINGS, assert_has, set_mode, succeed,
};

const INSTALL: &str = "install --yes --no-runtimes --capability loop";
const ALL_SETTINGS: [&str; 3] = [CLAUDE_SETTINGS, PI_SETTINGS, DSH_SETTINGS];

#[test]
fn linked_settings_stay_linked_and_come_back_byte_for_byte() {
    let machine = Machine::with_all();
    machine.write(
        CLAUDE_SETTINGS,
        "\u{feff}{\"enabledPlugins\":{ },\"env\":{\"MAX_THINKING_TOKENS\":8000},\"model\":\"\\u006fpus\"}",
    );
    for (number, name) in ALL_SETTINGS.iter().enumerate() {
        let (link, real) = (
            machine.home().join(name),
            machine.home().join(format!("dotfile {number}")),
        );
        fs::rename(&link, &real).unwrap();
        set_mode(&real, 0o640);
        symlink(real, link).unwrap();
    }
    let before = machine.tree();
    machine.ok(INSTALL);
    machine.ok(INSTALL);
    assert!(
        ALL_SETTINGS
            .iter()
            .all(|name| machine.home().join(name).is_symlink())
    );
    assert_has(&machine.read("dotfile 0"), "aus@");
    machine.ok("uninstall --yes");
    machine.assert_unchanged(&before);
}

#[test]
fn blank_settings_come_back_blank() {
    let machine = Machine::with(&[Harness::Claude, Harness::Pi]);
    for blank in ["", "\n", "\u{feff} \r\n"] {
        machine.write(CLAUDE_SETTINGS, blank);
        machine.write(PI_SETTINGS, blank);
        machine.ok(INSTALL);
        assert_has(&machine.read(CLAUDE_SETTINGS), "aus@");
        assert_has(&machine.read(PI_SETTINGS), "hooks/pi");
        assert!(!machine.ok("uninstall --yes").contains("picks it up"));
        assert_eq!(machine.read(CLAUDE_SETTINGS), blank);
        assert_eq!(machine.read(PI_SETTINGS), blank);
    }
}

#[test]
fn a_refused_removal_gives_only_a_cure_that_can_work() {
    let machine = Machine::with(&[Harness::Pi]);
    machine.ok(INSTALL);
    machine.write(PI_SETTINGS, "{");
    let said = machine.fails("uninstall --yes --harness pi");
    assert_has(&said, "Correct it");
    assert!(!said.contains("leave"), "{said}");
}

#[test]
fn unusable_settings_are_refused_by_name() {
    let machine = Machine::with_all();
    for name in ALL_SETTINGS {
        let (good, path) = (machine.read(name), machine.home().join(name));
        for (text, mode, why) in [
            ("{ \"a\": 1 // mine\n}", 0o644, "comments are not allowed"),
            ("{ \"a\": ", 0o644, "not valid JSON"),
            ("[]", 0o644, "does not hold a JSON object"),
            (&good, 0o444, "read-only"),
        ] {
            machine.write(name, text);
            set_mode(&path, mode);
            let before = machine.tree();
            let said = machine.fails(INSTALL);
            assert_has(&said, name);
            assert_has(&said, why);
            machine.assert_unchanged(&before);
        }
        set_mode(&path, 0o644);
    }
}

#[test]
fn later_edits_survive_and_a_harness_that_is_gone_is_still_cleaned() {
    let machine = Machine::with_all();
    let edit = |text: String| text.replacen('{', "{ \"mine\": 1,", 1);
    let expected = [CLAUDE_SETTINGS, DSH_SETTINGS].map(|name| edit(machine.read(name)));
    machine.ok(INSTALL);
    for name in [CLAUDE_SETTINGS, DSH_SETTINGS] {
        machine.write(name, &edit(machine.read(name)));
    }
    for program in ["claude", "pi", "dsh"] {
        fs::remove_file(machine.bin().join(program)).unwrap();
    }
    assert_has(&machine.ok("upgrade --yes"), "All is up to date.");
    machine.ok("uninstall --yes");
    assert_eq!(
        [CLAUDE_SETTINGS, DSH_SETTINGS].map(|name| machine.read(name)),
        expected
    );
    let traces = machine.files_containing("agent-upgrade-suite");
    assert!(
        !traces.iter().any(|path| path.starts_with(machine.home())),
        "{traces:?}"
    );
}

#[test]
fn a_tool_name_clash_is_found_before_it_stops_pi() {
    let machine = Machine::with(&[Harness::Pi]);
    let tool = "{ name: 'agent_upgrade_retrieve', label: 'x', description: 'x', parameters: {}, execute() {} }";
    machine.write(
        ".pi/agent/extensions/rival/index.js",
        &format!("export default (pi) => pi.registerTool({tool});"),
    );
    let settings = machine.read(PI_SETTINGS);
    assert_has(
        &machine.fails(INSTALL),
        "\"agent_upgrade_retrieve\" conflicts with",
    );
    assert_eq!(machine.read(PI_SETTINGS), settings);
    let mut agent = machine.agent(Harness::Pi);
    agent.prompt("Hello");
    agent.finish();

    fs::remove_dir_all(machine.home().join(".pi/agent/extensions")).unwrap();
    machine.ok("install --yes");
    machine.ok("doctor");
}

#[test]
fn a_plugin_that_the_user_switched_off_stays_off() {
    let machine = Machine::with(&[Harness::Claude]);
    machine.ok(INSTALL);
    succeed(machine.command(machine.bin().join("claude")).args([
        "plugin",
        "disable",
        "aus@agent-upgrade-suite",
    ]));
    assert_has(
        &machine.ok("install --yes --no-runtimes --capability desktop"),
        "Refresh the Claude Code plugin",
    );
    assert_has(&machine.fails("doctor"), "it is switched off");
    assert_has(
        &machine.ok("install --yes --harness claude"),
        "Switch on the Claude Code plugin",
    );
    assert_has(&machine.read(CLAUDE_SETTINGS), "suite\": true");
}
