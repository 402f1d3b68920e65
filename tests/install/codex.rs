//! Codex: a plugin whose hooks wait for the person's trust, and a `config.toml` that keeps its bytes.

use std::fs;
use std::os::unix::fs::MetadataExt;

use aus_rig::harness::{Harness, put_on_path, trust_hooks};

use crate::machine::{CREDENTIAL, Machine, assert_has, read_page, set_mode};

const CONFIG: &str = ".codex/config.toml";
const INSTALL: &str = "install --yes --no-runtimes";
const UNTRUSTED: &str = "only once you trust them";

fn machine() -> Machine {
    let mut machine = Machine::new();
    machine.sandbox = machine.sandbox.with_browser();
    put_on_path(Harness::Codex, &machine);
    machine
}

#[test]
fn trust_is_left_to_the_person_and_goes_with_the_plugin() {
    let machine = machine();
    let config = "# mine\nmodel   = 'm'\n\n[tui]\nanimations = false\n";
    machine.write(CONFIG, config);
    assert_has(&machine.ok("scan"), "0.177.4");
    let installed = machine.ok(INSTALL);
    for said in [installed, machine.ok("doctor")] {
        assert_has(&said, UNTRUSTED);
        assert_has(&said, "stay uncompressed");
    }
    assert!(!machine.read(CONFIG).contains("trusted"));

    trust_hooks(&machine);
    assert_has(&machine.ok("upgrade --yes"), "up to date");
    assert_has(&machine.ok("doctor"), "its hooks are trusted");
    let mut agent = machine.agent(Harness::Codex);
    agent.approve(true);
    read_page(&mut agent, &machine.mirror);
    agent.finish();
    machine.wait_none_with("--user-data-dir");
    agent.quit();

    // It works with Codex gone, too.
    fs::remove_file(machine.bin().join("codex")).unwrap();
    machine.ok("uninstall --yes");
    assert_eq!(machine.read(CONFIG), config);
    assert!(!machine.home().join(".codex/plugins/cache").exists());
}

#[test]
fn its_settings_keep_their_bytes_link_and_mode() {
    let machine = machine();
    let link = machine.home().join(CONFIG);
    fs::create_dir(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink("../dotfiles/codex.toml", &link).unwrap();
    for config in [
        "",
        "# only a note",
        "\u{feff}model = \"m\"\r\n\r\n[tui]\r\nanimations=false # why\r\n",
        "[plugins.\"other@m\"]\nenabled = false\n\n[marketplaces]\n# the end\n",
    ] {
        machine.write("dotfiles/codex.toml", config);
        set_mode(&link, 0o640);
        machine.ok(INSTALL);
        assert_has(&machine.read(CONFIG), "aus@agent-upgrade-suite");
        machine.ok("uninstall --yes");
        assert_eq!(machine.read(CONFIG), config);
        assert!(link.is_symlink());
        assert_eq!(link.metadata().unwrap().mode() & 0o777, 0o640);
    }
}

#[test]
fn settings_that_were_not_there_go_and_malformed_ones_are_refused() {
    let machine = machine();
    machine.ok(INSTALL);
    machine.ok("uninstall --yes");
    assert!(!machine.home().join(CONFIG).exists());

    let malformed = format!("model = 'm'\nkey = {CREDENTIAL}\n");
    machine.write(CONFIG, &malformed);
    let refusal = machine.fails(INSTALL);
    assert_has(&refusal, "config.toml is not valid TOML near line 2");
    assert!(!refusal.contains(CREDENTIAL));
    assert_eq!(machine.read(CONFIG), malformed);
}

#[test]
fn a_damaged_copy_is_refreshed_and_a_plugin_that_is_switched_off_stays_off() {
    let machine = machine();
    machine.ok(INSTALL);
    let off = machine
        .read(CONFIG)
        .replace("enabled = true", "enabled = false");
    machine.write(CONFIG, &off);
    let version = env!("CARGO_PKG_VERSION");
    let copy = format!(".codex/plugins/cache/agent-upgrade-suite/aus/{version}/.mcp.json");
    machine.write(&copy, "{}");
    assert_has(
        &machine.ok("upgrade --yes"),
        "You have switched off the Codex plugin",
    );
    assert_has(&machine.read(&copy), "DISPLAY");
    assert_eq!(machine.read(CONFIG), off);
    machine.ok(&format!("{INSTALL} --harness codex"));
    assert_has(&machine.read(CONFIG), "enabled = true");
}
