//! An install that the first release really made and used, upgraded to this build.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use aus_core::os::files;
use aus_rig::harness::ALL;
use aus_rig::site::{cookie, html};
use aus_rig::tools;
use serde_json::Value;

use crate::machine::{Machine, SHIPPED_MANIFEST, assert_has, read_page, succeed};

const POLICY_FILE: &str = ".agent-upgrade-suite/policy.json";
const POLICY: &str = "\u{feff}{\r\n  // Mine\r\n  \"browser\": { \"viewport_width\": 900, \"project_profile\": true },\r\n  \
                      \"loop.protected\": [\"order-\\\\d+\"],\r\n}\r\n";

/// The `aus` in the suite home, whichever build that is by now.
fn installed(machine: &Machine, arguments: &[&str]) -> Command {
    let mut command = machine.command(machine.suite_home().path().join("bin/aus"));
    command.args(arguments);
    command
}

fn use_manifest(machine: &mut Machine, manifest: Value) {
    machine.set_manifest(manifest);
    machine.serve_agent_browser();
    machine.serve_chrome("1.0");
}

/// Returns the id that retrieves it.
fn store(machine: &Machine, original: &str) -> String {
    let file = machine.root().join("original");
    fs::write(&file, original).unwrap();
    let mut compress = installed(machine, &["compress"]);
    let shorter = succeed(compress.stdin(fs::File::open(file).unwrap()));
    let marker = regex::Regex::new(r"retrieve id=(\w+)").unwrap();
    marker.captures(&shorter).unwrap()[1].to_owned()
}

#[test]
fn the_first_release_upgrades_with_its_ledger_policy_cookies_and_originals() {
    let mut machine = Machine::with_all();
    let manifest = files::read_json(&tools::path("released/manifest.json")).unwrap();
    use_manifest(&mut machine, manifest);
    machine.mirror.route("/in", |_| {
        html("<p>Signed in</p>").insert_header("set-cookie", "user=ada; Max-Age=86400")
    });
    machine.mirror.route("/who", |request| {
        let user = cookie(request, "user").unwrap_or("nobody");
        html(&format!("<p>You are {user}</p>"))
    });
    let mut log = String::new();
    for number in 0..900 {
        writeln!(log, "2030-01-01 10:00:00 INFO served request {number}\r").unwrap();
    }
    let before = machine.tree();

    let mut released = machine.command(tools::path("released/bin/aus"));
    succeed(released.args(["install", "--yes"]));
    machine.write(POLICY_FILE, POLICY);
    let browse = |path| {
        succeed(&mut installed(
            &machine,
            &["browse", &machine.mirror.url(path)],
        ))
    };
    assert_has(&browse("/who"), "You are nobody");
    assert_has(&browse("/in"), "Signed in");
    let id = store(&machine, &log);
    let old = machine.ledger();

    let manifest = serde_json::from_str(SHIPPED_MANIFEST).unwrap();
    use_manifest(&mut machine, manifest);
    assert_has(&machine.ok("upgrade --yes"), "✓ Install aus");

    let new = machine.ledger();
    assert_eq!(new["prior"][0], old["entry"]);
    assert_eq!(new["entry"]["choices"], old["entry"]["choices"]);
    assert_eq!(new["runtimes"], old["runtimes"]);
    assert_eq!(machine.read(POLICY_FILE), POLICY);
    assert_has(&succeed(&mut installed(&machine, &["doctor"])), "900 x 700");
    assert_eq!(succeed(&mut installed(&machine, &["retrieve", &id])), log);
    let who = machine.mirror.url("/who");
    let page = succeed(&mut installed(&machine, &["browse", &who]));
    assert_has(&page, "You are ada");

    // The undo records that the release wrote still give the user's files back.
    machine.ok("uninstall --yes");
    machine.assert_unchanged(&before);
}

#[test]
fn each_harness_that_the_first_release_registered_browses_after_an_upgrade() {
    let mut machine = Machine::with_all();
    machine.sandbox = machine.sandbox.with_browser();
    machine.sandbox.unset_env("AUS_MANIFEST");
    let mut released = machine.command(tools::path("released/bin/aus"));
    succeed(released.args(["install", "--yes", "--no-runtimes"]));
    machine.ok("upgrade --yes");
    for harness in ALL {
        let mut agent = machine.agent(harness);
        read_page(&mut agent, &machine.mirror);
        agent.finish();
    }
}
