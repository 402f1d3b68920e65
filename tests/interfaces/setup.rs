//! The Set up view says what is true, also when the install changes beneath it.

use std::fs;
use std::path::Path;

use aus_rig::harness::{Harness, put_on_path};
use aus_rig::{Sandbox, eventually};
use serde_json::json;

use crate::mirror::SlowMirror;
use crate::page::Page;
use crate::report;

const LOOP: &str = "install --yes --no-runtimes --capability loop";

fn with(harness: Harness) -> Sandbox {
    let sandbox = Sandbox::new();
    put_on_path(harness, &sandbox);
    sandbox
}

#[track_caller]
fn install(sandbox: &Sandbox, words: &str) {
    let done = report(sandbox, words);
    assert_eq!(done["result"]["ok"], true, "{done:#}");
}

#[track_caller]
fn assert_has_plugin(settings: &Path) {
    assert!(fs::read_to_string(settings).unwrap().contains("aus@"));
}

#[test]
fn a_harness_and_then_the_whole_suite_are_removed_by_unticking() {
    let sandbox = with(Harness::Pi);
    install(&sandbox, LOOP);
    let page = Page::open(&sandbox);
    page.change("[value=pi]");
    assert!(!page.apply("Done. Removed.").contains("picks it up"));

    let plan = page.change("[value=loop]");
    assert!(plan.contains("Delete ~/.agent-upgrade-suite"), "{plan}");
    page.change("[value=loop]");
    assert_eq!(page.change("#uninstall"), plan);
    assert_eq!(page.eval("apply.textContent"), "Remove");
    page.screenshot("remove");
    page.apply("The suite is removed.");
    assert!(!sandbox.suite_home().path().exists());
    assert!(page.change("#verdict button").contains("Install aus"));
}

#[test]
fn another_project_is_named_and_offered_and_the_home_folder_is_refused() {
    let sandbox = with(Harness::Claude);
    install(&sandbox, &format!("{LOOP} --claude-scope project"));
    let second = sandbox.root().join("second");
    fs::create_dir(&second).unwrap();
    let page = Page::open_in(&sandbox, &second);
    page.wait_for(&format!("The plugin is off in {}", second.display()));
    page.screenshot("project");
    let declined = page.change("[name=this_project]");
    let only = format!("only in {}", sandbox.project().display());
    assert!(declined.contains(&only) && !declined.contains("Register"));
    page.change("[name=this_project]");
    page.apply("Done.");
    assert_has_plugin(&second.join(".claude/settings.json"));
    assert_has_plugin(&sandbox.project().join(".claude/settings.json"));

    let sandbox = with(Harness::Claude);
    let page = Page::open_in(&sandbox, sandbox.home());
    page.run(&["select", "[name=claude_scope]", "project"]);
    page.wait_for("The home folder cannot be a project");
    assert_eq!(page.eval("apply.disabled"), true);
}

#[test]
fn the_desktop_and_the_local_scope_install() {
    let sandbox = with(Harness::Claude).with_desktop();
    let page = Page::open(&sandbox);
    for value in ["browser", "loop", "desktop"] {
        page.change(&format!("[value={value}]"));
    }
    page.run(&["select", "[name=claude_scope]", "local"]);
    page.wait_for("(local scope)");
    page.apply("Done.");
    assert_has_plugin(&sandbox.project().join(".claude/settings.local.json"));
    let tools = aus_rig::Mcp::start(&sandbox).list();
    assert!(
        tools
            .iter()
            .any(|tool| tool["name"] == "agent_desktop_look")
    );
    let installed = report(&sandbox, "scan")["installed"].take();
    assert_eq!(installed["capabilities"], json!(["desktop"]));
    page.reload();
    page.wait_for("All is up to date.");
}

