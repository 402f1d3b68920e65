//! What the harnesses load is valid, and agrees with the rest of the repository.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use aus_core::os::budget::Budget;
use aus_core::os::{command, env, files};
use aus_core::policy::{self, approval};
use aus_core::state::setup::Capability;
use aus_rig::harness::{Harness, attach, put_on_path};
use aus_rig::{PATIENCE, Sandbox};
use aus_shims::bundle;
use aus_shims::claude::TOOL_PREFIX;
use serde_json::Value;

use crate::world::assert_has;

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn each_package_carries_the_policy_byte_for_byte() {
    let sandbox = Sandbox::new();
    attach(&sandbox);
    let shipped = fs::read(source("config/policy.json")).unwrap();
    for hooks in [source("hooks"), sandbox.suite_home().path().join("hooks")] {
        for package in ["pi", "dsh", "opencode"] {
            assert!(
                fs::read(hooks.join(package).join("policy.json")).unwrap() == shipped,
                "{package}"
            );
        }
    }
}

#[test]
fn claude_code_validates_the_marketplace_and_the_plugin() {
    let sandbox = Sandbox::new();
    attach(&sandbox);
    let (claude, market) = (
        put_on_path(Harness::Claude, &sandbox),
        bundle::folder(&sandbox.suite_home(), Harness::Claude),
    );
    for folder in [market.join("aus"), market] {
        let mut validate = sandbox.command(&claude);
        command::run(
            validate
                .args(["plugin", "validate", "--strict"])
                .arg(folder),
            &Budget::of(PATIENCE),
        )
        .unwrap();
    }
}

#[test]
fn every_binary_is_installed_and_every_shim_is_used() {
    let manifest = fs::read_to_string(source("Cargo.toml")).unwrap();
    let built: BTreeSet<_> = manifest
        .split("[[bin]]\nname = \"")
        .skip(1)
        .filter_map(|it| it.split('"').next())
        .collect();
    assert_eq!(built, bundle::BINARIES.iter().copied().collect());
    let adapters: String = bundle::files(&Sandbox::new().suite_home())
        .into_iter()
        .map(|(_, text)| text)
        .collect();
    for name in built.into_iter().filter(|&name| name != "aus-launcher") {
        let is_used = ['"', '\''].map(|quote| adapters.contains(&format!("{name}{quote}")));
        assert!(is_used.contains(&true), "{name}");
    }
}

#[test]
fn claude_code_takes_every_tool_name_and_hooks_each() {
    let hooks: Value =
        serde_json::from_slice(&fs::read(source("hooks/claude/aus/hooks/hooks.json")).unwrap())
            .unwrap();
    let matcher =
        regex::Regex::new(hooks["hooks"]["PreToolUse"][0]["matcher"].as_str().unwrap()).unwrap();
    let specs = [Capability::Browser, Capability::Loop, Capability::Desktop]
        .map(|it| aus_core::capabilities::specs(it, Harness::Claude));
    for spec in specs.iter().flatten() {
        let name = format!("{TOOL_PREFIX}{}", spec.name);
        assert!(name.len() <= 64, "{name}");
        assert!(matcher.is_match(&name), "{name}");
    }
}

#[test]
fn opencode_and_codex_leave_exactly_the_privileged_tools_to_the_server() {
    let specs = Capability::ALL.map(|it| aus_core::capabilities::specs(it, Harness::Codex));
    let names = specs.iter().flatten().map(|spec| spec.name);
    let privileged: Vec<_> = names
        .filter(|it| approval::privileged_tool(it).is_some())
        .collect();
    let plugin = fs::read_to_string(source("hooks/opencode/index.js")).unwrap();
    assert_has(&plugin, &format!("const PRIVILEGED = {privileged:?};"));
    let server = codex_server();
    let unasked: Vec<_> = server["tools"].as_object().unwrap().keys().collect();
    assert_eq!(unasked, privileged);
}

fn codex_server() -> Value {
    let mut file: Value = files::read_json(&source("hooks/codex/aus/.mcp.json")).unwrap();
    file["mcpServers"]["aus"].take()
}

#[test]
fn codex_passes_on_every_variable_that_the_server_reads() {
    let manual = fs::read_to_string(source("docs/configuration.md")).unwrap();
    let ours = regex::Regex::new(r"\b(AUS_[A-Z_]+[A-Z]|AGENT_UPGRADE_HOME)\b").unwrap();
    let documented = ours.find_iter(&manual).map(|it| it.as_str());
    let passed = codex_server()["env_vars"].to_string();
    // Only the installer reads a manifest.
    for name in documented
        .filter(|it| *it != "AUS_MANIFEST")
        .chain(env::NETWORK.iter().copied())
    {
        assert_has(&passed, &format!("\"{name}\""));
    }
}

#[test]
fn the_manual_gives_every_setting_with_its_default() {
    let manual = fs::read_to_string(source("docs/configuration.md")).unwrap();
    let shipped: Value = serde_json::from_str(policy::SHIPPED).unwrap();
    for (section, value) in shipped.as_object().unwrap() {
        match value.as_object() {
            Some(_) if ["browser_verbs", "desktop_tools"].contains(&section.as_str()) => {
                assert_has(&manual, section);
            }
            Some(keys) => {
                keys.iter().for_each(|(key, it)| {
                    assert_has(&manual, &format!("| `{section}.{key}` | `{it}` |"));
                });
            }
            None => assert_has(&manual, &format!("| `{section}` | `{value}` |")),
        }
    }
}
