//! Doctor names what is unavailable.

use std::fs;

use aus_core::compress::held::Miss;
use aus_core::compress::held::status::{self, Status};
use aus_rig::harness::{self, Agent, Harness};
use aus_rig::{Display, tools};
use serde_json::{Value, json};

use crate::machine::{Machine, assert_has};

fn check<'a>(report: &'a Value, area: &str, name: &str) -> &'a Value {
    let found = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["area"] == area && it["name"] == name);
    found.unwrap_or_else(|| panic!("no {area} {name} in {report:#}"))
}

#[test]
fn a_visible_browser_is_checked_and_what_was_not_chosen_is_healthy() {
    let display = Display::start();
    let mut machine = Machine::new();
    machine.sandbox = machine.sandbox.with_browser().on(&display);
    assert_eq!(machine.json("doctor")["unavailable"], json!(["suite"]));
    machine.ok("install --yes --no-runtimes");
    assert_eq!(machine.ledger()["setup"]["headless"], false);
    let report = machine.json("doctor");
    assert_eq!(report["healthy"], true, "{report:#}");
    assert_has(
        check(&report, "browser", "page")["detail"]
            .as_str()
            .unwrap(),
        "1024 x 700",
    );
    assert_eq!(check(&report, "loop", "Headroom")["status"], "skipped");
    assert_eq!(check(&report, "desktop", "capability")["status"], "skipped");
    machine.wait_none_with("--user-data-dir");
}

#[test]
fn a_chrome_that_apparmor_stops_gets_that_cure() {
    let mut machine = Machine::new();
    let chrome = machine.script(
        "blocked",
        "#!/bin/sh\necho 'FATAL: No usable sandbox!' >&2\nexit 1\n",
    );
    machine
        .sandbox
        .set_env("AUS_AGENT_BROWSER_PATH", tools::agent_browser());
    machine.ok(&format!(
        "install --yes --no-runtimes --chrome {}",
        chrome.display()
    ));
    let said = machine.fails("doctor");
    assert_has(&said, "/etc/apparmor.d/");
    assert_has(&said, "Unavailable: browser\n");
}

#[test]
fn a_desktop_that_cannot_be_reached_fails_alone() {
    let mut machine = Machine::new();
    let sidecar = machine.script(
        "broken",
        "#!/bin/sh\n[ \"$1\" = --version ] && echo 1.1.0\n",
    );
    machine.sandbox.set_env("AUS_COMPUTER_USE_PATH", sidecar);
    machine.ok("install --yes --no-runtimes --capability loop,desktop");
    assert_has(&machine.fails("doctor"), "Unavailable: desktop\n");
}

#[test]
fn it_says_whether_a_failed_command_in_claude_code_can_be_read_whole() {
    let machine = Machine::new();
    harness::put_on_path(Harness::Claude, &machine.sandbox);
    machine.link("sleep", tools::system("sleep"));
    machine.ok("install --yes --no-runtimes --harness claude --capability loop");
    let status = || {
        let report = machine.json("doctor");
        assert_eq!(report["healthy"], true, "{report:#}");
        check(&report, "loop", "failed commands in Claude Code")["status"].clone()
    };
    assert_eq!(status(), "skipped");

    let mut claude = Agent::launch(Harness::Claude, &machine.sandbox)
        .as_installed()
        .start();
    claude.prompt("Run it");
    claude.start_call("Bash", json!({"command": "until [ -e go ]; do sleep 0.01; done; printf 'line %s\\n' {1..9000}; exit 1"}));
    let home = machine.suite_home();
    aus_rig::eventually("the output is held", || status::last(&home).is_some());
    fs::write(machine.project().join("go"), "").unwrap();
    assert_has(&claude.result().text, "line 9000");
    claude.finish();
    assert_eq!(status(), "ok");

    status::record(&home, Status::Missed(Miss::NotFound));
    assert_eq!(status(), "warning");
}
