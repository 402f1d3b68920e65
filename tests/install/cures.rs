//! A table of damages. Doctor names each and prints one command, after which it passes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use aus_rig::harness::Harness;
use aus_rig::{Display, binary, tools};
use serde_json::{Value, json};

use crate::machine::{
    CLAUDE_SETTINGS, DSH_SETTINGS, Machine, PI_SETTINGS, assert_has, finish, set_mode, succeed,
};

const LOOP: &str = "install --yes --no-runtimes --capability loop";

/// What befalls a file or folder.
#[derive(Clone, Copy)]
enum Damage<'a> {
    Truncate,
    /// The size stays.
    FlipByte,
    Delete,
    DropRunBit,
    Replace(&'a str),
}

use Damage::{Delete, DropRunBit, FlipByte, Replace, Truncate};

impl Damage<'_> {
    fn befall(self, path: &Path) {
        assert!(path.exists(), "{} is not there to damage", path.display());
        match self {
            Truncate => {
                let file = fs::File::options().write(true).open(path).unwrap();
                file.set_len(file.metadata().unwrap().len() / 2).unwrap();
            }
            FlipByte => {
                let mut bytes = fs::read(path).unwrap();
                *bytes.last_mut().unwrap() ^= 1;
                fs::write(path, bytes).unwrap();
            }
            Delete => aus_core::os::files::remove(path).unwrap(),
            DropRunBit => set_mode(path, 0o600),
            Replace(text) => fs::write(path, text).unwrap(),
        }
    }
}

/// Each row is a damage, its path within `folder`, and words that the first failed check must have.
#[track_caller]
fn assert_all_cured(machine: &Machine, folder: &Path, table: &[(Damage, &str, &str)]) {
    for (damage, name, named) in table {
        damage.befall(&folder.join(name));
        assert_cured(machine, &binary("aus"), named);
    }
}

#[track_caller]
fn assert_cured(machine: &Machine, aus: &Path, named: &str) {
    let output = finish(machine.command(aus).args(["doctor", "--json"]));
    assert!(!output.status.success(), "doctor missed it: {named}");
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    let checks = report["checks"].as_array().unwrap().iter();
    let failed: Vec<_> = checks.filter(|it| it["status"] == "failed").collect();
    let first = failed[0];
    assert_has(&format!("{} {}", first["name"], first["detail"]), named);
    let cures: BTreeSet<_> = failed.iter().map(|it| it["command"].as_str()).collect();
    assert_eq!(cures.len(), 1, "not one cure: {failed:#?}");
    let cure = first["command"].as_str().expect("a cure");
    succeed(machine.command("/bin/sh").args(["-c", cure]));
    assert_has(&succeed(machine.command(aus).arg("doctor")), "Healthy.");
}

fn folder_of(machine: &Machine, runtime: &str) -> PathBuf {
    machine.runtime(runtime).parent().unwrap().to_owned()
}

#[test]
fn the_suites_own_files() {
    let mut machine = Machine::new();
    machine.link("mv", tools::system("mv"));
    let on_path = machine.home().join(".local/bin");
    let path = std::env::join_paths([machine.bin(), on_path.clone()]).unwrap();
    machine.sandbox.set_env("PATH", path);
    machine.ok(LOOP);
    machine.policy(&json!({}));
    assert_all_cured(
        &machine,
        machine.suite_home().path(),
        &[
            (Truncate, "bin/aus-launcher", "bin/aus-launcher"),
            (FlipByte, "bin/aus-claude-stop", "bin/aus-claude-stop"),
            (DropRunBit, "bin/aus-turn-end", "bin/aus-turn-end"),
            (Truncate, "bin/aus", "bin/aus"),
            (Delete, "bin", "bin/aus-shutdown"),
            (Truncate, "bin.spare/aus-launcher", "bin.spare"),
            (Truncate, "hooks/bridge.js", "hooks/bridge.js"),
            (Replace("{}"), "hooks/pi/policy.json", "pi/policy.json"),
            (Truncate, "state.json", "state.json is damaged"),
            (Delete, "state.json", "state.json is missing"),
            (Replace("{\"lop\": 1}"), "policy.json", "lop"),
        ],
    );
    assert_all_cured(&machine, &on_path, &[(Delete, "aus", "does not lead")]);
}

#[test]
fn the_installed_aus_repairs_its_siblings_with_no_build_at_hand() {
    let machine = Machine::new();
    machine.ok(LOOP);
    let bin = machine.suite_home().path().join("bin");
    Truncate.befall(&bin.join("aus-launcher"));
    assert_cured(&machine, &bin.join("aus"), "bin/aus-launcher");
    Truncate.befall(&bin.join("aus"));
    assert_cured(
        &machine,
        &bin.with_extension("spare").join("aus"),
        "bin/aus",
    );
}

