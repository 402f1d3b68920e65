//! What these tests share: a small shop to browse, and ways to see what the suite is doing.

use std::fmt::Write;
use std::time::Duration;

use aus_core::os::process::Process;
use aus_core::state::agents::Working;
use aus_core::state::owner;
use aus_rig::harness::{Chat, Launch};
use aus_rig::{Sandbox, Site, eventually, site};
use serde_json::{Value, json};

pub const FAILURE: &str = "src/cart.rs:88:9: assertion failed: expected 3 items, found 2";

/// A sandbox whose browser needs no display.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new().with_browser().headless();
    // A browser started ahead of its use would be one more to tell from those that were left behind.
    sandbox.policy(&json!({"browser": {"prewarm": false}}));
    sandbox
}

/// `/` is a form, `/remember` sets a cookie that has no expiry, `/who` tells whether it came, and `/hang` never loads.
pub fn shop() -> Site {
    let shop = Site::start();
    shop.page(
        "/",
        "<title>Shop</title><form action=/order method=post><label>Item <input id=item name=item></label>\
         <input id=file type=file><button>Order</button></form>",
    );
    shop.page("/order", "<h1>Order 7731 is placed</h1>");
    shop.route("/remember", |_| {
        site::html("<p>Noted").insert_header("set-cookie", "customer=known")
    });
    shop.route("/who", |request| {
        site::html(&format!(
            "<p>customer {}",
            site::cookie(request, "customer").unwrap_or("new")
        ))
    });
    shop.route("/hang", |_| {
        site::html("late").set_delay(Duration::from_mins(10))
    });
    shop
}

/// Opens the form and types into it.
#[track_caller]
pub fn half_fill(chat: &mut Chat, shop: &Site, text: &str) {
    chat.browse(json!([["open", shop.url("/")], ["fill", "#item", text]]));
    assert_holds(chat, text);
}

#[track_caller]
pub fn assert_holds(chat: &mut Chat, text: &str) {
    assert_has(&chat.browse(json!([["get", "value", "#item"]])), text);
}

pub fn remember(chat: &mut Chat, shop: &Site) {
    chat.browse(json!([["open", shop.url("/remember")]]));
}

/// Whether the browser still has the cookie from [`remember`].
#[track_caller]
pub fn is_known(chat: &mut Chat, shop: &Site) -> bool {
    let page = chat.browse(json!([["open", shop.url("/who")], ["get", "text", "p"]]));
    assert!(
        page.contains("customer known") || page.contains("customer new"),
        "{page}"
    );
    page.contains("customer known")
}

pub fn status(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.run(&["status", "--json"]).stdout).unwrap()
}

/// The main process of each running browser, as `aus status` gives them.
pub fn browsers(sandbox: &Sandbox) -> Vec<Process> {
    let chrome =
        |owner: &Value| Process::of(owner["browser"]["chrome_pid"].as_u64()?.try_into().ok()?);
    status(sandbox)["owners"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(chrome)
        .collect()
}

#[track_caller]
pub fn the_browser(sandbox: &Sandbox) -> Process {
    let [browser] = browsers(sandbox)[..] else {
        panic!("expected one browser: {:#}", status(sandbox))
    };
    browser
}

#[track_caller]
pub fn wait_gone(process: Process) {
    eventually("the process has gone", || !process.is_alive());
}

/// Waits until nothing of any browser is left: Chrome, its helpers, the launcher or the daemon.
#[track_caller]
pub fn wait_no_browser(sandbox: &Sandbox) {
    for part in ["--user-data-dir", "aus-launcher", "agent-browser"] {
        sandbox.wait_none_with(part);
    }
}

/// Waits until the suite has heard that the main agent's turn is over.
#[track_caller]
pub fn wait_main_agent_rests(sandbox: &Sandbox) {
    let home = sandbox.suite_home();
    let owner = owner::records(&home).next().unwrap().owner;
    eventually("the main agent's turn has ended", || {
        !Working::lock(&home, &owner).unwrap().remove(None)
    });
}

/// Makes `run-tests` a command that prints a long test log with one failure in the middle, and exits with `code`.
pub fn test_run(sandbox: &Sandbox, tests: usize, code: u8) -> String {
    let mut log = format!("running {tests} tests\n");
    for number in 0..tests {
        writeln!(log, "test orders::case_{number:05} ... ok").unwrap();
        if number == tests / 2 {
            writeln!(log, "test cart::totals ... FAILED\n{FAILURE}").unwrap();
        }
    }
    writeln!(log, "test result: FAILED. {tests} passed; 1 failed").unwrap();
    sandbox.script(
        "run-tests",
        &format!("#!/bin/sh\nprintf %s '{log}'\nexit {code}\n"),
    );
    log
}

/// Checks a harness in which the user denies `echo` and our privileged tool: the first gets the same answer with
/// and without the suite, and the second does not run though our own policy allows it.
pub fn assert_rule_stands<'a>(sandbox: &Sandbox, launch: impl Fn() -> Launch<'a>) {
    sandbox.policy(&json!({"approvals": {"browser": "allow", "desktop": "allow"}}));
    let [mut with, mut without] = [launch().start(), launch().as_installed().start()];
    let [told, baseline] = [&mut with, &mut without].map(|agent| {
        agent.prompt("Write a file");
        agent.shell("echo hello > made.txt")
    });
    assert_eq!(told, baseline);
    assert!(!sandbox.project().join("made.txt").exists());
    with.call(
        "agent_browser_privileged",
        json!({"commands": [["eval", "1"]]}),
    );
    assert_eq!(
        aus_core::policy::audit::recent(&sandbox.suite_home(), 9),
        []
    );
}

/// The word that follows `before`.
#[track_caller]
pub fn word_after(text: &str, before: &str) -> String {
    let Some((_, rest)) = text.split_once(before) else {
        panic!("no {before:?} in: {text:.2000}")
    };
    rest.chars()
        .take_while(char::is_ascii_alphanumeric)
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in: {text:.3000}");
}
