//! OpenCode: one link in its folder of plugins.

use aus_rig::harness::{Harness, put_on_path};
use serde_json::json;

use crate::machine::{Machine, assert_has, read_page, succeed};

const PLUGIN: &str = ".config/opencode/plugins/aus.js";
const INSTALL: &str = "install --yes --no-runtimes";

/// An OpenCode that has been run before.
fn machine() -> Machine {
    let mut machine = Machine::new();
    machine.sandbox = machine.sandbox.with_browser();
    let mut opencode = machine.command(put_on_path(Harness::OpenCode, &machine));
    succeed(opencode.arg("--version"));
    machine
}

#[test]
fn it_is_found_registered_checked_and_left_as_it_was() {
    let machine = machine();
    machine.write(".config/opencode/opencode.jsonc", "// mine\r\n{}");
    let before = machine.tree();
    assert_has(&machine.ok("scan"), "1.19.5");
    assert_has(&machine.ok(INSTALL), "Register the OpenCode plugin");
    std::fs::remove_file(machine.home().join(PLUGIN)).unwrap();
    assert_eq!(machine.json("doctor")["unavailable"], json!(["opencode"]));
    machine.ok("upgrade --yes");
    assert!(machine.home().join(PLUGIN).exists());
    machine.ok("uninstall --yes");
    machine.assert_unchanged(&before);
}

#[test]
fn it_browses_once_installed_and_still_starts_when_the_suite_home_is_deleted() {
    let machine = machine();
    machine.ok(INSTALL);
    let mut agent = machine.agent(Harness::OpenCode);
    read_page(&mut agent, &machine.mirror);
    agent.quit();
    machine.wait_no_processes();

    std::fs::remove_dir_all(machine.suite_home().path()).unwrap();
    let mut agent = machine.agent(Harness::OpenCode);
    assert!(!agent.prompt("Hello").tools().contains(&"agent_browser"));
    agent.finish();
    machine.ok("uninstall --yes");
    assert!(!machine.home().join(PLUGIN).is_symlink());
}

#[test]
fn a_plugin_of_the_users_by_that_name_is_refused() {
    let machine = machine();
    machine.write(PLUGIN, "export const mine = () => ({});");
    let before = machine.tree();
    assert_has(&machine.fails(INSTALL), "aus.js is another plugin");
    machine.assert_unchanged(&before);
}
