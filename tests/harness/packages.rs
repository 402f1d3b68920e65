//! What the harnesses load is valid, and agrees with the rest of the repository.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use aus_core::os::budget::Budget;
use aus_core::os::command;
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
        for package in ["pi", "dsh"] {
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
        assert_has(&adapters, &format!("{name}\""));
    }
}

#[test]
fn claude_code_takes_every_tool_name_and_hooks_each_privileged_one() {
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
        assert_eq!(
            matcher.is_match(&name),
            approval::privileged_tool(spec.name).is_some(),
            "{name}"
        );
    }
    assert_eq!(
        specs
            .iter()
            .flatten()
            .filter_map(|spec| approval::privileged_tool(spec.name))
            .count(),
        2
    );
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
