//! `aus install` in a terminal.

use serde_json::json;

use crate::mirror::SlowMirror;
use crate::page::Page;
use crate::terminal::Terminal;
use crate::{machine, report};

const OFFER: &str = "Go ahead with this plan?";
const CUSTOMISE: &str = "Down Enter";

#[test]
fn one_key_installs_the_recommended_plan() {
    let sandbox = aus_rig::Sandbox::new().with_browser();
    let terminal = Terminal::run(&sandbox, &["install", "--no-runtimes"]);
    assert!(terminal.wait_for(OFFER).contains("1. Install aus"));
    terminal.answer(OFFER, "Enter");
    assert!(!terminal.wait_for("is installed.").contains("Which"));
    assert_eq!(
        report(&sandbox, "scan")["installed"]["capabilities"],
        json!(["browser", "loop"])
    );
}

#[test]
fn a_download_shows_a_bar_with_bytes_and_the_time_left() {
    let (mirror, sandbox) = SlowMirror::start();
    let terminal = Terminal::run(&sandbox, &["install", "--yes", "--capability", "browser"]);
    let screen = terminal.wait_for(" left: Install Chrome");
    let bar = regex::Regex::new(r"█+░+ \d+ MB of 30 MB, \d+ (s|min) left").unwrap();
    assert!(bar.is_match(&screen), "{screen}");
    mirror.finish();
    assert!(!terminal.wait_for("is installed.").contains('█'));
}

#[test]
fn the_same_choices_give_the_same_plan_in_all_three_interfaces() {
    let sandbox = machine();
    let flags = "--harness claude,dsh --capability browser,desktop --claude-scope local --dsh-profile web --headless";
    let plan = report(&sandbox, &format!("install --dry-run {flags}"))["plan"].take();
    let steps = plan["steps"].as_array().unwrap().iter();
    let lines = steps.flat_map(|step| {
        std::iter::once(&step["title"]).chain(step["details"].as_array().unwrap())
    });
    let expected: Vec<_> = lines
        .chain(plan["notes"].as_array().unwrap())
        .map(|it| it.as_str().unwrap())
        .collect();
    assert!(expected.len() > 10, "{plan}");

    let terminal = Terminal::run(&sandbox, &["install"]);
    terminal.answer(OFFER, CUSTOMISE);
    terminal.answer("Which harnesses?", "Down Space Enter");
    terminal.answer("Which capabilities?", "Down Space Down Space Enter");
    terminal.answer("Where should Claude Code", "Down Down Enter");
    terminal.answer("Which DSH profiles?", "Space Enter");
    terminal.answer("Download the pinned", "Enter");
    terminal.answer("There is no display", "y");
    let screen = terminal.wait_for("Go ahead?");
    let printed = screen
        .lines()
        .skip_while(|line| !line.contains("The plan"))
        .skip_while(|line| !line.starts_with("  1. "))
        .take_while(|it| !it.contains("Go ahead"));
    let bare = printed
        .filter(|line| !line.trim().is_empty())
        .map(|line| line[5..].trim());
    assert_eq!(bare.collect::<Vec<_>>(), expected);
    terminal.answer("Go ahead?", "n");
    terminal.wait_for("Nothing was changed.");

    let page = Page::open(&sandbox);
    for value in ["pi", "loop", "desktop", "headless"] {
        page.run(&["click", &format!("[value={value}]")]);
    }
    page.run(&["select", "[name=claude_scope]", "local"]);
    page.wait_for_plan();
    let shown =
        page.eval("[...document.querySelectorAll('#steps div, #notes li')].map(it => it.innerText).join('\\n')");
    assert_eq!(shown, expected.join("\n").replace('`', ""));
    assert!(!sandbox.suite_home().path().exists());
}

#[test]
fn the_wizard_installs_what_was_ticked() {
    let sandbox = machine();
    let terminal = Terminal::run(&sandbox, &["install", "--no-runtimes"]);
    terminal.answer(OFFER, CUSTOMISE);
    terminal.answer("Which harnesses?", "Space Down Down Space Enter");
    terminal.answer("Which capabilities?", "Space Enter");
    terminal.answer("Download the pinned", "Enter");
    terminal.answer("Go ahead?", "Enter");
    assert!(terminal.wait_for("is installed.").contains("✓ Register"));
    let installed = report(&sandbox, "scan")["installed"].take();
    assert_eq!(
        (&installed["harnesses"], &installed["capabilities"]),
        (&json!(["pi"]), &json!(["loop"]))
    );
}

#[test]
fn a_missing_harness_is_explained_and_escape_changes_nothing() {
    let sandbox = aus_rig::Sandbox::new();
    let terminal = Terminal::run(&sandbox, &["install"]);
    terminal.answer(OFFER, CUSTOMISE);
    terminal.answer("Which capabilities?", "Escape");
    assert!(
        terminal
            .wait_for("Nothing was changed.")
            .contains("`pi` is not on PATH")
    );
    assert!(!sandbox.suite_home().path().exists());
}
