//! Runtimes arrive through npm, pip and curl, and are used only if their hashes match.

use std::fs;

use aus_rig::site::Response;
use aus_rig::tools;
use serde_json::json;

use crate::machine::{Machine, assert_has, sha256, succeed};

#[test]
fn without_chrome_for_testing_or_a_harness_chromium_stands_in_and_browse_works() {
    let mut machine = Machine::new();
    machine.serve_agent_browser();
    let chromium = tools::chromium();
    assert_has(
        &machine.ok("install --dry-run"),
        &format!("the distribution's Chromium, {}", chromium.display()),
    );
    let said = machine.ok("install --yes");
    assert_has(&said, "recorded as headless");
    assert_has(&said, "The built-in compression works without it.");
    assert_eq!(machine.runtime("chrome"), chromium);
    assert_eq!(
        fs::read(machine.runtime("agent_browser")).unwrap(),
        fs::read(tools::agent_browser()).unwrap()
    );
    machine.mirror.page("/", "<h1>It works</h1>");
    assert_has(
        &machine.ok(&format!("browse {}", machine.mirror.url("/"))),
        "It works",
    );

    machine.serve_chrome("1.0");
    machine.ok("upgrade --yes");
    assert!(
        machine
            .runtime("chrome")
            .starts_with(machine.suite_home().path())
    );
}

#[test]
fn offline_an_agent_browser_on_path_stands_in_but_never_a_personal_chrome() {
    let mut machine = Machine::new();
    machine.edit_manifest(|manifest| manifest["distribution_chromium"] = json!([]));
    machine.link(
        "agent-browser",
        tools::path("main/node_modules/agent-browser-min/bin/agent-browser.js"),
    );
    for personal in ["google-chrome", "brave-browser", "chrome"] {
        machine.link(personal, tools::chromium());
    }
    assert_has(
        &machine.fails("install --yes --capability browser"),
        "set AUS_CHROME_PATH",
    );
    assert_eq!(
        machine.runtime("agent_browser"),
        tools::agent_browser_min().canonicalize().unwrap()
    );
    assert_eq!(machine.ledger()["setup"]["chrome"], json!(null));

    assert_has(
        &machine.fails("install --yes --chrome chromium"),
        "not the absolute path",
    );
    machine.ok(&format!(
        "install --yes --chrome {}",
        tools::chromium().display()
    ));
    machine.serve_chrome("1.0");
    machine.ok("upgrade --yes");
    assert_eq!(machine.runtime("chrome"), tools::chromium());
}

#[test]
fn a_download_with_another_hash_is_never_unpacked() {
    let mut machine = Machine::new();
    machine.serve_npm(
        "agent-browser",
        "0.41.2",
        "qwen-code-open-computer-use-0.2.3.tgz",
    );
    machine.serve_chrome("1.0");
    machine.serve(
        "/chrome/1.0/chrome.zip",
        machine.zip(&[("stand-in/chrome", "#!/bin/sh\n")]),
    );
    let said = machine.fails("install --yes --capability browser");
    assert_has(&said, "The download of agent-browser 0.41.2 was refused");
    assert_has(&said, "The download of Chrome for Testing 1.0 was refused");
    assert_eq!(machine.ledger()["runtimes"], json!([]));
    assert_eq!(
        fs::read_dir(machine.suite_home().path().join("runtimes"))
            .unwrap()
            .count(),
        0
    );
}

#[test]
fn no_runtimes_downloads_nothing_and_bad_overrides_are_refused() {
    let mut machine = Machine::new();
    assert_has(
        &machine.ok("install --yes --no-runtimes"),
        "lacks agent-browser",
    );
    machine.ok("upgrade --yes");
    assert!(machine.mirror.requests().is_empty());
    machine
        .sandbox
        .set_env("AUS_AGENT_BROWSER_PATH", "agent-browser");
    assert_has(
        &machine.fails("install --yes"),
        "AUS_AGENT_BROWSER_PATH is agent-browser, which is not",
    );
    let old = machine.script("old", "#!/bin/sh\necho agent-browser 0.9.0\n");
    machine.sandbox.set_env("AUS_AGENT_BROWSER_PATH", old);
    assert_has(&machine.fails("install --yes"), "0.34.0 or later");
}

#[test]
fn the_second_build_of_open_computer_use_stands_in_for_the_first() {
    let machine = Machine::new();
    machine.serve_qwen_computer_use();
    assert_has(
        &machine.ok("install --yes --capability desktop"),
        "Installed Open Computer Use (Qwen build) 0.2.3 instead",
    );
    assert_eq!(
        succeed(
            machine
                .command(machine.runtime("computer_use"))
                .arg("--version")
        )
        .trim(),
        "0.2.3"
    );
    assert_has(&machine.ok("install --yes"), "All is up to date.");
}

/// A small wheel from an index, which shows what pip asks for.
#[test]
fn headroom_goes_into_a_venv_from_a_verified_wheel() {
    let mut machine = Machine::new();
    machine.link("python3", tools::system("python3"));
    let info = |name: &str| format!("headroom_ai-0.42.0.dist-info/{name}");
    let wheel = machine.zip(&[
        (
            "headroom.py",
            "def main() -> None:\n    print('headroom, version 0.42.0')\n",
        ),
        (
            &info("METADATA"),
            "Metadata-Version: 2.1\nName: headroom-ai\nVersion: 0.42.0\nRequires-Dist: litellm\n",
        ),
        (
            &info("WHEEL"),
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        ),
        (
            &info("entry_points.txt"),
            "[console_scripts]\nheadroom = headroom:main\n",
        ),
        (&info("RECORD"), ""),
    ]);
    let artifact = json!({ "hash": sha256(&wheel), "executable": "bin/headroom" });
    machine.pin("headroom", |build| {
        build["platforms"] = json!({ "linux-x64": artifact, "linux-arm64": artifact });
    });
    let name = "headroom_ai-0.42.0-py3-none-any.whl";
    machine.serve(&format!("/{name}"), wheel);
    let index = format!("<!DOCTYPE html><a href=\"/{name}\">{name}</a>");
    machine.mirror.route("/simple/headroom-ai/", move |_| {
        Response::new(200).set_body_raw(index.clone(), "text/html")
    });
    let before = machine.tree();

    machine.ok("install --yes --capability loop");
    assert_has(
        &succeed(
            machine
                .command(machine.runtime("headroom"))
                .arg("--version"),
        ),
        "0.42.0",
    );
    let requests = machine.mirror.requests();
    assert!(!requests.iter().any(|it| it.url.path().contains("litellm")));
    aus_rig::harness::put_on_path(aus_rig::harness::Harness::Claude, &machine.sandbox);
    let plan = machine.ok("install --dry-run --harness claude --capability loop --provider-chain");
    assert_has(&plan, "about 960 MB");
    machine.ok("uninstall --yes");
    machine.assert_unchanged(&before);
}