#[test]
fn a_change_drops_doctors_result_and_check_it_runs_the_checks_again() {
    let sandbox = Sandbox::new();
    install(&sandbox, LOOP);
    let page = Page::open(&sandbox);
    page.run(&["click", "[href='#doctor']"]);
    page.run(&["click", "#examine"]);
    page.wait_for("Healthy.");

    page.run(&["click", "[href='#setup']"]);
    let warning = "The browser cannot work: it lacks agent-browser";
    assert!(page.change("[value=browser]").contains(warning));
    let shown = page.apply("not everything will work");
    assert!(
        shown.contains(warning) && !shown.contains("Done"),
        "{shown}"
    );
    assert_eq!(page.eval("verdict.className"), "warning");
    assert_eq!(page.eval("checks.childElementCount"), 0);
    page.screenshot("warning");
    page.run(&["click", "#verdict a"]);
    page.wait_for("Unavailable: Browser");
}

#[test]
fn the_provider_chain_is_refused_without_headroom() {
    let sandbox = with(Harness::Claude);
    let page = Page::open(&sandbox);
    page.change("[name=runtimes]");
    let plan = page.change("[name=provider_chain]");
    assert!(
        plan.contains("chain cannot work: it lacks Headroom"),
        "{plan}"
    );
    assert_eq!(page.eval("apply.disabled"), true);
}

#[test]
fn a_download_shows_its_bar_and_a_reload_follows_it() {
    let (mirror, sandbox) = SlowMirror::start();
    let page = Page::open(&sandbox);
    page.change("[value=loop]");
    page.apply(" left");
    page.run(&["reload"]);
    let shown = page.wait_for(" MB of 30 MB, ");
    assert!(!shown.contains("did not finish"), "{shown}");
    assert_eq!(page.eval("apply.disabled && editable.disabled"), true);
    eventually("the bar shows the third that has arrived", || {
        page.eval("steps.querySelector('progress').position >= 0.33") == true
    });
    page.screenshot("download");
    mirror.finish();
    page.wait_for("Done.");
}

#[test]
fn a_plan_that_is_refused_keeps_its_choices_and_can_be_tried_again() {
    let sandbox = with(Harness::Pi);
    let settings = sandbox.home().join(".pi/agent/settings.json");
    aus_core::os::files::write_atomic(&settings, b"{").unwrap();
    let page = Page::open(&sandbox);
    assert!(page.change("[value=browser]").contains("is not valid JSON"));
    page.reload();
    assert_eq!(page.ticked(), json!(["pi", "loop"]));
    fs::write(settings, "{}").unwrap();
    let plan = page.change("#verdict button");
    assert!(plan.contains("Register the Pi") && !plan.contains("Chrome"));
}

#[test]
fn what_a_terminal_installs_meanwhile_is_not_planned_away() {
    let sandbox = with(Harness::Dsh);
    put_on_path(Harness::Pi, &sandbox);
    let page = Page::open(&sandbox);
    page.change("[value=dsh]");
    install(&sandbox, &format!("{LOOP} --harness pi"));
    page.change("[name=runtimes]");
    assert_eq!(page.ticked(), json!(["pi", "loop"]));

    install(&sandbox, "install --yes --harness dsh");
    let plan = page.change("[value=desktop]");
    assert!(plan.contains("Open Computer Use") && !plan.contains("Remove"));
    assert_eq!(page.ticked(), json!(["pi", "dsh", "loop", "desktop"]));
}

#[test]
fn a_damaged_ledger_is_mended_and_a_newer_one_is_refused() {
    let sandbox = Sandbox::new();
    install(&sandbox, LOOP);
    let ledger = sandbox.suite_home().ledger();
    fs::write(&ledger, "{\"form").unwrap();
    let page = Page::open(&sandbox);
    page.wait_for("The ledger is damaged.");
    assert_eq!(page.ticked(), json!(["loop"]));
    assert!(!page.apply("Done.").contains("damaged"));

    let mended = fs::read(&ledger).unwrap();
    fs::write(&ledger, r#"{"format": 99}"#).unwrap();
    page.reload();
    page.wait_for("Use the newer aus that wrote it.");
    assert_eq!(page.eval("apply.disabled && editable.disabled"), true);
    fs::write(&ledger, mended).unwrap();
    assert!(
        page.change("#verdict button")
            .contains("All is up to date.")
    );
}