#[test]
fn agent_browser() {
    let mut machine = Machine::new();
    machine.serve_agent_browser();
    machine.serve_chrome("1.0");
    machine.ok("install --yes --capability browser");
    let program = machine.runtime("agent_browser");
    let name = program.file_name().unwrap().to_str().unwrap();
    assert_all_cured(
        &machine,
        program.parent().unwrap(),
        &[
            (Truncate, name, "bytes instead of"),
            (FlipByte, name, "has changed"),
            (Delete, name, "is missing"),
        ],
    );

    // Any other run of the installer mends it too.
    Truncate.befall(&program);
    assert_has(&machine.ok("upgrade --yes"), "✓ Repair agent-browser");
    // The first release kept no record of what it had unpacked.
    Replace("").befall(&program.parent().unwrap().with_file_name(".complete"));
    Truncate.befall(&program);
    assert_cured(&machine, &binary("aus"), name);
}

#[test]
fn chrome() {
    let mut machine = Machine::new();
    let driver = tools::agent_browser();
    machine.sandbox.set_env("AUS_AGENT_BROWSER_PATH", driver);
    machine.pin_whole_chromium();
    machine.ok("install --yes --capability browser");
    let folder = folder_of(&machine, "chrome");
    assert_all_cured(
        &machine,
        &folder,
        &[
            (Truncate, "chromium", "chromium has"),
            (Delete, "icudtl.dat", "icudtl.dat is missing"),
        ],
    );

    // With no record, as from the first release, only starting it shows the damage.
    Replace("").befall(&folder.with_file_name(".complete"));
    assert_all_cured(&machine, &folder, &[(Delete, "icudtl.dat", "\"Chrome\"")]);
}

#[test]
fn headroom() {
    let mut machine = Machine::new();
    machine.serve_wheels();
    let said = machine.ok("install --yes --capability loop");
    assert_has(&said, "✓ Install Headroom");
    let table = [(Truncate, "headroom", "bin/headroom has")];
    assert_all_cured(&machine, &folder_of(&machine, "headroom"), &table);
}

#[test]
fn open_computer_use() {
    let display = Display::start();
    let mut machine = Machine::new();
    machine.sandbox = machine.sandbox.on(&display).with_session_bus();
    machine.link("python3", tools::system("python3"));
    machine.serve_qwen_computer_use();
    machine.ok("install --yes --capability desktop");
    let table = [(Truncate, "open-computer-use", "open-computer-use has")];
    assert_all_cured(&machine, &folder_of(&machine, "computer_use"), &table);
}

#[test]
fn claude_code() {
    let machine = Machine::with(&[Harness::Claude]);
    machine.ok(LOOP);
    let mut claude = machine.command(machine.bin().join("claude"));
    succeed(claude.args(["plugin", "disable", "aus@agent-upgrade-suite"]));
    assert_cured(&machine, &binary("aus"), "it is switched off");
    let (plugins, plugin) = (
        ".claude/plugins/installed_plugins.json",
        "Claude Code plugin",
    );
    assert_all_cured(
        &machine,
        machine.home(),
        &[
            (Replace("{}"), CLAUDE_SETTINGS, plugin),
            (Delete, plugins, plugin),
            (Delete, ".claude/plugins", plugin),
            (Delete, ".agent-upgrade-suite/hooks/claude", "hooks/claude"),
        ],
    );
}

#[test]
fn the_provider_chain() {
    let mut machine = Machine::with(&[Harness::Claude]);
    machine.sandbox = machine.sandbox.with_headroom();
    let gateway = machine.mirror.url("");
    machine.sandbox.set_env("ANTHROPIC_BASE_URL", gateway);
    machine.ok(&format!("{LOOP} --provider-chain"));
    let mut settings: Value = serde_json::from_str(&machine.read(CLAUDE_SETTINGS)).unwrap();
    settings["hooks"] = json!({});
    let without_hooks = settings.to_string();
    let table = [(Replace(&without_hooks), CLAUDE_SETTINGS, "hook is gone")];
    assert_all_cured(&machine, machine.home(), &table);
}

#[test]
fn pi_and_dsh() {
    let machine = Machine::with(&[Harness::Pi, Harness::Dsh]);
    let dsh = machine.read(DSH_SETTINGS);
    machine.ok(&format!("{LOOP} --dsh-profile web"));
    assert_all_cured(
        &machine,
        machine.home(),
        &[
            (Replace("{}"), PI_SETTINGS, "Pi extension"),
            (Replace(&dsh), DSH_SETTINGS, "DSH bundle"),
            (Truncate, ".dsh/profiles/web/aus-dsh/index.js", "its loader"),
            (Delete, ".dsh/profiles/web/node_modules", "DSH bundle"),
        ],
    );
    let table = [(Delete, "pi", "`pi` is not on PATH")];
    assert_all_cured(&machine, &machine.bin(), &table);
}
